"""The small dialogs that ask for what a change still lacks."""
