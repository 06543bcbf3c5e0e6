"""What columns hold, which role each has, and how they become features."""
