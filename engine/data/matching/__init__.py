"""Which feature of another table is which of the target's."""
