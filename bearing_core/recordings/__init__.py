"""Finding and reading a user's recordings and trend tables."""
