"""The registered parts that models are built from."""
