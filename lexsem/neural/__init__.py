"""The features that need torch and transformers, which the `neural` extra installs."""

import importlib.util

from lexsem.errors import ModelError, format_missing_extra

if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
    raise ModelError(format_missing_extra("torch and transformers", "neural"))
