"""Recognises the features, prepares them, and weighs the ways to do so."""
