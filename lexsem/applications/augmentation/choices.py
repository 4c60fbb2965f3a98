"""Finds the choices of a tagged word: the close paraphrases that may replace it in some sentence."""

import functools
from typing import NamedTuple

import numpy as np

from lexsem.applications.augmentation.protection import is_replaceable_word, load_fixed_words
from lexsem.applications.augmentation.trials import MAX_CHOICE_COUNT, pack_choices, pack_token_header
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.pack.tables.ppdb_format import RELATIONS, UNLABELLED
from lexsem.substitution.contexts import Target
from lexsem.text.morphology import detect_inflection, lemmatize
from lexsem.text.pos import OTHER, get_label_pos
from lexsem.text.tagger import load_english_tagger
from lexsem.vectors.space import Vectors

_MIN_PARAPHRASE_SCORE = 3.7
_SYNONYM_RELATIONS = [RELATIONS.index("Equivalence"), UNLABELLED]  # neither more nor less general
_BLOCK_SIZE = 256  # in table entries; looking up this many costs no more than looking up a few
_CACHE_SIZE = 1 << 17
_NO_CHOICES = pack_choices([], [])

_get_tag_pos = functools.cache(get_label_pos)


class _Choices(NamedTuple):
    """The choices of one lemma, best first."""

    lemmas: list[str]
    record_bytes: bytes  # from `pack_choices`


class _ParaphraseBlock(NamedTuple):
    """The close paraphrases of consecutive table entries. The k-th has the rows `offsets[k]:offsets[k + 1]`."""

    offsets: list[int]
    entries: np.ndarray
    scores: np.ndarray


class ChoiceFinder:
    """Computes what augmentation knows about a word apart from its sentence, once for each word and tag.

    `get_token_record` and `get_target_and_choices` are the cached forms of `_pack_token` and `_analyze_word`.
    """

    def __init__(self, table: ParaphraseTable, vectors: Vectors) -> None:
        self._table = table
        self._vocabulary = vectors.vocabulary
        memoize = functools.lru_cache(_CACHE_SIZE)
        self.get_token_record = memoize(self._pack_token)
        self.get_target_and_choices = memoize(self._analyze_word)
        self._get_choices = memoize(self._find_choices)
        self._get_paraphrase_block = memoize(self._load_paraphrase_block)

    def _pack_token(self, word: str, tag_id: int) -> bytes:
        """Return the bytes of the `TOKEN_DTYPE` record for `word`.

        Only the tagger's part of speech is looked up, since the paraphrases of another would not fit the sentence.
        """
        penn_tag = load_english_tagger().penn[tag_id]
        pos = _get_tag_pos(penn_tag)
        lemma = word.lower() if pos == OTHER else lemmatize(word, penn_tag)
        choice_bytes = _NO_CHOICES
        if pos != OTHER and is_replaceable_word(word, lemma, tag_id):
            choice_bytes = self._get_choices(lemma, pos).record_bytes
        return pack_token_header(word, penn_tag, self._find_vector_row(lemma)) + choice_bytes

    def _analyze_word(self, word: str, tag_id: int) -> tuple[Target, list[str]]:
        """Return `word` as a `Target`, and the lemmas of its choices in the order of its token record."""
        penn_tag = load_english_tagger().penn[tag_id]
        pos = _get_tag_pos(penn_tag)
        lemma = lemmatize(word, penn_tag)
        target = Target(lemma, pos, None, detect_inflection(word.lower(), lemma, pos, penn_tag))
        return target, self._get_choices(lemma, pos).lemmas

    def _find_choices(self, lemma: str, pos: str) -> _Choices:
        """Return the best `MAX_CHOICE_COUNT` single-word synonyms of `lemma` that are not fixed words."""
        fixed_words = load_fixed_words()
        scores: dict[str, float] = {}
        for entry in self._table.lemmas.find_indices(lemma):
            if self._table.get_pos(entry) != pos:
                continue
            block_index, index_in_block = divmod(entry, _BLOCK_SIZE)
            block = self._get_paraphrase_block(block_index)
            rows = slice(block.offsets[index_in_block], block.offsets[index_in_block + 1])
            for paraphrase_entry, score in zip(block.entries[rows].tolist(), block.scores[rows].tolist(), strict=True):
                if len(scores) == MAX_CHOICE_COUNT:
                    break
                paraphrase = self._table.lemmas[paraphrase_entry]
                if paraphrase.isalpha() and paraphrase not in fixed_words:
                    scores.setdefault(paraphrase, score)
        vector_rows = list(map(self._find_vector_row, scores))
        return _Choices(list(scores), pack_choices(vector_rows, list(scores.values())))

    def _load_paraphrase_block(self, block_index: int) -> _ParaphraseBlock:
        """Look up the close paraphrases of the `_BLOCK_SIZE` table entries in one block."""
        start = block_index * _BLOCK_SIZE
        entries = list(range(start, min(start + _BLOCK_SIZE, len(self._table.lemmas))))
        pairs = self._table.get_ranked_pairs(entries, _SYNONYM_RELATIONS, _MIN_PARAPHRASE_SCORE)
        offsets = pairs.source_index.searchsorted(np.arange(len(entries) + 1))
        return _ParaphraseBlock(offsets.tolist(), pairs.entry, pairs.score)

    def _find_vector_row(self, lemma: str) -> int:
        """Return the row of `lemma` in the vectors, or -1."""
        row = self._vocabulary.find_exact_row(lemma)
        return -1 if row is None else row
