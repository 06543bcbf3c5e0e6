"""From files to studies."""
