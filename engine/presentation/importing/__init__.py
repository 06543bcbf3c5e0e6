"""The import as the window shows it."""
