"""Samples with no outcome: which to measure, the standards among them, and a study that has only those."""
