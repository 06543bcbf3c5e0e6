"""What the user has chosen about the import."""
