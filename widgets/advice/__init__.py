"""The answer on the "My data" page."""
