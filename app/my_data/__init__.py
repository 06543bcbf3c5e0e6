"""The page called My data."""
