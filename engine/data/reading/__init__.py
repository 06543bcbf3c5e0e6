"""Works out once, from all the studies' files together, how their tables are read."""
