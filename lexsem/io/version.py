"""The version of lexsem, in a module that imports nothing, since packs and caches record it."""

__version__ = "0.1.0"
