"""From studies to estimates, a recommendation and a sample size."""
