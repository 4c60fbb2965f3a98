"""Loaders of the public data sets under $LEXSEM_DATA."""
