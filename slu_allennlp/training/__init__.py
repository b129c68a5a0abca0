"""Trainers, checkpoints, evaluation and the mends to AllenNLP."""
