"""Which rows are which samples, and which study each belongs to."""
