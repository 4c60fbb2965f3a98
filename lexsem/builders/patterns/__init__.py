"""Counts the text patterns that indicate adjective intensity, and stores the counts in a pack."""
