"""Refits a pack's ranker of example sentences to the user's own ratings."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from lexsem.components import Components
from lexsem.errors import InputError, UsageError
from lexsem.io import Paths, StrPath
from lexsem.io.delimited import MISSING_VALUES, parse_number, read_rows
from lexsem.io.discovery import find_sources
from lexsem.io.report import Report
from lexsem.io.source import Source
from lexsem.models.bundled import load_bundled_model
from lexsem.models.network import FeatureColumns
from lexsem.pack import Pack
from lexsem.pack.writer import write_pack
from lexsem.psts.finder import ExampleCandidates, ExampleFinder
from lexsem.psts.ranker import ARRAY_NAMES, PART_NAME, fit_logistic_regression
from lexsem.text.pos import parse_coarse_pos

PairKey = tuple[str, str | None, str]  # word, part of speech, paraphrase

_REQUIRED_COLUMNS = frozenset({"word", "paraphrase", "rating"})
_SENTENCE_COLUMNS = frozenset({"sentence", "hash"})  # either one is required
_NAMED_RATINGS = {"yes": 1.0, "true": 1.0, "unclear": 0.5, "no": 0.0, "false": 0.0, "never": 0.0}
_RATING_SCALES = (0, 1), (-1, 1), (0, 2), (1, 3), (0, 3), (1, 5), (0, 5), (1, 7), (1, 10), (0, 10), (0, 100)
_MIN_RATING_COUNT = 20
_OUTLIER_FRACTION = 0.05  # at each end of the sorted ratings
_MAX_SCALE_WIDTH_RATIO = 2  # of the scale of all the ratings to the scale without the outliers
_HASH_DIGITS = 12


class Rating(NamedTuple):
    """A rating of one example of a (word, paraphrase) pair."""

    word: str
    pos: str | None
    paraphrase: str
    sentence: str  # from `hash_sentence`
    start: int | None  # the word's character offset in the sentence; None matches its first occurrence
    rating: float

    @property
    def pair_key(self) -> PairKey:
        """The word, part of speech and paraphrase."""
        return self.word, self.pos, self.paraphrase


def hash_sentence(sentence: str) -> str:
    """Return a short hash that identifies `sentence`, so that ratings can be shared without the text."""
    return hashlib.sha256(" ".join(sentence.split()).encode()).hexdigest()[:_HASH_DIGITS]


def fit_ranker(ratings: Paths, pack: StrPath) -> Report:
    """Fit the ranking of example sentences to your own ratings, and add the ranker to a pack.

    The fit starts from the bundled ranker and is regularized toward it. It needs 20 ratings of the pack's own
    examples; a few hundred change the ranking substantially.

    Parameters
    ----------
    ratings : path or iterable of paths
        Tables delimited by tabs, semicolons or commas. The header names the columns ``word``, ``paraphrase``,
        ``rating``, and ``sentence`` or its ``hash``; ``pos`` and ``start`` are optional. A rating is ``yes``,
        ``unclear``, ``no``, ``never``, or a number on a common scale such as 0 to 1 or 1 to 5.
    pack : path
        A pack that was built from a bitext. It is modified in place.

    Returns
    -------
    Report
        The number of ratings used, the rows skipped, and a note of the rating scale that was inferred.

    Raises
    ------
    InputError
        If a table has no header, or a row is malformed.
    PackError
        If the pack has no sentences.
    UsageError
        If fewer than 20 ratings match the pack's examples, all are equal, or one is far outside the scale of the rest.

    References
    ----------
    Cocos & Callison-Burch (2019). Paraphrase-Sense-Tagged Sentences.

    Examples
    --------
    Teach the ranker to prefer sentences that start with "The".

    >>> import csv
    >>> from importlib.resources import files
    >>> import lexsem
    >>> report = lexsem.build(files("lexsem.resources") / "demo/model-written.tsv", "demo-pack")
    >>> rows = [("word", "paraphrase", "sentence", "rating")]
    >>> for pair in lexsem.load("demo-pack").all_examples(k=2, pos="n"):
    ...     for example in pair.examples:
    ...         rating = 5 if example.sentence.startswith("The") else 1
    ...         rows.append((pair.word, pair.paraphrase, example.sentence, rating))
    >>> with open("ratings.csv", "w", newline="", encoding="utf-8") as stream:
    ...     csv.writer(stream).writerows(rows)
    >>> lexsem.fit_ranker("ratings.csv", "demo-pack").notes
    ['ratings read as 1 to 5']
    """
    report = Report()
    sources = find_sources(ratings, report.skipped_files)
    finder = Components(Pack(pack)).example_finder
    all_ratings = [rating for source in sources for rating in read_ratings(source, report)]
    matched_ratings, features = compute_rated_features(finder, all_ratings)
    report.read = len(matched_ratings)
    report.count_skipped("whose sentence is no example of that pair", len(all_ratings) - len(matched_ratings))

    values = np.array([rating.rating for rating in matched_ratings])
    if len(values) < _MIN_RATING_COUNT:
        raise UsageError(f"fitting needs {_MIN_RATING_COUNT} ratings: {report}")
    if not np.ptp(values):
        raise UsageError(f"fitting needs at least two different rating values: {report}")
    low, high = _infer_rating_scale(values)
    report.notes.append(f"ratings read as {low} to {high}")

    pair_ids = assign_pair_ids(matched_ratings)
    network = fit_logistic_regression(features, (values - low) / (high - low), pair_ids, load_bundled_model("examples"))
    with write_pack(pack, None, add=True) as writer:
        part = writer.create_part(PART_NAME, [source.get_metadata() for source in sources], {})
        part.add_strings("names", network.names.tolist())
        for name in ARRAY_NAMES:
            part.add_array(name, getattr(network, name))
        part.counts["ratings"] = len(matched_ratings)
    return report


def _infer_rating_scale(values: np.ndarray) -> tuple[int, int]:
    """Return the narrowest common rating scale that contains `values`.

    Raise `UsageError` if there is none, or if a few outliers, which are probably typos, widen it greatly.
    """
    scale = _find_enclosing_scale(values.min(), values.max())
    inlier_min, inlier_max = np.quantile(values, [_OUTLIER_FRACTION, 1 - _OUTLIER_FRACTION], method="nearest")
    inlier_scale = _find_enclosing_scale(inlier_min, inlier_max)
    if scale is not None and inlier_scale is not None:
        is_widened = np.ptp(scale) > _MAX_SCALE_WIDTH_RATIO * np.ptp(inlier_scale)
        if not is_widened or inlier_min == inlier_max:
            return scale
    outlier = values[np.abs(values - np.median(values)).argmax()]
    raise UsageError(f"the rating {outlier:g} fits no scale with the rest; use 0 to 1, 1 to 5, 0 to 10 or 0 to 100")


def _find_enclosing_scale(min_value: float, max_value: float) -> tuple[int, int] | None:
    return next(((low, high) for low, high in _RATING_SCALES if low <= min_value and max_value <= high), None)


def assign_pair_ids(ratings: list[Rating]) -> np.ndarray:
    """Return an integer for each rating, from 0, which is equal for the ratings of the same pair."""
    _, pair_ids = np.unique([repr(rating.pair_key) for rating in ratings], return_inverse=True)
    return pair_ids


def read_ratings(source: Source, report: Report) -> Iterator[Rating]:
    """Yield the ratings in a table. Rows above the header, and rows with no rating, are counted in `report`."""
    rows = iter(read_rows(source, skip_comments=False))  # a header or a sentence may start with #
    for _, cells in rows:
        titles = [cell.lower() for cell in cells]
        if _REQUIRED_COLUMNS.issubset(titles) and not _SENTENCE_COLUMNS.isdisjoint(titles):
            break
        report.count_skipped("title above the header")
    else:
        raise InputError(source, "no header names the columns word, paraphrase, sentence and rating")
    for line_number, cells in rows:
        if any(cells[len(titles) :]):
            cause = f"the row has {len(cells)} cells but the header has {len(titles)}; quote any cell with a comma"
            raise InputError(source, cause, line_number)
        row = defaultdict(str, zip(titles, cells, strict=False))
        if row["rating"].lower() in MISSING_VALUES:
            report.count_skipped("with no rating")
        else:
            yield _parse_rating(row, source, line_number)


def _parse_rating(row: Mapping[str, str], source: Source, line_number: int) -> Rating:
    """Parse a row that maps each column title to its cell, or to "" if the column is absent."""
    value = _NAMED_RATINGS.get(row["rating"].lower(), parse_number(row["rating"]))
    if not math.isfinite(value):
        cause = f"the rating {row['rating']!r} is not a number, yes, unclear, no or never"
        raise InputError(source, cause, line_number)
    try:
        pos = parse_coarse_pos(row["pos"]) if row["pos"] else None
        start = int(parse_number(row["start"])) if row["start"] else None
    except ValueError, OverflowError:
        raise InputError(source, "expected a part of speech under pos, and a number under start", line_number) from None
    sentence_hash = row["hash"].lower() or hash_sentence(row["sentence"])
    return Rating(row["word"], pos, row["paraphrase"], sentence_hash, start, value)


def compute_rated_features(finder: ExampleFinder, ratings: Iterable[Rating]) -> tuple[list[Rating], FeatureColumns]:
    """Return the ratings that match one of the pack's examples, grouped by pair, and the ranker's inputs for them."""
    ratings_by_pair = defaultdict(list)
    for rating in ratings:
        ratings_by_pair[rating.pair_key].append(rating)

    matched_ratings: list[Rating] = []
    features_by_pair = []
    for (word, pos, paraphrase), pair_ratings in ratings_by_pair.items():
        pair = finder.resolve_pair(word, paraphrase, pos)
        candidates = None if pair is None else finder.find_candidates(pair)
        if candidates is None:
            continue
        if matches := list(_match_ratings(finder, candidates, pair_ratings)):
            matched_ratings += [rating for rating, _ in matches]
            features_by_pair.append(finder.compute_features(candidates, np.array([index for _, index in matches])))

    features = {}
    for name in features_by_pair[0] if features_by_pair else ():
        features[name] = np.concatenate([pair_features[name] for pair_features in features_by_pair])
    return matched_ratings, features


def _match_ratings(
    finder: ExampleFinder, candidates: ExampleCandidates, ratings: list[Rating]
) -> Iterator[tuple[Rating, int]]:
    """Yield each rating that matches a candidate's sentence and start offset, with the first such candidate's index."""
    sentences = finder.sentences
    hashes = np.array([hash_sentence(sentences.get_text(index)) for index in candidates.sentence_indices.tolist()])
    for rating in ratings:
        for candidate_index in np.flatnonzero(hashes == rating.sentence).tolist():
            _, (start, _) = sentences.get_text_and_span(int(candidates.occurrences.positions[candidate_index]), 1)
            if rating.start in (None, start):
                yield rating, candidate_index
                break
