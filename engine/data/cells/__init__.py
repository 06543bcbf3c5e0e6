"""What a cell means, and the table that holds the cells."""
