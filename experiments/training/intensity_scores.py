"""Fits each adjective's strength, extremeness, valence and direction to mined evidence, with no gold scale."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge, RidgeCV

import lexsem
from experiments.labels import pairs as labels
from experiments.training import adjective_list, masked_model
from lexsem.pack.tables.antonyms import AntonymTable
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.pack.tables.patterns import EXTREME_COLUMN, GRADING_COLUMN
from lexsem.text.pos import ADJECTIVE
from lexsem.vectors.nearest import normalize_rows

IndexPair = tuple[int, int]

# In each template the second adjective is the stronger. The first is run on every adjective, the rest on the anchors.
SCALAR_TEMPLATES = [
    ("It is {}, if not {}.", masked_model.BASE_MODEL),
    ("It is {}, if not {}.", masked_model.LARGE_MODEL),
    ("It is {} but not {}.", masked_model.BASE_MODEL),
    ("They were {}, if not {}.", masked_model.BASE_MODEL),
    ("He was {}, even {}.", masked_model.BASE_MODEL),
    ("It's not just {}, it's {}.", masked_model.BASE_MODEL),
]
ADVERB_TEMPLATE = "They were _ {}."
POSITIVE_SEEDS = "good great wonderful beautiful pleasant excellent nice lovely perfect healthy safe useful".split()
NEGATIVE_SEEDS = (
    "bad terrible horrible ugly unpleasant awful nasty disgusting wrong unhealthy dangerous useless".split()
)
DEGREE_ADVERBS = (
    "very so too quite really pretty extremely absolutely utterly fairly somewhat rather incredibly".split()
)

_MIN_ANCHOR_ADJECTIVE_FRACTION = 0.1
_ANCHOR_PRIOR_DISCOUNT = 0.7  # the exponent of an anchor's mean probability, by which its probability is divided

# Strength and leanings
_COSINE_NEIGHBOUR_COUNT = 10
_ASSOCIATION_NEIGHBOUR_COUNT = 25
_LEANING_NEIGHBOUR_COUNT = 60
_MIN_SAME_HALF_COSINE = 0.3
_STRENGTH_RIDGE = 20
_ANCHOR_KERNEL_BONUS = 0.5
_LEANING_DAMPING = 1.3
_LEANING_ITERATION_COUNT = 40

# Valence and extremeness
_VALENCE_RIDGE = 2000
_MIN_ADVERB_COUNT = 3
_EXTREME_PSEUDOCOUNT = 0.25
_GRADING_PSEUDOCOUNT = 0.75
_MAX_EXTREMENESS_SAMPLE_WEIGHT = 8

# Directions
_DIRECTION_DIMENSION = 40
_PCA_COMPONENT_COUNT = 400
_VALENCE_INPUT_SCALE = 4
_HIDDEN_UNIT_COUNT = 512
_DROPOUT_RATE = 0.1
_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.05
_STEP_COUNT = 1500
_PAIRS_PER_CLASS = 256
_LOGIT_SCALE = 7
_VALENCE_LOSS_WEIGHT = 2
_MIN_PARAPHRASE_SCORE = 3.3
_ASSOCIATED_ANCHOR_COUNT = 8
_MIN_SAME_HALF_VECTOR_COSINE = 0.35


class TemplateEvidence:
    """The masked language model's outputs for the adjectives `words`.

    The anchors are the single-token adjectives, which the model can predict at a mask. `stronger_states`,
    `weaker_states` and `adverb_states` are each word's states at a mask for a stronger word, a weaker one and an
    adverb. `word_states` are its states over its own tokens. `association[word, anchor]` is high if the model expects
    the two on one scale.
    """

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.anchor_indices = np.flatnonzero([_is_anchor(word) for word in words])
        self.anchors = [words[index] for index in self.anchor_indices]
        self.stronger_states, self.weaker_states = _compute_slot_states(*SCALAR_TEMPLATES[0], words)
        self.adverb_states, self.word_states = masked_model.compute_hidden_states(ADVERB_TEMPLATE, words)
        self.association = self._score_anchors(self.stronger_states) + self._score_anchors(self.weaker_states)
        self.association[self.anchor_indices, np.arange(len(self.anchors))] = -np.inf

    def _score_anchors(self, mask_states: np.ndarray) -> np.ndarray:
        """Return each anchor's log probability at each mask, discounted by how probable it is in general."""
        log_probabilities = masked_model.predict_log_probabilities(mask_states, self.anchors)
        log_priors = np.log(np.exp(log_probabilities[self.anchor_indices]).mean(axis=0))
        return log_probabilities - _ANCHOR_PRIOR_DISCOUNT * log_priors


class _DirectionExamples(NamedTuple):
    """Pairs of word indices: on the same half of a scale, on opposite halves, and on one scale with unknown halves."""

    same_half: list[IndexPair]
    opposite_halves: list[IndexPair]
    same_scale: list[IndexPair]


def fit_strength(evidence: TemplateEvidence, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's strength s, standardized over the anchors, and each anchor's leaning.

    The fit is least squares on differences: s(b) - s(a) is how much likelier "a, if not b" is than "b, if not a", for
    anchors a and b on the same half of a scale. s is linear in the model's states, which extends it to all other
    words, and each anchor has an offset of its own.
    """
    anchor_indices = evidence.anchor_indices
    anchor_count = len(anchor_indices)
    pair_logits = _compute_pair_logits(evidence.anchors)
    # Subtracting 2 keeps an anchor from being its own neighbour.
    cosines = directions[anchor_indices] @ directions[anchor_indices].T - 2 * np.eye(anchor_count)
    is_unreserved = np.ones((anchor_count, anchor_count), bool)
    for reserved_pair in _find_reserved_pairs(evidence.anchors):
        is_unreserved[reserved_pair] = False
    pair_weights = _weight_same_half_pairs(cosines, evidence.association[anchor_indices]) * is_unreserved

    states = np.hstack([evidence.stronger_states, evidence.weaker_states, evidence.adverb_states])
    features = _standardize_columns(states) / np.sqrt(states.shape[1])
    kernel = features @ features[anchor_indices].T
    kernel[anchor_indices, np.arange(anchor_count)] += _ANCHOR_KERNEL_BONUS
    laplacian = np.diag(pair_weights.sum(axis=1)) - pair_weights
    normal_matrix = laplacian @ kernel[anchor_indices] + _STRENGTH_RIDGE * np.eye(anchor_count)
    strength = kernel @ np.linalg.solve(normal_matrix, (pair_weights * pair_logits).sum(axis=0))
    strength = (strength - strength[anchor_indices].mean()) / strength[anchor_indices].std()

    # The leanings are fitted to a wider neighbourhood.
    _mark_neighbours(pair_weights, cosines, _LEANING_NEIGHBOUR_COUNT, weight=1)
    pairs = np.triu((pair_weights + pair_weights.T) * is_unreserved).nonzero()
    return strength, _fit_leanings(pair_logits, strength[anchor_indices], directions[anchor_indices], *pairs)


def compute_gradability(evidence: TemplateEvidence) -> np.ndarray:
    """Return the log probability that the word before each adjective is a degree adverb."""
    return np.logaddexp.reduce(masked_model.predict_log_probabilities(evidence.adverb_states, DEGREE_ADVERBS), axis=1)


def fit_valence(evidence: TemplateEvidence) -> np.ndarray:
    """Return each word's valence, from -1 to 1: how much likelier its stronger word is to be positive than negative.

    The log odds are smoothed by ridge regression, and scaled so that the two sets of seeds have the means -1 and 1.
    """
    words = evidence.words
    log_probabilities = masked_model.predict_log_probabilities(
        evidence.stronger_states, POSITIVE_SEEDS + NEGATIVE_SEEDS
    )
    mean_log_probabilities = log_probabilities.reshape(len(words), 2, -1).mean(axis=2)
    logits = mean_log_probabilities @ [1, -1]
    features = _standardize_columns(np.hstack([evidence.word_states, np.hstack(_embed_words(words))]))
    smoothed_logits = Ridge(_VALENCE_RIDGE).fit(features, logits).predict(features)
    negative_mean = smoothed_logits[[words.index(seed) for seed in NEGATIVE_SEEDS]].mean()
    positive_mean = smoothed_logits[[words.index(seed) for seed in POSITIVE_SEEDS]].mean()
    midpoint = np.mean([negative_mean, positive_mean])
    return ((smoothed_logits - midpoint) / (positive_mean - negative_mean) * 2).clip(-1, 1)


def fit_extremeness(words: list[str], word_counts: np.ndarray) -> np.ndarray:
    """Return log(count after an extreme adverb / count after a grading one), regressed on the pack's word vectors."""
    extreme_counts = word_counts[:, EXTREME_COLUMN]
    grading_counts = word_counts[:, GRADING_COLUMN]
    adverb_counts = extreme_counts + grading_counts
    is_example = adverb_counts >= _MIN_ADVERB_COUNT
    logits = np.log((extreme_counts + _EXTREME_PSEUDOCOUNT) / (grading_counts + _GRADING_PSEUDOCOUNT))
    sample_weights = np.sqrt(adverb_counts).clip(max=_MAX_EXTREMENESS_SAMPLE_WEIGHT)
    features = np.hstack(_embed_words(words))
    model = RidgeCV(alphas=np.logspace(-1, 3, 9))
    return model.fit(features[is_example], logits[is_example], sample_weights[is_example]).predict(features)


def fit_directions(evidence: TemplateEvidence, valence: np.ndarray) -> np.ndarray:
    """Return a unit vector for each word, from a small network.

    It is trained to make paraphrases parallel, antonyms antiparallel, and words on different scales orthogonal.
    """
    torch.manual_seed(0)
    inputs = _build_direction_inputs(evidence, valence)
    valence_tensor = torch.tensor(valence)
    network = torch.nn.Sequential(
        torch.nn.Dropout(_DROPOUT_RATE),
        torch.nn.Linear(inputs.shape[1], _HIDDEN_UNIT_COUNT),
        torch.nn.GELU(),
        torch.nn.Linear(_HIDDEN_UNIT_COUNT, _DIRECTION_DIMENSION),
    )
    pairs_by_class = [torch.tensor(pairs) for pairs in _collect_direction_examples(evidence)]
    optimizer = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, total_steps=_STEP_COUNT)
    for _ in range(_STEP_COUNT):
        batch = torch.cat([pairs[torch.randint(len(pairs), (_PAIRS_PER_CLASS,))] for pairs in pairs_by_class])
        first_directions, second_directions = torch.nn.functional.normalize(network(inputs[batch.T]), dim=-1)
        logits = _LOGIT_SCALE * first_directions @ second_directions.T
        loss = _compute_direction_loss(logits, valence_products=torch.outer(*valence_tensor[batch.T]))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return torch.nn.functional.normalize(network.eval()(inputs), dim=-1).detach().numpy()


def _is_anchor(word: str) -> bool:
    is_single_token = masked_model.get_token_id(word) is not None
    return is_single_token and adjective_list.compute_adjective_fraction(word) > _MIN_ANCHOR_ADJECTIVE_FRACTION


def _compute_slot_states(template: str, model_name: str, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's mask states with the stronger slot of `template` masked, and with the weaker slot masked."""
    stronger_states = masked_model.compute_hidden_states(template.format("{}", "_"), words, model_name).mask_states
    weaker_states = masked_model.compute_hidden_states(template.format("_", "{}"), words, model_name).mask_states
    return stronger_states, weaker_states


def _compute_pair_logits(anchors: list[str]) -> np.ndarray:
    """Return the log odds that anchor j is stronger than anchor i, standardized and summed over the templates."""
    total = 0
    for template, model_name in SCALAR_TEMPLATES:
        stronger_states, weaker_states = _compute_slot_states(template, model_name, anchors)
        as_stronger = masked_model.predict_log_probabilities(stronger_states, anchors, model_name)
        as_weaker = masked_model.predict_log_probabilities(weaker_states, anchors, model_name)
        logits = as_stronger - as_weaker
        total += _standardize_columns((logits - logits.T).ravel()).reshape(logits.shape)
    return total


def _weight_same_half_pairs(cosines: np.ndarray, association: np.ndarray) -> np.ndarray:
    """Return a weight for each two anchors: 1 if each is a neighbour of the other, 0.5 if only one is, and else 0.

    An anchor's neighbours are the nearest by the cosine of directions and by association, on the same half of a scale.
    """
    is_same_half = cosines > _MIN_SAME_HALF_COSINE
    mutual_association = np.where(is_same_half, association + association.T, -np.inf)
    weights = np.zeros(cosines.shape)
    _mark_neighbours(weights, cosines, _COSINE_NEIGHBOUR_COUNT, weight=0.5)
    _mark_neighbours(weights, mutual_association, _ASSOCIATION_NEIGHBOUR_COUNT, weight=0.5)
    return (weights + weights.T) * is_same_half


def _mark_neighbours(weights: np.ndarray, similarities: np.ndarray, neighbour_count: int, weight: float) -> None:
    """Set `weights` to `weight` at the `neighbour_count` highest `similarities` of each row."""
    np.put_along_axis(weights, np.argsort(-similarities, axis=1)[:, :neighbour_count], weight, axis=1)


def _fit_leanings(
    pair_logits: np.ndarray,
    strength: np.ndarray,
    directions: np.ndarray,
    first_indices: np.ndarray,
    second_indices: np.ndarray,
) -> np.ndarray:
    """Fit a vector for each anchor to the residuals of `strength`: "cool" is mild by "cold", but strong by "okay".

    A pair's residual is modelled as the difference of its leanings, projected on the mean of its two directions.
    """
    observed = pair_logits[first_indices, second_indices]
    predicted = strength[second_indices] - strength[first_indices]
    residuals = observed * (predicted @ predicted) / (observed @ predicted) - predicted  # in units of strength
    scale_directions = normalize_rows(directions[first_indices] + directions[second_indices])
    rows = np.arange(len(residuals)).repeat(_DIRECTION_DIMENSION)

    def build_design_matrix(anchor_indices: np.ndarray) -> csr_array:
        columns = (anchor_indices[:, None] * _DIRECTION_DIMENSION + np.arange(_DIRECTION_DIMENSION)).ravel()
        return csr_array((scale_directions.ravel(), (rows, columns)), (len(residuals), directions.size))

    design_matrix = build_design_matrix(second_indices) - build_design_matrix(first_indices)
    solution, *_ = lsqr(design_matrix, residuals, damp=_LEANING_DAMPING, iter_lim=_LEANING_ITERATION_COUNT)
    return solution.reshape(directions.shape)


def _build_direction_inputs(evidence: TemplateEvidence, valence: np.ndarray) -> torch.Tensor:
    """Return a row for each word: the principal components of its states, its word vectors and its valence."""
    states = _standardize_columns(np.hstack([evidence.stronger_states, evidence.weaker_states, evidence.word_states]))
    components = PCA(_PCA_COMPONENT_COUNT, random_state=0).fit_transform(states)
    partly_whitened = _standardize_columns(components) / 2 + components / components.std()
    features = np.hstack([partly_whitened, _standardize_columns(np.hstack(_embed_words(evidence.words)))])
    return torch.tensor(np.hstack([features / features.std(), _VALENCE_INPUT_SCALE * valence[:, None]])).float()


def _compute_direction_loss(logits: torch.Tensor, valence_products: torch.Tensor) -> torch.Tensor:
    """Return a contrastive loss, plus a valence loss, for the scaled cosines of a batch's first and second words.

    The diagonal of `logits` holds the example pairs, `_PAIRS_PER_CLASS` of each field of `_DirectionExamples` in turn.
    """
    target_signs = torch.tensor([1, -1, 0]).repeat_interleave(_PAIRS_PER_CLASS)
    target_logits = torch.where(target_signs == 0, logits.diag().abs(), target_signs * logits.diag())
    loss = (torch.cat([logits, -logits], dim=1).logsumexp(dim=1) - target_logits).mean()
    # For two words on different scales, the sign of the cosine should still say whether their valences agree.
    valence_losses = torch.nn.functional.softplus(-logits * valence_products.sign()) * valence_products.abs()
    loss += _VALENCE_LOSS_WEIGHT * valence_losses.mean()
    return loss


def _collect_direction_examples(evidence: TemplateEvidence) -> _DirectionExamples:
    """Collect training pairs from the starter pack's paraphrases and antonyms, and from the model's associations."""
    index_by_word = {word: index for index, word in enumerate(evidence.words)}
    same_half = _find_paraphrase_pairs(index_by_word)
    opposite_halves = _find_antonym_pairs(index_by_word)
    same_scale = set()
    specialized_vectors, *_ = _embed_words(evidence.words)
    associated_anchors = evidence.anchor_indices[
        np.argsort(-evidence.association, axis=1)[:, :_ASSOCIATED_ANCHOR_COUNT]
    ]
    for word_index, anchor_indices in enumerate(associated_anchors.tolist()):
        for anchor_index in anchor_indices:
            if specialized_vectors[word_index] @ specialized_vectors[anchor_index] > _MIN_SAME_HALF_VECTOR_COSINE:
                same_half.add((word_index, anchor_index))
            else:
                same_scale.add((word_index, anchor_index))
    reserved_pairs = _find_reserved_pairs(evidence.words)
    return _DirectionExamples(
        sorted(same_half - opposite_halves - reserved_pairs),
        sorted(opposite_halves - reserved_pairs),
        sorted(same_scale - reserved_pairs),
    )


def _find_paraphrase_pairs(index_by_word: dict[str, int]) -> set[IndexPair]:
    """Return the index pairs of the starter pack's high-scoring adjective paraphrases."""
    table = ParaphraseTable(lexsem.load().pack)
    entries = [
        entry for entry in table.get_entries_with_pos(ADJECTIVE).tolist() if table.lemmas[entry] in index_by_word
    ]
    return {
        (index_by_word[table.lemmas[entry]], index_by_word[paraphrase])
        for entry, scores in zip(entries, table.get_lemma_scores(entries), strict=True)
        for paraphrase, score in scores.items()
        if paraphrase in index_by_word and score >= _MIN_PARAPHRASE_SCORE
    }


def _find_antonym_pairs(index_by_word: dict[str, int]) -> set[IndexPair]:
    """Return the index pairs of the starter pack's adjective antonyms, in both orders."""
    links = AntonymTable(lexsem.load().pack.get_part("antonyms")).list_links()
    return _index_word_pairs([(left, right) for left, right, pos in links if pos == ADJECTIVE], index_by_word)


def _find_reserved_pairs(words: list[str]) -> set[IndexPair]:
    """Return the index pairs of `words` that are in a word similarity test set, which nothing may be fitted to."""
    return _index_word_pairs(labels.load_reserved_pairs(), {word: index for index, word in enumerate(words)})


def _index_word_pairs(word_pairs: Iterable[tuple[str, str]], index_by_word: dict[str, int]) -> set[IndexPair]:
    """Return the index pairs, in both orders, of the `word_pairs` whose two words are in `index_by_word`."""
    pairs = {
        (index_by_word[left], index_by_word[right])
        for left, right in word_pairs
        if left in index_by_word and right in index_by_word
    }
    return pairs | {(right, left) for left, right in pairs}


def _embed_words(words: list[str]) -> list[np.ndarray]:
    """Return the starter pack's specialized, plain and context vectors of `words`, as three matrices of unit rows."""
    vectors = lexsem.load().vectors
    return vectors.compute_directions(vectors.vocabulary.find_rows_batch(words))


def _standardize_columns(matrix: np.ndarray) -> np.ndarray:
    """Return the z-scores of each column."""
    return (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)
