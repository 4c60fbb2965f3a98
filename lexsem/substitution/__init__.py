"""Lexical substitution: ranks and inflects the words that can replace a target in its sentence."""
