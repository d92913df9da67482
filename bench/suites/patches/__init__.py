"""The patches of `rename` and `move`, judged by the project's own compiler."""
