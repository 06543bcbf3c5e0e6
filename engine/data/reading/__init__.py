"""From bytes to a table with one sample a row."""
