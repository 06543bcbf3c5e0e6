"""From bytes to a table as it stands in its file."""
