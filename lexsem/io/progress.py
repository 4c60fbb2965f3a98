"""Progress bars, on standard error."""

from collections.abc import Iterable, Iterator
from typing import Any

from tqdm import tqdm

_ITEMS_PER_UPDATE = 1000


def create_progress_bar(description: str, is_enabled: bool, total: int | None = None, unit: str = "") -> Any:
    """Return a tqdm bar, which is visible only if `is_enabled` is true and standard error is a terminal."""
    disable = None if is_enabled else True  # for None, tqdm tests for a terminal
    return tqdm(desc=description, total=total, unit=f" {unit}", unit_scale=True, leave=False, disable=disable)


def track_progress[T](items: Iterable[T], progress_bar: Any) -> Iterator[T]:
    """Yield `items` without buffering them, and advance `progress_bar` after every `_ITEMS_PER_UPDATE`."""
    for item_count, item in enumerate(items, 1):
        if item_count % _ITEMS_PER_UPDATE == 0:
            progress_bar.update(_ITEMS_PER_UPDATE)
        yield item
