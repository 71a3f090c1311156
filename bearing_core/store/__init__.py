"""The object store: the feature cache, models, runs and champions. It keeps things, and computes nothing."""
