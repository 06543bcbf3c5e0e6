"""The first paper's own answers, as published."""
