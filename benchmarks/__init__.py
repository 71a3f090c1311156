"""Speed, measured beside the libraries that this replaces."""
