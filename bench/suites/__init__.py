"""One module for each suite, with a `run(options)`."""
