"""One module for each program's export. Each recognises its tables, and hands on a plain one with hints."""
