"""The controls that show what an import understood, and let the user correct it."""
