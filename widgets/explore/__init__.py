"""The controls and figures of the Explore page."""
