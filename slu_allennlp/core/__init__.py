"""Utterances, tokens, features, decoding and scores. Nothing here imports torch."""
