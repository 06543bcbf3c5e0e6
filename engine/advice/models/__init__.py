"""The fitted strategies, each with its errors on held-out samples."""
