"""From a file's bytes to its grid of cells, with one module for each format."""
