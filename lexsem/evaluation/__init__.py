"""Readers of gold data sets, and the published metric of each task."""
