"""What must work before there is a window, and when it fails."""
