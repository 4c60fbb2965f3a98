"""The decorators that compile kernels with Numba."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.extending import is_jitted

_CACHE_ERRORS = OSError, EOFError, pickle.UnpicklingError
_KERNEL_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_INLINE_OPTIONS: dict[str, Any] = {"forceinline": True, "error_model": "numpy"}


def compile_kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on its first call, and cache the machine code on disk if that is possible.

    Kernels release the GIL and run on plain threads. Unlike `prange`, that is safe to call from several threads at
    once, compiles faster, and allows a progress update or Ctrl-C between two slices of the work.
    """
    try:
        dispatcher = numba.njit(cache=True, **_KERNEL_OPTIONS)(function)
    except RuntimeError:  # no cache directory is writable
        return numba.njit(**_KERNEL_OPTIONS)(function)
    if is_jitted(dispatcher):  # false under NUMBA_DISABLE_JIT
        _retry_on_cache_errors(dispatcher)
    return dispatcher


def compile_inline(function: Callable[..., Any]) -> Any:
    """Compile a short `function` that only kernels call, and that must be inlined into their loops."""
    return numba.njit(**_INLINE_OPTIONS)(function)


def compile_step(function: Callable[..., Any]) -> Any:
    """Mark `function` as one step of a kernel. Numba pastes in its body, which compiles faster than a call."""
    return numba.njit(inline="always")(function)


def _retry_on_cache_errors(dispatcher: Any) -> None:
    """Make a corrupt cache file or a full disk cost a compilation, and not the result.

    This wraps `dispatcher.compile`, which Numba calls for each new signature. After a failed load, the retry finds no
    index file and compiles. After a failed save, it finds the code in memory.
    """
    compile_signature = dispatcher.compile

    def compile_with_retries(signature: Any) -> Any:
        for _ in range(2):  # the load can fail, and then the save
            with suppress(*_CACHE_ERRORS):
                return compile_signature(signature)
            with suppress(OSError):
                for index_file in Path(dispatcher.stats.cache_path).glob(f"*.{dispatcher.__name__}-*.nbi"):
                    index_file.unlink()
        return compile_signature(signature)

    dispatcher.compile = compile_with_retries
