"""Long recordings in which people take turns, worked through in blocks."""
