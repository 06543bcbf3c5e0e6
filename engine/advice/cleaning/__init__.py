"""Checks on the data that would change the answer, and what is done about them."""
