"""Any project on disk: its language, its declarations, its compiler and its tests."""
