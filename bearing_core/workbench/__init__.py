"""A dataset as plain arrays and DataFrames, for people who extend the methods."""
