"""Several outcomes, classes or targets, as a loop above the analysis, and the record of their results."""
