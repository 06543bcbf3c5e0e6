"""The ways to fit a model for the target, each with its errors on held-out samples, and the choice among them."""
