"""The experiments that need torch."""
