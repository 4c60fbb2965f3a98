"""Adjective intensity: pairwise comparisons, ordered scales and indirect answers (Cocos et al. 2018)."""
