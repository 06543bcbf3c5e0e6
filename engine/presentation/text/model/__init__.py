"""The model in words: its strategy, its equation, its validations, and what its file holds."""
