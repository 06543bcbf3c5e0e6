"""Risk formulas."""
