"""`slu experiment`: from a file to planned runs, to stored results, to tables."""
