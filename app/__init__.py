"""Start-up, the main window, the command line and background jobs."""
