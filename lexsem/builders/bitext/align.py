"""Stage 2 of a build: tokenize each shard and align its words. The public `align` stops after this stage."""

import functools
import itertools
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lexsem.builders.bitext.aligner import PROGRESS_STEP_COUNT, align_corpora
from lexsem.builders.bitext.links import Links
from lexsem.builders.bitext.readers import ReaderOptions, open_bitexts
from lexsem.builders.bitext.runner import Runner
from lexsem.builders.bitext.shards import Shard, ShardGroup, split_into_shards
from lexsem.errors import InputError
from lexsem.io import Paths
from lexsem.io.report import Report
from lexsem.io.temporary import create_work_directory
from lexsem.kernels.arrays import compute_offsets, narrow_dtype
from lexsem.text.corpus import Corpus
from lexsem.text.languages import ENGLISH

MAX_SENTENCE_TOKENS = 250
TOO_LONG_REASON = f"over {MAX_SENTENCE_TOKENS} tokens"
# The arrays that a pack's cache keeps: each pair's link count, the two rows of token indices, and their checksums.
LINK_ARRAY_NAMES = "links of each pair", "links", "checksum of the links"


@dataclass(frozen=True)
class Linking:
    """The options of `build` that determine the word links: tokenization, and the numbering in the user's own links.

    The repr is part of the key of a pack's link cache, so renaming the class or a field invalidates that cache.
    """

    lang: str = ENGLISH
    tokenized: bool = False
    swap_links: bool = False
    links_from: int = 0


def align(
    files: Paths,
    *,
    tokenized: bool = False,
    lang: str = ENGLISH,
    columns: tuple[int, int] | None = None,
    tokens: bool = False,
    report: Report | None = None,
    progress: bool = False,
) -> Iterator[str]:
    """Align the words of a bitext, and yield one line of Pharaoh links for each input row.

    The aligner is trained on the input itself, so more input gives better links.

    Parameters
    ----------
    files : path or iterable of paths
        The bitext, in any format that `build` reads.
    tokenized : bool, default False
        Whether the text is already tokenized. If so, indices count the words between spaces. Otherwise they count
        lexsem's tokens.
    lang : str, default "en"
        The code of the language whose index comes first in each link.
    columns : tuple of (int, int), optional
        The 1-based columns of the text and its translation in a table. By default they are detected.
    tokens : bool, default False
        Whether to yield ``English tokens ||| foreign tokens ||| links`` instead of the links alone.
    report : Report, optional
        Receives the counts of used and skipped rows.
    progress : bool, default False
        Whether to show progress bars.

    Yields
    ------
    str
        Links such as ``0-0 1-2``, counted from 0. A row that is skipped, or has over 250 tokens, has no links.

    Raises
    ------
    InputError
        If a file cannot be read as bitext. Like all the work, this happens when the first line is requested.
    UsageError
        If an option is invalid.

    References
    ----------
    Vogel, Ney and Tillmann (1996). HMM-based word alignment in statistical translation. COLING.

    Liang, Taskar and Klein (2006). Alignment by agreement. HLT-NAACL.

    Examples
    --------
    >>> from importlib.resources import files
    >>> import lexsem
    >>> demo = files("lexsem.resources") / "demo/model-written.tsv"
    >>> lines = lexsem.align(demo, columns=(1, 3), tokens=True)
    >>> next(line for line in lines if line.startswith("The bird ate"))
    'The bird ate the bug . ||| Der Vogel fraß das Insekt . ||| 0-0 1-1 2-2 3-3 4-4 5-5'
    """
    options = ReaderOptions.validate_options(lang, None, columns)
    if report is None:
        report = Report()
    bitexts = open_bitexts(files, options, report)
    with create_work_directory() as work_directory:
        shards, row_runs = split_into_shards(bitexts, work_directory, report, require_pivot=False, progress=progress)
        align_shards(shards, Linking(options.lang, tokenized), report, Runner(progress))
        lines_by_group = {group: _format_group_lines(shards, group, tokens) for group, _ in row_runs}
        for group, row_count in row_runs:
            yield from itertools.islice(lines_by_group[group], row_count)


def align_shards(shards: list[Shard], linking: Linking, report: Report, runner: Runner, resume: bool = False) -> None:
    """Align every shard, and count the pairs that are too long in `report`. With `resume`, skip finished shards."""
    runner.map_shards("aligning", functools.partial(_run_alignment_task, linking, resume), shards, PROGRESS_STEP_COUNT)
    too_long_count = sum(int(shard.load_array("too long count")[0]) for shard in shards)
    report.read -= too_long_count
    report.count_skipped(TOO_LONG_REASON, too_long_count)


def align_shard(linking: Linking, shard: Shard, advance_progress: Callable[[], object]) -> None:
    """Save the tokens and links of `shard`. Sentence pairs that are too long are saved as empty.

    The aligner runs only if the shard has neither user-supplied nor cached links.
    """
    links: Links | None
    if shard.group.link_source:
        text, translation, links = _read_user_links(shard, linking)
    else:
        text, translation = _tokenize_shard(shard, linking.lang, linking.tokenized)
        links = _load_cached_links(shard, text, translation)
    is_too_long = np.maximum(text.lengths, translation.lengths) > MAX_SENTENCE_TOKENS
    if is_too_long.any():
        text = text.clear_sentences(is_too_long)
        translation = translation.clear_sentences(is_too_long)
    links = align_corpora(text, translation, advance_progress) if links is None else links.clear_pairs(is_too_long)
    shard.save_corpus("text", text)
    shard.save_corpus("translation", translation)
    shard.save_array("too long count", is_too_long.sum(keepdims=True))
    _save_links(shard, links)


def load_links(shard: Shard) -> Links:
    """Return the links that `align_shard` saved for `shard`."""
    link_counts, token_indices, _ = map(shard.link_store.load_array, LINK_ARRAY_NAMES)
    english, foreign = token_indices.astype(np.int16)
    return Links(compute_offsets(link_counts), english, foreign)


def _save_links(shard: Shard, links: Links) -> None:
    link_counts = narrow_dtype(np.diff(links.offsets))
    token_indices = np.array([links.english, links.foreign], np.uint8)
    arrays = link_counts, token_indices, _compute_checksums(link_counts, token_indices)
    for name, array in zip(LINK_ARRAY_NAMES, arrays, strict=True):
        shard.link_store.save_array(name, array)


def _run_alignment_task(
    linking: Linking, resume: bool, _shard_index: int, shard: Shard, advance_progress: Callable[[], object]
) -> None:
    run_stage = functools.partial(align_shard, linking, shard, advance_progress)
    if resume:
        shard.run_once("align", (), run_stage)
    else:
        run_stage()


def _load_cached_links(shard: Shard, text: Corpus, translation: Corpus) -> Links | None:
    """Return the links that an earlier build saved for `shard`, or None if they are missing or corrupt."""
    with suppress(OSError, ValueError, EOFError):
        link_counts, token_indices, checksums = map(shard.link_store.load_array, LINK_ARRAY_NAMES)
        if np.array_equal(checksums, _compute_checksums(link_counts, token_indices)) and len(link_counts) == len(text):
            links = load_links(shard)
            if links.find_invalid_pair(text, translation) is None:
                return links
    return None


def _compute_checksums(*arrays: np.ndarray) -> np.ndarray:
    return np.array([zlib.crc32(array.ravel().data) for array in arrays])


def _tokenize_shard(shard: Shard, lang: str, tokenized: bool) -> tuple[Corpus, Corpus]:
    """Return the tokens of the shard's text and of its translation."""
    return (
        Corpus.from_lines(shard.read_lines("text"), lang == ENGLISH, tokenized),
        Corpus.from_lines(shard.read_lines("translation"), shard.group.pivot == ENGLISH, tokenized),
    )


def _read_user_links(shard: Shard, linking: Linking) -> tuple[Corpus, Corpus, Links]:
    """Return the shard's text and translation, tokenized to match its user-supplied links, and those links.

    The indices count the words between spaces, unless they fit only the finer tokens of `lexsem align`. If they fit
    neither, raise an `InputError` that names the options with which they would.
    """
    line_numbers, _, lines = zip(*(line.partition(":") for line in shard.read_lines("links")), strict=True)
    raw_links = Links.from_pharaoh(lines)
    links = raw_links.normalize_indices(linking.swap_links, linking.links_from)
    split_at_spaces = _tokenize_shard(shard, linking.lang, tokenized=True)
    invalid_pair = links.find_invalid_pair(*split_at_spaces)
    if invalid_pair is None:
        return *split_at_spaces, links

    tokenizations = split_at_spaces, _tokenize_shard(shard, linking.lang, linking.tokenized)
    swap_options = linking.swap_links, not linking.swap_links
    index_bases = linking.links_from, 1 - linking.links_from
    repair = "give the text as it was tokenised for these links"
    for sides, is_swapped, index_base in itertools.product(tokenizations, swap_options, index_bases):
        if raw_links.normalize_indices(is_swapped, index_base).find_invalid_pair(*sides) is None:
            if (is_swapped, index_base) == (linking.swap_links, linking.links_from):
                return *sides, links
            repair = f"the links would fit with {_format_link_options(is_swapped, index_base)}"
            break
    lengths = " and ".join(str(side.lengths[invalid_pair]) for side in split_at_spaces)
    cause = f"a link points outside its sentences of {lengths} words; {repair}"
    raise InputError(shard.group.link_source, cause, int(line_numbers[invalid_pair]))


def _format_link_options(is_swapped: bool, index_base: int) -> str:
    """Return the command-line options that describe links in this convention."""
    options = []
    if is_swapped:
        options.append("--swap-links")
    if index_base:
        options.append("--links-from 1")
    return " ".join(options) or "no option"


def _format_group_lines(shards: list[Shard], group: ShardGroup | None, include_tokens: bool) -> Iterator[str]:
    """Yield the output line of each row of `group`, and then empty lines without end, which skipped rows use."""
    for shard in shards:
        if shard.group == group:
            yield from _format_lines_with_tokens(shard) if include_tokens else load_links(shard).format_lines()
    yield from itertools.repeat("")


def _format_lines_with_tokens(shard: Shard) -> Iterator[str]:
    """Yield `English tokens ||| foreign tokens ||| links` for each sentence pair of `shard`."""
    text, translation = shard.load_corpus("text"), shard.load_corpus("translation")
    for pair, links in enumerate(load_links(shard).format_lines()):
        yield " ||| ".join([" ".join(text.get_sentence(pair)), " ".join(translation.get_sentence(pair)), links])
