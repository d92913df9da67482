"""Each language's test runner, with a verdict for every test."""
