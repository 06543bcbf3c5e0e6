"""The error at other sample sizes, and the size for a goal."""
