"""The predictor, and opening an archive from Python."""
