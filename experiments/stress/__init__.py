"""Robustness checks: killed builders, fuzzed inputs and clean installs."""
