"""The user's own data: their session, and the pages Answer and Data that show it."""
