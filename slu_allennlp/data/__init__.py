"""The dataset reader, token indexers, vocabulary, augmentation and batching."""
