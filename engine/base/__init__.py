"""What every other room uses, with no knowledge of studies."""
