"""The readers of a pack's parts. Each wraps the memory-mapped arrays of one part."""
