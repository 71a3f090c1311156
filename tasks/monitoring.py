"""Judging a share of a large fleet."""

from bearing_core.operations import shares
from tasks.fleet import step


@step
def judge_share(share: shares.Share) -> shares.JudgedShare:
    """Read its data, log its events and write its pages. Only each bearing's state comes back."""
    return shares.judge_share(share, workers=1)
