"""Exports synonym files for Solr, Elasticsearch and OpenSearch.

Lucene merges all rules that share a left side. So each word is on the left of one rule only, and this module selects
the senses whose synonyms that rule lists.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from lexsem.applications.synonym_rules import EntrySynonyms, format_one_way_rules, format_two_way_rules, is_valid_term
from lexsem.components import Components
from lexsem.errors import UsageError
from lexsem.io import Paths, StrPath
from lexsem.io.arguments import check_integer_range, collect_distinct_words, normalize_query
from lexsem.io.discovery import find_sources
from lexsem.io.guard import guard_inputs
from lexsem.io.outputs import check_output_path, open_atomic
from lexsem.io.progress import create_progress_bar
from lexsem.pack import Pack
from lexsem.pack.tables.lookup import Lookup
from lexsem.pack.tables.ppdb_format import SUBSTITUTABLE_RELATIONS, UNLABELLED
from lexsem.results import Sense, Substitute
from lexsem.senses.batch import iterate_entry_senses
from lexsem.senses.finder import SenseFinder
from lexsem.substitution.substituter import Substituter
from lexsem.substitution.targets import Request
from lexsem.text.analysis import analyze
from lexsem.text.pos import OTHER
from lexsem.text.tokens import find_token_spans
lazy from lexsem.neural.encoder import Encoder

_MAX_SYNONYMS_PER_SENSE = 1000
_MAX_SAMPLE_LINE_COUNT = 200_000
_MAX_USES_PER_ENTRY = 30
_CONTEXT_CHARACTERS = 100  # on each side of a use
_BATCH_SIZE = 500  # in table entries
_SUBSTITUTES_PER_USE = 5  # that determine the sense of a use
_MIN_SENSE_SHARE = 0.3  # of a word's uses
_NO_SENSE_INDEX = -1


@guard_inputs()
def export_solr(
    pack: StrPath | None,
    out: StrPath,
    *,
    text: Paths | None = None,
    words: Iterable[str] | None = None,
    encoder: "StrPath | Encoder | bool | None" = None,  # noqa: UP037
    two_way: bool = False,
    k: int = 4,
    min_score: float = 3.5,
    progress: bool = False,
) -> int:
    """Write a synonym file for Solr, Elasticsearch or OpenSearch.

    Each word gets one rule, and so does each of its attested inflections. The rule lists synonyms from the word's most
    frequent sense or, with `text`, from the senses that the word has in that sample.

    Parameters
    ----------
    pack : str, path-like or None
        The pack to export from. None selects the starter pack.
    out : str or path-like
        The file to write. It is replaced atomically.
    text : str, path-like or a sequence of them, optional
        Files with a sample of the documents to be searched, of which the first 200,000 lines are read. Only their words
        get rules. Unless `words` or `two_way` is set, a synonym that the sample lacks also gets a rule that leads to
        the sample's word.
    words : iterable of str, optional
        Write rules only for these words. A phrase gets a rule only if it is listed here, and `text` is not given.
    encoder : str, path-like, Encoder or bool, optional
        An encoder, as for `lexsem.load`, that identifies the senses in `text` more accurately. It needs `text` and the
        neural extra.
    two_way : bool, default False
        Write groups of equivalent terms ("a, b") instead of one-way rules ("a => a, b").
    k : int, default 4
        The maximum number of synonyms from each sense, from 1 to 1000.
    min_score : float, default 3.5
        The minimum paraphrase score of a synonym.
    progress : bool, default False
        Show a progress bar if standard error is a terminal.

    Returns
    -------
    int
        The number of rules written.

    Raises
    ------
    UsageError
        If an argument is invalid, or no word has a synonym that qualifies.

    Examples
    --------
    >>> import lexsem
    >>> from pathlib import Path
    >>> lexsem.export_solr(None, "synonyms.txt", words=["movie"], k=1)
    2
    >>> Path("synonyms.txt").read_text().splitlines()
    ['movie => movie, film', 'movies => movies, films']
    """
    check_integer_range(1, _MAX_SYNONYMS_PER_SENSE, k=k)
    if not isinstance(min_score, int | float):
        raise UsageError(f"min_score must be a number; got {min_score!r}")
    check_output_path(out)
    if encoder and not text:
        raise UsageError("an encoder chooses senses from a sample of your documents; give one as text (--text)")
    components = Components(Pack(pack), encoder=encoder)
    lookup = components.lookup
    create_finder = partial(
        components.without_encoder.create_sense_finder, method=None, similarity=None, silhouette=None, entailment=False
    )
    headwords = None if words is None else [normalize_query(word).lower() for word in collect_distinct_words(words)]
    uses = _collect_uses(lookup, text, headwords) if text else {}
    entries = list(uses) if text else _list_headword_entries(lookup, headwords)

    synonyms = []
    with create_progress_bar("choosing senses", progress, len(entries), "words") as progress_bar:
        entry_senses = _select_senses(components.substituter, create_finder, entries, uses, min_score, progress_bar)
        for entry, senses in entry_senses:
            use_count = len(uses[entry]) if uses else lookup.table.get_count(entry)
            synonyms.append(EntrySynonyms(entry, use_count, [lemmas[:k] for lemmas in senses]))
    synonyms.sort(key=lambda entry_synonyms: -entry_synonyms.use_count)

    if two_way:
        rules = sorted(format_two_way_rules(lookup, synonyms))
    else:
        sample_lemmas = {lookup.table.lemmas[entry] for entry in uses} if uses and headwords is None else None
        rules = sorted(format_one_way_rules(lookup, synonyms, sample_lemmas))
    if not rules:
        subject = "no word of the sample" if text else "no word"
        raise UsageError(f"there is nothing to export: {subject} has a synonym that qualifies")
    with open_atomic(out) as stream:
        stream.writelines(f"{rule}\n" for rule in rules)
    return len(rules)


def _list_headword_entries(lookup: Lookup, headwords: list[str] | None) -> list[int]:
    """Return the most frequent table entry of each of `headwords`, omitting English function words.

    The default is every single word in the pack. Its phrases are omitted, since most are arbitrary word sequences.
    """
    table = lookup.table
    is_english = lookup.is_english
    if headwords is None:
        headwords = [lemma for lemma in dict.fromkeys(table.lemmas.tolist()) if " " not in lemma]
    entries = dict.fromkeys(lookup.find_best_entry(word, None) for word in headwords if is_valid_term(word, is_english))
    return [entry for entry in entries if entry is not None and not (is_english and table.get_pos(entry) == OTHER)]


def _collect_uses(lookup: Lookup, sample_paths: Paths, headwords: list[str] | None) -> dict[int, list[Request]]:
    """Return the first `_MAX_USES_PER_ENTRY` uses of each table entry in the sample. `headwords` limits the entries."""
    is_english = lookup.is_english
    allowed_entries = None
    if headwords is not None:
        allowed_entries = {entry for word in headwords for entry in lookup.find_entries(word, None)}
    lines = (line for source in find_sources(sample_paths) for line in source.read_lines())
    entry_cache: dict[tuple[str, str | None], int | None] = {}
    uses: defaultdict[int, list[Request]] = defaultdict(list)
    for line in itertools.islice(lines, _MAX_SAMPLE_LINE_COUNT):
        for lemma, pos, start, end in _list_content_words(line, is_english):
            if (lemma, pos) not in entry_cache:
                is_valid = is_valid_term(lemma, is_english)
                entry_cache[lemma, pos] = lookup.find_best_entry(lemma, pos) if is_valid else None
            entry = entry_cache[lemma, pos]
            if entry is None or (allowed_entries is not None and entry not in allowed_entries):
                continue
            if len(uses[entry]) < _MAX_USES_PER_ENTRY:
                excerpt_start = max(start - _CONTEXT_CHARACTERS, 0)
                excerpt = line[excerpt_start : end + _CONTEXT_CHARACTERS]
                uses[entry].append(Request(excerpt, start - excerpt_start, end - excerpt_start, pos, None))
    return uses


def _list_content_words(line: str, is_english: bool) -> list[tuple[str, str | None, int, int]]:
    """Return the lemma, part of speech, start and end of each content word in `line`, except for proper nouns.

    Other languages have no tagger, so every token is returned in lower case, with no part of speech.
    """
    if not is_english:
        return [(line[start:end].lower(), None, start, end) for start, end in find_token_spans(line, english=False)]
    return [
        (token.lemma, token.pos, token.start, token.end)
        for token in analyze(line)
        if token.pos != OTHER and token.upos != "PROPN"
    ]


def _select_senses(
    substituter: Substituter,
    create_finder: Callable[[], SenseFinder],
    entries: list[int],
    uses: dict[int, list[Request]],
    min_score: float,
    progress_bar: Any,
) -> Iterator[tuple[int, list[list[str]]]]:
    """Yield each entry with its selected senses, each as a list of its synonyms that reach `min_score`.

    The senses are those of the entry's `uses`, or else its first sense. An entry with no such synonym is skipped.
    """
    synonyms_by_entry = _find_qualifying_synonyms(substituter.lookup, entries, min_score)
    progress_bar.update(len(entries) - len(synonyms_by_entry))
    entry_senses = zip(iterate_entry_senses(create_finder, list(synonyms_by_entry)), synonyms_by_entry, strict=True)
    for batch in itertools.batched(entry_senses, _BATCH_SIZE):
        # Only the uses of an ambiguous word need substitutes.
        request_lists = [uses.get(entry, []) if len(senses) > 1 else [] for senses, entry in batch]
        requests = itertools.chain.from_iterable(request_lists)
        rankings = substituter.rank_substitutes(requests, slice(_SUBSTITUTES_PER_USE), method=None, promote=False)
        for (senses, entry), entry_requests in zip(batch, request_lists, strict=True):
            entry_rankings = list(itertools.islice(rankings, len(entry_requests)))
            synonym_lists = []
            for sense in _find_frequent_senses(senses, entry_rankings) or senses[:1]:
                if sense_synonyms := [word for word in sense.words if word in synonyms_by_entry[entry]]:
                    synonym_lists.append(sense_synonyms)
            if synonym_lists:
                yield entry, synonym_lists
            progress_bar.update()


def _find_qualifying_synonyms(lookup: Lookup, entries: list[int], min_score: float) -> dict[int, set[str]]:
    """Return the substitutable paraphrases that reach `min_score` and are valid terms, for each entry that has any."""
    synonyms_by_entry: dict[int, set[str]] = {}
    for batch in itertools.batched(entries, _BATCH_SIZE):
        pairs = lookup.table.get_ranked_pairs(list(batch), [*SUBSTITUTABLE_RELATIONS, UNLABELLED], min_score)
        for batch_index, paraphrase_entry in zip(pairs.source_index.tolist(), pairs.entry.tolist(), strict=True):
            paraphrase = lookup.table.lemmas[paraphrase_entry]
            if is_valid_term(paraphrase, lookup.is_english):
                synonyms_by_entry.setdefault(batch[batch_index], set()).add(paraphrase)
    return synonyms_by_entry


def _find_frequent_senses(senses: list[Sense], rankings: list[list[Substitute]]) -> list[Sense]:
    """Return the `senses` that at least `_MIN_SENSE_SHARE` of a word's uses have, or else the most frequent ones.

    `rankings` has the best substitutes for each use. A use has the sense whose substitutes have the highest total
    score. The result is empty if no sense is that frequent and more uses have no sense than have any one sense.
    """
    sense_index_by_word = {word: index for index, sense in enumerate(senses) for word in sense.words}
    use_counts: Counter[int] = Counter()
    for substitutes in rankings:
        sense_scores: defaultdict[int, float] = defaultdict(float)
        for substitute in substitutes:
            if substitute.lemma in sense_index_by_word:
                sense_scores[sense_index_by_word[substitute.lemma]] += substitute.score
        best_sense_index = max(sense_scores, key=sense_scores.__getitem__, default=_NO_SENSE_INDEX)
        use_counts[best_sense_index] += 1
    highest_count = max(use_counts.values(), default=0)
    min_count = max(min(_MIN_SENSE_SHARE * len(rankings), highest_count), 1)
    return [sense for index, sense in enumerate(senses) if use_counts[index] >= min_count]
