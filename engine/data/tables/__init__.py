"""From a table as it stands in its file to one with a sample in each row, and no other rows."""
