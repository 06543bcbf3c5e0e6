"""The three answers in words, with what shaped them and what to do next."""
