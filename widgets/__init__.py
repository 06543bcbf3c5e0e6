"""Views: they show the engine's results and report what the user does."""
