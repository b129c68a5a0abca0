"""Token embedders. Each reads the arrays of one indexer in `data.indexers`."""
