"""Reads Moses pairs: two files with one sentence on each line, named like corpus.en and corpus.fr."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from lexsem.builders.bitext.readers.base import PairIterator, ReaderOptions, SentencePair
from lexsem.builders.bitext.readers.language_detection import compute_english_share, make_missing_language_error
from lexsem.builders.bitext.readers.tables import is_table
from lexsem.errors import InputError
from lexsem.io.source import Source
from lexsem.text.languages import ENGLISH, recognize_language

_SIDE_NAMES = ("src", "source", "tgt", "trg", "target", "ref")
_LANGUAGE_PAIR = re.compile("en-[a-z]+|[a-z]+-en")
_LANGUAGE_SAMPLE_LINE_COUNT = 300


def match_sides(files: list[Source], options: ReaderOptions) -> tuple[dict[Source, Source], list[Source]]:
    """Pair up the `files` that are sides of a Moses pair.

    Return a dict from each translation to the file in `options.lang` that it translates, and the files that have
    neither columns nor a partner. Files pair up by name within a directory. Of the rest, two pair up whatever their
    names if the user named just those two, or if the directory that the user named holds nothing else.
    """
    text_by_translation: dict[Source, Source] = {}
    for group in _group_sources(filter(is_one_side, files), _get_stem):
        if len(group) > 1:
            text_by_translation |= _pair_by_language(group, options)
    paired = {*text_by_translation, *text_by_translation.values()}
    unpaired = [
        source for source in files if source not in paired and not is_table(source, _get_suffix_language(source))
    ]
    file_counts = Counter(map(_get_origin, files))

    def get_fallback_key(source: Source) -> object:
        is_named_by_user = not source.directories
        is_in_two_file_directory = len(source.directories) == 1 and file_counts[source.parent] == 2
        if is_named_by_user or is_in_two_file_directory:
            return _get_origin(source)
        return _get_neutral_name(source)

    for group in _group_sources(unpaired, get_fallback_key):
        if len(group) == 2:
            text_by_translation |= _pair_by_language(group, options)
            paired.update(group)
    return text_by_translation, [source for source in unpaired if source not in paired]


def is_one_side(source: Source) -> bool:
    """Return whether the file is named for one language, as corpus.fr is."""
    return _get_suffix_language(source) is not None


def _group_sources(sources: Iterable[Source], get_key: Callable[[Source], object]) -> list[list[Source]]:
    groups: defaultdict[object, list[Source]] = defaultdict(list)
    for source in sources:
        groups[get_key(source)].append(source)
    return list(groups.values())


def _get_origin(source: Source) -> str | None:
    """Return the directory that the file was found in, or None if the user named the file."""
    return source.parent if source.directories else None


def _get_stem(source: Source) -> tuple[str, str]:
    """Return the directory of the file, and its name without the language suffix."""
    return source.parent, source.name.removesuffix(".txt").rpartition(".")[0]


def _get_neutral_name(source: Source) -> tuple[str, ...]:
    """Return the path without the words that name a side, so that it is equal for train_en.txt and train_fr.txt."""
    words = re.split(r"[._-]", source.name.lower())
    return source.parent, *("" if word in _SIDE_NAMES or recognize_language(word) else word for word in words)


def read_sides(text_source: Source, translation_source: Source, options: ReaderOptions) -> PairIterator:
    """Yield the corresponding lines of two files. Their line counts may differ only by blank lines at the end."""
    pivot = _get_file_language(translation_source) or options.pivot
    line_pairs = itertools.zip_longest(text_source.read_lines(), translation_source.read_lines())
    for pair_count, (text, translation) in enumerate(line_pairs):
        if text is not None and translation is not None:
            yield SentencePair(text, translation, pivot)
            continue
        remaining_pairs = itertools.chain([(text, translation)], line_pairs)
        extra_lines = [left or right or "" for left, right in remaining_pairs]
        if "".join(extra_lines).strip():
            longer_count = pair_count + len(extra_lines)
            text_count = pair_count if text is None else longer_count
            translation_count = pair_count if translation is None else longer_count
            cause = f"it has {text_count} lines, but {translation_source} has {translation_count}"
            raise InputError(text_source, cause)
        return


def _pair_by_language(group: list[Source], options: ReaderOptions) -> dict[Source, Source]:
    """Map each translation in a `group` of parallel files to the group's file in `options.lang`."""
    languages = {source: _get_file_language(source) for source in group}
    text_source = _select_text_source(languages, options.lang)
    translation_sources = [source for source in group if source != text_source and languages[source] != options.lang]
    if not translation_sources:
        raise InputError(text_source, f"both it and {group[-1]} are in {options.lang}; give its translation too")
    return dict.fromkeys(translation_sources, text_source)


def _select_text_source(languages: dict[Source, str | None], lang: str) -> Source:
    """Return the file in `lang`, given the language in the name of each file of a group."""
    for source, language in languages.items():
        if language == lang:
            return source
    # Files such as train.src and train.tgt are told apart by their words.
    candidates = [source for source, language in languages.items() if not language]
    if not candidates:
        raise make_missing_language_error(next(iter(languages)), map(str, languages.values()))
    if lang == ENGLISH:
        return max(candidates, key=_estimate_english_share)
    return min(candidates, key=_estimate_english_share)


def _estimate_english_share(source: Source) -> float:
    return compute_english_share(itertools.islice(source.read_lines(), _LANGUAGE_SAMPLE_LINE_COUNT))


def _get_suffix_language(source: Source) -> str | None:
    """Return the language in the suffix of a name such as corpus.fr or corpus.fr.txt, but not corpus.en-fr."""
    stem, _, suffix = source.name.removesuffix(".txt").rpartition(".")
    return recognize_language(suffix) if stem and not _LANGUAGE_PAIR.fullmatch(suffix) else None


def _get_file_language(source: Source) -> str | None:
    """Return the language in the suffix, or else the last one in a name such as train_fr.txt or corpus.fr.tok."""
    name_parts = re.split("[._]", source.name)
    languages = filter(None, map(recognize_language, reversed(name_parts)))
    return _get_suffix_language(source) or next(languages, None)
