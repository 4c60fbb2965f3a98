"""Replaces some words of a text by synonyms, and leaves its markup, annotations and other fields as they are."""
