"""What is measured on one snapshot. Each extractor has its own columns, version and cache key."""
