"""A `dataset.toml` to start from. All guessing is done here, once, and written down for the user to check."""
