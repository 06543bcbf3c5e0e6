"""The guesses that are tested on the rows of all the studies, and on their outcomes."""
