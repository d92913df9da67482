"""One driver for each tool that is compared."""
