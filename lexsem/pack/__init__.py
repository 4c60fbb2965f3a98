"""The on-disk format: a manifest, and one directory of memory-mapped arrays for each part."""

from lexsem.pack.reader import STARTER_PATH, Pack, Part

__all__ = ["STARTER_PATH", "Pack", "Part"]
