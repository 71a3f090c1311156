"""What a run makes of its results: the model, the summary, the promotion, and grids."""
