"""All that is said or shown differently for a number, two classes and a time to an event."""
