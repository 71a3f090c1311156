"""The public data sets that need no description."""
