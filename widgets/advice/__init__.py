"""The parts of the Answer page."""
