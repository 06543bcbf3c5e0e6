"""Figures and reports as files. They are laid out with no widget, so any thread may write them."""
