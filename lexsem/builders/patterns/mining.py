"""Counts the intensity patterns in text or in n-gram counts, and writes a pack's `patterns` part."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from lexsem.builders.patterns.scan import PatternMatcher, select_matchable_words
from lexsem.errors import InputError, UsageError
from lexsem.io import Paths, StrPath
from lexsem.io.discovery import find_sources
from lexsem.io.pack_layout import MANIFEST_NAME
from lexsem.io.progress import create_progress_bar
from lexsem.io.report import Report
from lexsem.io.source import Source
from lexsem.kernels.arrays import narrow_dtype
from lexsem.kernels.threads import map_in_threads
from lexsem.pack import STARTER_PATH, Pack
from lexsem.pack.tables.adjectives import AdjectiveTable
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.pack.tables.patterns import (
    COLUMN_COUNT,
    EXTREME_ADVERBS,
    EXTREME_COLUMN,
    GRADING_ADVERBS,
    GRADING_COLUMN,
    PATTERNS,
    SLOT,
    TOTAL_COLUMN,
    get_pattern_variants,
)
from lexsem.pack.writer import PartWriter, write_pack
from lexsem.text.languages import ENGLISH
from lexsem.text.pos import ADJECTIVE

MatchCounts = Counter[tuple[int, int, int]]  # by the indices of the first adjective, the second and the pattern

_BLOCK_BYTES = 1 << 21
_FORMAT_CHECK_BYTES = 4096
_MAX_CHARACTERS_IN_ERROR = 40
# What follows an n-gram. Web 1T has a count. Google Books has a year, a count and a volume count: either as three
# columns, or as one comma-separated cell for each year.
_COUNT_FIELDS = re.compile(r"(N)|N\t(N)\tN|\d{4},N,N(?:\t\d{4},N,N)*".replace("N", r"\d{1,15}"))
_NGRAM_LINE = re.compile(rb"^(?:[^\t ]+ ){0,4}[^\t\n ]+\t[\d,\t]+\r?$", re.MULTILINE)
_COLUMN_BY_TEMPLATE: dict[tuple[str, ...], int] = {
    (SLOT,): TOTAL_COLUMN,
    **{(adverb, SLOT): EXTREME_COLUMN for adverb in EXTREME_ADVERBS},
    **{(adverb, SLOT): GRADING_COLUMN for adverb in GRADING_ADVERBS},
}


def mine_patterns(files: Paths, out: StrPath, *, ngrams: bool = False, progress: bool = False) -> Report:
    """Count intensity patterns, such as "good but not great", in English text, and add the counts to a pack.

    The adjectives that are counted are those of `out` and of the starter pack. The counts replace any that `out` has.

    Parameters
    ----------
    files : str, path-like, or iterable of them
        Text files, or directories or zip archives of them.
    out : str or path-like
        The directory of an English pack. It is created if it does not exist.
    ngrams : bool
        Read each line as an n-gram, a tab and its count, in the format of Web 1T or Google Books.
    progress : bool
        Show a progress bar.

    Returns
    -------
    Report
        Its `rules` is the number of pattern matches.

    Raises
    ------
    InputError
        If a file cannot be read, or its format does not agree with `ngrams`.
    UsageError
        If the files contain no English adjective.

    References
    ----------
    de Melo and Bansal (2013). Good, Great, Excellent: Global Inference of Semantic Intensities. TACL 1.

    Examples
    --------
    >>> from pathlib import Path
    >>> import lexsem
    >>> _ = Path("reviews.txt").write_text("The soup was warm, but not hot.")
    >>> lexsem.mine_patterns("reviews.txt", "mined-pack").rules
    1
    >>> lexsem.load("mined-pack").compare("warm", "hot", method="patterns").evidence
    ['warm but not hot, once']
    """
    report = Report()
    sources = find_sources(files, report.skipped_files)
    count_patterns = count_ngrams if ngrams else count_text
    with write_pack(out, ENGLISH, add=True) as pack:
        adjectives = select_matchable_words(_iterate_adjectives(Path(out)))
        word_counts, match_counts = count_patterns(sources, adjectives, report, progress)
        if not word_counts.any() and not match_counts:
            raise UsageError(f"found no English adjective in {', '.join(map(str, sources))}")
        part = pack.create_part("patterns", [source.get_metadata() for source in sources], {"ngrams": ngrams})
        write_patterns(part, adjectives, word_counts, match_counts)
        report.rules = part.counts["matches"]
    return report


def count_text(
    sources: list[Source], adjectives: list[str], report: Report, progress: bool = False
) -> tuple[np.ndarray, MatchCounts]:
    """Return the counts of `adjectives` in running text, with shape (adjectives, `COLUMN_COUNT`), and their matches.

    `adjectives` must have been through `select_matchable_words`.
    """
    matcher = PatternMatcher.from_adjectives(adjectives)
    word_counts = np.zeros((len(adjectives), COLUMN_COUNT), np.int64)
    match_counts = MatchCounts()
    for block_counts, block_matches in map_in_threads(matcher.scan_text, _read_text_blocks(sources, report, progress)):
        word_counts += block_counts
        match_counts.update(map(tuple, block_matches.tolist()))
    return word_counts, match_counts


def count_ngrams(
    sources: list[Source], adjectives: list[str], report: Report, progress: bool = False
) -> tuple[np.ndarray, MatchCounts]:
    """Return what `count_text` does, from n-gram counts.

    An n-gram is counted only if all of it is a pattern, because a longer one repeats the shorter ones in it.
    """
    index_by_adjective = {adjective: index for index, adjective in enumerate(adjectives)}
    variants = get_pattern_variants()
    word_counts = np.zeros((len(adjectives), COLUMN_COUNT), np.int64)
    match_counts = MatchCounts()
    with create_progress_bar("reading", progress, unit="rows") as progress_bar:
        for source in sources:
            for tokens, count in _read_ngrams(source, report):
                indices = [index_by_adjective[token] for token in tokens if token in index_by_adjective]
                template = tuple(SLOT if token in index_by_adjective else token for token in tokens)
                if len(indices) == 1 and template in _COLUMN_BY_TEMPLATE:
                    word_counts[indices[0], _COLUMN_BY_TEMPLATE[template]] += count
                elif len(indices) == 2 and template in variants:
                    match_counts[indices[0], indices[1], variants[template]] += count
                report.read += 1
                progress_bar.update()
    if match_counts and not word_counts[:, TOTAL_COLUMN].any():
        report.notes.append("there are no counts of single words, so scores are not divided by them")
    return word_counts, match_counts


def write_patterns(part: PartWriter, adjectives: list[str], word_counts: np.ndarray, match_counts: MatchCounts) -> None:
    """Store the counts and matches of those of the sorted `adjectives` that occurred.

    A match with the same adjective in both slots is left out.
    """
    matches = [
        (first_index, second_index, pattern_index, count)
        for (first_index, second_index, pattern_index), count in sorted(match_counts.items())
        if first_index != second_index
    ]
    first_indices, second_indices, pattern_indices, frequencies = np.array(matches, np.int64).reshape(-1, 4).T
    is_seen = word_counts.sum(axis=1) > 0
    is_seen[first_indices] = True
    is_seen[second_indices] = True
    stored_rows = is_seen.cumsum() - 1
    part.add_strings("words", (word for word, seen in zip(adjectives, is_seen.tolist(), strict=True) if seen))
    part.add_array("counts", narrow_dtype(word_counts[is_seen]))
    part.add_offsets("word_matches", np.bincount(stored_rows[first_indices], minlength=is_seen.sum()))
    part.add_array("second", narrow_dtype(stored_rows[second_indices]))
    part.add_array("pattern", narrow_dtype(pattern_indices))
    part.add_array("times", narrow_dtype(frequencies))
    part.add_strings("patterns", PATTERNS)
    part.counts |= {"adjectives": int(is_seen.sum()), "matches": int(frequencies.sum())}


def _iterate_adjectives(pack_directory: Path) -> Iterator[str]:
    """Yield the starter pack's adjectives, and those in the paraphrases of `pack_directory` if it is a pack."""
    pack = Pack(pack_directory if (pack_directory / MANIFEST_NAME).exists() else STARTER_PATH)
    yield from AdjectiveTable(pack.get_part("adjectives")).words.tolist()
    if pack.path != STARTER_PATH and "paraphrases" in pack.parts:
        table = ParaphraseTable(pack)
        yield from (table.lemmas[entry] for entry in table.get_entries_with_pos(ADJECTIVE).tolist())


def _read_text_blocks(sources: Iterable[Source], report: Report, progress: bool) -> Iterator[bytes]:
    """Yield blocks of whole lines. Raise `InputError` for a file that starts with n-gram counts."""
    with create_progress_bar("mining", progress, unit="bytes") as progress_bar:
        for source in sources:
            for block in source.read_wrapped_blocks(_BLOCK_BYTES):
                if block.first_line == 1 and _is_mostly_ngram_lines(block.data[:_FORMAT_CHECK_BYTES]):
                    raise InputError(source, "these look like n-gram counts; read them with --ngrams")
                report.read += block.line_count
                progress_bar.update(len(block.data))
                yield block.data


def _is_mostly_ngram_lines(sample: bytes) -> bool:
    return 2 * len(_NGRAM_LINE.findall(sample)) > sample.count(b"\n")


def _read_ngrams(source: Source, report: Report) -> Iterator[tuple[list[str], int]]:
    """Yield the lower-case tokens of each n-gram, with its count summed over the years on its line."""
    for line_number, line in enumerate(source.read_lines(), 1):
        if not line.strip():
            continue
        ngram, _, count_fields = map(str.strip, line.strip().partition("\t"))
        if match := _COUNT_FIELDS.fullmatch(count_fields):
            single_count = match[1] or match[2]
            yearly_counts = (int(cell.split(",")[1]) for cell in count_fields.split("\t"))
            yield ngram.lower().replace("n't", "not").split(), int(single_count or sum(yearly_counts))
        elif line_number == 1 and count_fields[:1].isalpha():
            report.count_skipped("header")
        elif count_fields:
            cause = f"the count {count_fields[:_MAX_CHARACTERS_IN_ERROR]!r} is not in plain digits"
            raise InputError(source, cause, line_number)
        else:
            raise InputError(source, "expected an n-gram, a tab and its count", line_number)
