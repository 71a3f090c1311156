"""Remaining useful life: models, intervals and scores."""
