"""The object store: feature cache, model bundles, runs and promotion."""
