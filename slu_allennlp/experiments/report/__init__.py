"""`slu report`: one self-contained page that shows where a model goes wrong."""
