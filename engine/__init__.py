"""Numbers and data, with no Qt."""
