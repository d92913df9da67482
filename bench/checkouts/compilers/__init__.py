"""Each language's own compiler or checker, run on a whole project."""
