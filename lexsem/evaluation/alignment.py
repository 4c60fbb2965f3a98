"""Gold word alignments, and the alignment error rate (Och & Ney 2003)."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lexsem.io import StrPath
from lexsem.io.discovery import find_sources

Link = tuple[int, int]  # an English token index and a foreign one


class GoldPair(NamedTuple):
    """A sentence pair with its gold links. `possible` includes `sure`."""

    english: str
    foreign: str
    sure: set[Link]
    possible: set[Link]


def parse_links(line: str, separators: str = "-") -> set[Link]:
    """Return the links in `line`, such as `0-1`, whose two indices are joined by one of the `separators`."""
    return {(int(i), int(j)) for i, j in re.findall(rf"(\d+)[{separators}](\d+)", line)}


def read_gold_alignments(path: StrPath) -> list[GoldPair]:
    """Read tab-separated rows of English, foreign and links, where `i-j` is a sure link and `i?j` a possible one."""
    rows = (line.split("\t") for line in find_sources(path)[0].read_lines() if line)
    return [
        GoldPair(english, foreign, sure=parse_links(links), possible=parse_links(links, "-?"))
        for english, foreign, links in rows
    ]


def compute_alignment_error_rate(gold_pairs: Iterable[GoldPair], predicted_links: Iterable[set[Link]]) -> float:
    """Return 1 - (|A & S| + |A & P|) / (|A| + |S|) in percent, pooled over all sentence pairs.

    A are the predicted links, S the sure links and P the possible links.
    """
    overlap_count = 0
    link_count = 0
    for pair, links in zip(gold_pairs, predicted_links, strict=True):
        overlap_count += len(links & pair.sure) + len(links & pair.possible)
        link_count += len(links) + len(pair.sure)
    return 100 * (1 - overlap_count / link_count)
