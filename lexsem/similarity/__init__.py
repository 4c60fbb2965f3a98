"""Word similarity from a pack's vectors, paraphrases and translations."""
