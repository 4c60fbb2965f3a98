"""The standard heuristics that merge a peer's two directional word alignments (Koehn, Och & Marcu 2003)."""

import itertools
from collections.abc import Callable
from functools import partial

type Links = set[tuple[int, int]]  # pairs of a source index and a target index


def grow_diagonal(forward: Links, reverse: Links, final_condition: Callable[[list[bool]], bool] | None = None) -> Links:
    """Return the intersection of `forward` and `reverse`, grown with links of their union (grow-diag).

    A link is added if it is adjacent to an existing one and either of its words is unaligned. `final_condition` is
    `any` or `all`: a final pass then adds the non-adjacent links of which either word, or both words, are unaligned.
    """
    links = forward & reverse
    previous_link_count = None
    while len(links) != previous_link_count:
        previous_link_count = len(links)
        for link in sorted((forward | reverse) - links):
            if any(_get_unaligned_flags(link, links)) and _has_adjacent_link(link, links):
                links.add(link)
    if final_condition:
        for link in sorted(forward) + sorted(reverse):
            if final_condition(_get_unaligned_flags(link, links)):
                links.add(link)
    return links


def _get_unaligned_flags(link: tuple[int, int], links: Links) -> list[bool]:
    """Return whether the source word of `link`, and whether its target word, is absent from `links`."""
    source_index, target_index = link
    is_source_unaligned = all(source_index != index for index, _ in links)
    is_target_unaligned = all(target_index != index for _, index in links)
    return [is_source_unaligned, is_target_unaligned]


def _has_adjacent_link(link: tuple[int, int], links: Links) -> bool:
    """Return whether `links` has a member in the 3 x 3 neighbourhood of `link`."""
    source_index, target_index = link
    source_indices = range(source_index - 1, source_index + 2)
    target_indices = range(target_index - 1, target_index + 2)
    return not links.isdisjoint(itertools.product(source_indices, target_indices))


SYMMETRIZATIONS: dict[str, Callable[[Links, Links], Links]] = {
    "forward": lambda forward, _: forward,
    "reverse": lambda _, reverse: reverse,
    "intersection": set.intersection,
    "union": set.union,
    "grow-diag": grow_diagonal,
    "grow-diag-final": partial(grow_diagonal, final_condition=any),
    "grow-diag-final-and": partial(grow_diagonal, final_condition=all),
}
