"""Sources that come without rows: summaries and published models."""
