"""Builds the installers and tests them. docs/building.md is the manual."""
