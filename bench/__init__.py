"""Benchmarks of asklsp. Run `python3 -m bench --help`."""
