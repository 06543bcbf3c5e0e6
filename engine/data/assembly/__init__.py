"""Applies a reading to the studies' tables and to new samples. It guesses nothing."""
