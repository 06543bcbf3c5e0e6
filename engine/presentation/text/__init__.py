"""An analysis in sentences."""
