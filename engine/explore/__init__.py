"""From a scenario to what the Explore page shows."""
