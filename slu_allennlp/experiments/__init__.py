"""Export, repeated runs and reports."""
