"""One module for each finding code. Its docstring is what `pincheck explain` prints."""
