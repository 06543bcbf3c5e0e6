"""Installs what was built on a clean system, and uses it as a scientist would."""
