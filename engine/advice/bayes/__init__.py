"""The linear-Gaussian core."""
