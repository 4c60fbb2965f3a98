"""Imports the files of the Paraphrase Database (PPDB) into a pack."""
