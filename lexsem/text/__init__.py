"""Tokenisation, part-of-speech tagging, lemmatisation and inflection of English text. Nothing is downloaded."""

lazy from lexsem.text.analysis import Token, analyze
lazy from lexsem.text.morphology import inflect, lemmatize

__all__ = ["Token", "analyze", "inflect", "lemmatize"]
