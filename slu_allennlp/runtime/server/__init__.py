"""The HTTP server behind `slu serve`."""
