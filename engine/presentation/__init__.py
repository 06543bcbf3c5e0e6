"""Whole answers: the report's blocks, JSON and tables."""
