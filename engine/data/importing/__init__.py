"""From tables to studies."""
