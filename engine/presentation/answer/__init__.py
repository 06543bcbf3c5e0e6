"""The answer for the user's own data: its figures, and its sections."""
