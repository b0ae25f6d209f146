"""The run folder: its files and columns, written and read."""
