"""A counter-based random number generator, whose results do not depend on the order in which threads run."""

import numpy as np

from lexsem.kernels.compilation import compile_inline


@compile_inline
def draw_integer(seed: int, counter: int, upper_bound: int) -> np.int64:
    """Return element `counter` of the SplitMix64 sequence for `seed`, scaled to `range(upper_bound)`.

    It keeps no state. `upper_bound` must not exceed 2**32.
    """
    bits = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    high_bits = bits >> np.uint64(32)
    return np.int64(high_bits * np.uint64(upper_bound) >> np.uint64(32))
