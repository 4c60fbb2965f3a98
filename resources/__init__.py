"""Data that ships with lexsem; NOTICE credits the corpora it was computed from."""
