"""What is worked out from the model in use for its readers: its leading features, an equation, measured samples."""
