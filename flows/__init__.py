"""The retrain, monitor and grid flows, and the server and cluster they run on."""

from tasks.environment import keep_private

keep_private()
