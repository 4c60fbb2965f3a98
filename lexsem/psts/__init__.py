"""Paraphrase-sense-tagged sentences (PSTS): examples of a word in the sense of one of its paraphrases."""
