"""Scores the candidate pairs of a build, predicts their relations, and selects those to store."""
