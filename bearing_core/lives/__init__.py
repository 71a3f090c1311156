"""From a dataset's listing, through the extractors and the cache, to each bearing's life."""
