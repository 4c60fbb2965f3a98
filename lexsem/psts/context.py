"""Features of how well a paraphrase fits the words around its target, for many sentences of one pair at once."""

from typing import Any, NamedTuple

import numpy as np

from lexsem.models.network import FeatureColumns
from lexsem.text.pos import COARSE_TAGS, OTHER, get_label_pos
from lexsem.vectors.nearest import normalize_rows
from lexsem.vectors.space import PMI_SHIFT, Vectors

WINDOW_RADIUS = 10  # tokens on either side of the target
WINDOW_OFFSETS = np.r_[-WINDOW_RADIUS:0, 1 : WINDOW_RADIUS + 1]
PADDING_TAG = "EDGE"  # the tag of a position outside the sentence
NO_VECTOR_ROW = -1

# The keys are part of feature names, which are stored in the models.
_TAG_CLASSES = {
    "a noun": "NN NNS NNP NNPS",
    "an adjective": "JJ JJR JJS",
    "a verb": "VB VBD VBG VBN VBP VBZ MD",
    "a determiner": "DT PRP$ POS CD",
    "a preposition": "IN TO",
    "a particle": "RP",
    "an edge": f". , : `` '' -LRB- -RRB- {PADDING_TAG}",
}
_COSINE_FEATURES = ("cosine", "plain cosine", "cosine of contexts")  # in the order of `Vectors.compute_directions`
# A word's row in the vectors is its frequency rank.
_UNKNOWN_WORD_RANK = 50_000
_RANK_SMOOTHING = 50

# Weights for each of `WINDOW_OFFSETS`.
_ADJACENT_WEIGHTS = {"before": (WINDOW_OFFSETS == -1).astype(float), "after": (WINDOW_OFFSETS == 1).astype(float)}
_IS_NEARBY = abs(WINDOW_OFFSETS) <= 3
_NEARBY_WEIGHTS = _IS_NEARBY / abs(WINDOW_OFFSETS)
_DISTANCE_WEIGHTS = abs(WINDOW_OFFSETS) ** -0.5


class Windows(NamedTuple):
    """The tokens around a target, with a row for each sentence and a column for each of `WINDOW_OFFSETS`.

    A tag is an index into `TagSet.names`.
    """

    vector_rows: np.ndarray  # each token's row in the vectors, or `NO_VECTOR_ROW`
    tags: np.ndarray
    target_tags: np.ndarray  # one for each sentence


class TagSet:
    """Properties of the Penn Treebank tags, as arrays indexed by tag. The last tag is `PADDING_TAG`."""

    def __init__(self, tags: list[str]) -> None:
        self.names = [*tags, PADDING_TAG]
        self.is_content = np.array([get_label_pos(tag) != OTHER or tag == "X" for tag in self.names])
        self.is_proper_noun = np.array([tag.startswith("NNP") for tag in self.names])
        self.is_participle = np.array([tag in ("VBG", "VBN") for tag in self.names])
        self.class_indicators = {
            name: np.isin(self.names, members.split()).astype(np.float32) for name, members in _TAG_CLASSES.items()
        }


class PairVectors(NamedTuple):
    """Two matrices, each with a row for the word and then a row for the paraphrase."""

    plain: np.ndarray  # skip-gram vectors
    directions: np.ndarray  # the same, centred and at unit length


def compute_pair_features(
    vectors: Vectors | None, pair_rows: list[list[int]], paraphrase_score: float, pos: str
) -> tuple[dict[str, Any], PairVectors | None]:
    """Return the scalar features that all the sentences of a pair share, and the pair's vectors.

    `pair_rows` holds the vector rows of the word's tokens, and then those of the paraphrase's. If either has none,
    the cosines are 0 and the vectors are None.
    """
    features: dict[str, Any] = {"paraphrase score": paraphrase_score}
    features |= {f"part of speech {tag}": pos == tag for tag in COARSE_TAGS[:-1]}
    cosines = [0.0] * len(_COSINE_FEATURES)
    pair_vectors = None
    if vectors is not None and all(pair_rows):
        directions = vectors.compute_directions(pair_rows)
        cosines = [word @ paraphrase for word, paraphrase in directions]
        _, plain_directions, _ = directions
        pair_vectors = PairVectors(vectors.plain.compute_means(pair_rows), plain_directions)
    features |= zip(_COSINE_FEATURES, cosines, strict=True)
    for name, rows in zip(("word's rank", "paraphrase's rank"), pair_rows, strict=True):
        features[name] = np.log(max(rows, default=_UNKNOWN_WORD_RANK) + _RANK_SMOOTHING)
    return features, pair_vectors


def compute_window_features(
    vectors: Vectors | None, pair_vectors: PairVectors | None, windows: Windows, tag_set: TagSet
) -> FeatureColumns:
    """Return the features that compare the word and its paraphrase with the tokens of each window.

    "PMI lost" is the word's PMI with a token minus the paraphrase's. A large value suggests a fixed phrase.
    """
    pmi, cosines = _compare_with_tokens(vectors, pair_vectors, windows.vector_rows)
    word_pmi, paraphrase_pmi = pmi
    word_cosines, paraphrase_cosines = cosines
    pmi_loss = (word_pmi - paraphrase_pmi).clip(0)
    is_content = tag_set.is_content[windows.tags]

    # Only content words are weighted, and the rarer and nearer ones most.
    token_weights = is_content * np.log1p(windows.vector_rows.clip(0) / _RANK_SMOOTHING) * _DISTANCE_WEIGHTS
    token_weights = token_weights / (token_weights.sum(axis=1)[:, None] + 1)
    features = {
        "the word's topic": (word_cosines * token_weights).sum(axis=1),
        "the paraphrase's topic": (paraphrase_cosines * token_weights).sum(axis=1),
        "PMI in the sentence": (paraphrase_pmi * token_weights).sum(axis=1),
        "PMI lost in the sentence": ((word_pmi - paraphrase_pmi) * token_weights).sum(axis=1),
        "most PMI lost nearby": (pmi_loss * is_content * _IS_NEARBY).max(axis=1),
        "best PMI nearby": (paraphrase_pmi * is_content * _IS_NEARBY).max(axis=1),
        "PMI nearby": (paraphrase_pmi * is_content) @ _NEARBY_WEIGHTS,
        "capitalised": tag_set.is_proper_noun[windows.target_tags],
        "a participle": tag_set.is_participle[windows.target_tags],
    }
    for side, one_hot in _ADJACENT_WEIGHTS.items():
        features[f"PMI with the word {side}"] = paraphrase_pmi @ one_hot
        features[f"PMI lost with the word {side}"] = pmi_loss @ one_hot
        adjacent_tags = windows.tags[:, one_hot.argmax()]
        for tag_class, indicators in tag_set.class_indicators.items():
            features[f"{tag_class} {side}"] = indicators[adjacent_tags]
    return features


def _compare_with_tokens(
    vectors: Vectors | None, pair_vectors: PairVectors | None, token_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the PMI and the cosine of the word and the paraphrase with each token, or 0 where a vector is missing.

    Each result has the shape (2, *token_rows.shape). PMI is estimated from skip-gram, in which the dot product of a
    word vector and a context vector is a shifted PMI.
    """
    pmi = np.zeros((2, *token_rows.shape), np.float32)
    cosines = np.zeros_like(pmi)
    if vectors is None or pair_vectors is None or not (pair_vectors.plain.any() or pair_vectors.directions.any()):
        return pmi, cosines
    has_vector = token_rows >= 0
    unique_rows, inverse = np.unique(token_rows[has_vector], return_inverse=True)
    plain = vectors.plain.get_rows(unique_rows)
    contexts = plain if vectors.paired_contexts is None else vectors.paired_contexts.get_rows(unique_rows)
    pmi[:, has_vector] = (pair_vectors.plain @ contexts.T + PMI_SHIFT)[:, inverse]
    cosines[:, has_vector] = (pair_vectors.directions @ normalize_rows(plain - vectors.plain.centre).T)[:, inverse]
    return pmi, cosines
