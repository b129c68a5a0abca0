"""Exported models and the server. Nothing here imports torch."""
