"""The substitutes that a masked language model predicts for a target."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from lexsem.neural.attention import Activations
from lexsem.neural.encoder import Encoder, Window
from lexsem.neural.slots import make_continuation
from lexsem.pack.tables.lookup import Lookup
from lexsem.text.morphology import lemmatize, load_lemma_dictionary
from lexsem.text.pos import NOUN
from lexsem.vectors.space import Vectors

_TOP_TOKEN_COUNT = 60
_MIN_WORD_LETTERS = 2
_MIN_NOUN_LETTERS = 3
_RANK_SMOOTHING = 50
_COORDINATION_THRESHOLD = 6000  # for a coordination count times the geometric mean of the two frequency ranks


class TokenPredictions(NamedTuple):
    """Two arrays of log probabilities over the vocabulary, for one target. The field names are part of feature names.

    Masking the target would predict whatever fits the sentence, regardless of meaning. Both of these see the target.
    """

    echoed: np.ndarray  # at the masked target in a second copy of the sentence, which follows the first
    unmasked: np.ndarray  # at the target itself


def predict_tokens(
    encoder: Encoder, windows: Sequence[Window], window_activations: Sequence[Activations]
) -> Sequence[TokenPredictions | None]:
    """Return the predictions for each window's target. They are None if the model has no masked language model head."""
    if encoder.head is None:
        return [None] * len(windows)
    copy_segments = []
    for window, activations in zip(windows, window_activations, strict=True):
        masked_window = window.replace_target([encoder.tokenizer.mask_token_id])
        copy_segments.append(make_continuation(masked_window.token_ids[1:], activations))  # without the start token
    states = []
    for window, activations, copy_activations in zip(
        windows, window_activations, encoder.encode_segments(copy_segments), strict=True
    ):
        states.append(copy_activations.states[-1][window.start - 1])
        states.append(activations.states[-1][window.start])
    log_probabilities = encoder.head.compute_log_probabilities(torch.stack(states)).unflatten(0, (-1, 2))
    return [TokenPredictions(echoed, unmasked) for echoed, unmasked in log_probabilities.cpu().numpy()]


def detect_coordinate_terms(vectors: Vectors, target: str, words: list[str]) -> np.ndarray:
    """Return whether each of `words` is often joined to `target` by "and" or "or", relative to their frequencies.

    A masked language model favours such terms, as in "Tuesday" for "Monday", but they are not substitutes.
    """
    if vectors.coordination is None:
        return np.zeros(len(words), bool)
    # A row is also a frequency rank. Phrases and unknown words get -1.
    rows_by_word = vectors.vocabulary.find_rows_batch([target, *words])
    rows = np.array([token_rows[0] if len(token_rows) == 1 else -1 for token_rows in rows_by_word])
    word_rows = rows[1:]
    target_rows = rows[:1].repeat(len(words))
    counts = vectors.coordination.get_pair_counts(target_rows, word_rows).sum(axis=1)
    mean_ranks = np.sqrt((target_rows + _RANK_SMOOTHING) * (word_rows + _RANK_SMOOTHING))
    return counts * mean_ranks > _COORDINATION_THRESHOLD


class TokenLemmatizer:
    """Maps the tokens of a model's vocabulary that are whole words to lemmas."""

    def __init__(self, encoder: Encoder, lookup: Lookup) -> None:
        self.encoder = encoder
        self.lookup = lookup
        self._get_lemma = functools.cache(self._lemmatize_token)

    def find_top_lemmas(self, token_scores: np.ndarray, pos: str, max_count: int, excluded: set[str]) -> list[str]:
        """Return up to `max_count` distinct lemmas of the highest-scoring tokens, best first, except `excluded`."""
        token_ids = torch.from_numpy(token_scores).topk(min(_TOP_TOKEN_COUNT, len(token_scores))).indices.tolist()
        lemmas = dict.fromkeys(self._get_lemma(token_id, pos) for token_id in token_ids)
        return list(itertools.islice((lemma for lemma in lemmas if lemma and lemma not in excluded), max_count))

    def _lemmatize_token(self, token_id: int, pos: str) -> str | None:
        """Return a token's lemma, or None if it is a subword, is too short, or is not known to have `pos`."""
        text = self.encoder.decode_token(token_id)
        if not text.isalpha() or len(text) < _MIN_WORD_LETTERS or self.encoder.tokenize_word(text) != [token_id]:
            return None
        lookup = self.lookup
        lemma = lemmatize(text, pos) if lookup.is_english else text.lower()
        if pos == NOUN and len(lemma) < _MIN_NOUN_LETTERS:
            return None
        if lookup.is_english and lemma in load_lemma_dictionary().get(lemma, {}).get(pos, ()):
            return lemma
        is_in_pack = any(lookup.table.lemmas[entry] == lemma for entry in lookup.find_entries(lemma, pos))
        return lemma if is_in_pack else None
