"""Specializes vectors with the paraphrases and antonyms of a pack as constraints."""

from lexsem.errors import UsageError
from lexsem.io import StrPath
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.vectors.space import Vectors


def specialize_with_paraphrases(
    vectors: StrPath | Vectors,
    table: ParaphraseTable,
    language: str,
    method: str,
    min_score: float,
    threads: int | None,
    progress: bool,
) -> Vectors:
    """Return a copy of `vectors` fitted to the antonyms of `table`, and its paraphrases that reach `min_score`."""
    if table.get_max_score() < min_score:
        raise UsageError(f"no paraphrase of the pack scores {min_score}; lower --min-score")
    original = Vectors.from_argument(vectors, language)
    vocabulary = {*original.words, *(word.replace("_", " ") for word in original.words)}
    synonyms, antonyms = table.collect_strong_pairs(min_score, vocabulary)
    specialized = original.specialize(synonyms, antonyms, method, threads=threads, progress=progress)
    specialized.language = language
    return specialized
