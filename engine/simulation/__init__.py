"""Monte Carlo estimates of the risks."""
