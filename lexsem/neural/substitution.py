"""Reranks substitutes with an encoder. `experiments/training/train_encoder.py` fits the weights."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from lexsem.models.bundled import load_bundled_model
from lexsem.models.network import FeatureColumns, compute_sigmoid
from lexsem.neural.attention import Activations
from lexsem.neural.encoder import Encoder, Window
from lexsem.neural.masked_predictions import TokenLemmatizer, TokenPredictions, detect_coordinate_terms, predict_tokens
from lexsem.neural.slots import TargetSlot
from lexsem.substitution import ranker
from lexsem.substitution.candidates import collect_candidates
from lexsem.substitution.context_features import ContextFeatures
from lexsem.substitution.ranker import compute_group_softmax
from lexsem.substitution.substituter import Substituter
from lexsem.substitution.targets import Request

_MAX_PACK_CANDIDATES = 28
_MAX_ECHOED_CANDIDATES = 10
_MAX_UNMASKED_CANDIDATES = 5
_RELATIVE_DEPTHS = 1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, 1
_MIN_BASE_PROBABILITY = 1e-9
_MULTI_TOKEN_PENALTY = 4  # subtracted from the log probability of a word's first token if it has more
_MIN_LOG_PROBABILITY = -14  # among a request's candidates
_MIN_VOCABULARY_LOG_PROBABILITY = -28
_ENCODER_SCORE_WEIGHTS = {"cosine at depth 0.67, centred": 8, "head: echoed, inflected": 0.4}
_NEIGHBOUR_INVERSE_TEMPERATURE = 6


class EncodedRequest(NamedTuple):
    """The encoder's output for one request's original sentence."""

    window: Window
    activations: Activations
    predictions: TokenPredictions | None


class Reranker:
    """Scores the best candidates of `substituter`, and the encoder's own predictions, with encoder features."""

    def __init__(self, encoder: Encoder, substituter: Substituter) -> None:
        self.encoder = encoder
        self.substituter = substituter
        self.lookup = substituter.lookup
        self._lemmatizer = TokenLemmatizer(encoder, self.lookup)
        self._layer_indices = list(map(encoder.get_layer_index, _RELATIVE_DEPTHS))

    def __call__(self, requests: list[Request]) -> tuple[ContextFeatures, np.ndarray]:
        """Return the candidates of `requests`, and each candidate's predicted share of its request's votes."""
        shortlists, features = self.compute_features(requests)
        request_indices = shortlists.candidates.request_index
        if self.encoder.head is None:
            return shortlists, compute_group_softmax(load_bundled_model("headless")(features)[0], request_indices)
        # The model predicts words even for a target with no substitute, so the shares must not always sum to 1.
        independent_shares = compute_sigmoid(load_bundled_model("coverage")(features)[0])
        coverage = np.bincount(request_indices, independent_shares).clip(max=1)
        probabilities = compute_group_softmax(load_bundled_model("encoder")(features)[0], request_indices)
        return shortlists, probabilities * coverage[request_indices]

    @torch.inference_mode()
    def compute_features(self, requests: list[Request]) -> tuple[ContextFeatures, FeatureColumns]:
        """Return the candidates of `requests`, and their features from both the base ranker and the encoder."""
        windows = list(map(self.encoder.make_window, requests))
        activations = list(self.encoder.encode_segments(window.to_segment() for window in windows))
        predictions = predict_tokens(self.encoder, windows, activations)
        encoded_requests = list(map(EncodedRequest, windows, activations, predictions, strict=True))

        shortlists = self._build_shortlists(requests, encoded_requests)
        candidates = shortlists.candidates
        features = ranker.compute_features(shortlists)
        base_logits = load_bundled_model("ranker")(features)[0]
        base_probabilities = compute_group_softmax(base_logits, candidates.request_index).clip(_MIN_BASE_PROBABILITY)

        features_by_request = list(self._compute_encoder_features(requests, encoded_requests, shortlists))
        for request_index, request_features in enumerate(features_by_request):
            _, rows = candidates.get_candidates(request_index)
            directions = shortlists.candidate_vectors.centred[0][candidates.lemma_id[rows]]
            request_features |= _compute_neighbour_features(request_features, base_probabilities[rows], directions)
        for name in features_by_request[0]:
            features[name] = np.concatenate([request_features[name] for request_features in features_by_request])
        features["ranker log probability"] = np.log(base_probabilities)
        return shortlists, features

    def _build_shortlists(self, requests: list[Request], encoded_requests: list[EncodedRequest]) -> ContextFeatures:
        """Return each request's candidates: the caller's, or else the base ranker's best and the model's own."""
        base_features = self.substituter.build_context_features(requests)
        base_scores = ranker.predict_vote_shares(base_features)
        is_user_supplied = base_features.candidates.is_user_supplied
        shortlisted_requests = list(requests)
        for request_index in np.flatnonzero(~is_user_supplied).tolist():
            request = requests[request_index]
            pack_lemmas, rows = base_features.candidates.get_candidates(request_index)
            best_indices = np.argsort(-base_scores[rows], kind="stable")[:_MAX_PACK_CANDIDATES]
            lemmas = [pack_lemmas[index] for index in best_indices]
            if predictions := encoded_requests[request_index].predictions:
                lemmas += self._select_predicted_lemmas(request.text, predictions, base_features, request_index)
            shortlisted_requests[request_index] = request._replace(candidates=tuple(dict.fromkeys(lemmas)))
        candidates = collect_candidates(self.lookup, shortlisted_requests, base_features.contexts.targets)
        candidates = candidates._replace(is_user_supplied=is_user_supplied)
        return ContextFeatures(base_features.vectors, base_features.contexts, candidates)

    def _select_predicted_lemmas(
        self, target_text: str, predictions: TokenPredictions, base_features: ContextFeatures, request_index: int
    ) -> list[str]:
        """Return the model's likeliest lemmas for one request, except the target, its antonyms and coordinate terms."""
        target = base_features.contexts.targets[request_index]
        # For a name the model would predict other names, and for "didn't" it would drop the negation.
        if target.tag in ("NNP", "NNPS") or "'" in target_text or "’" in target_text:
            return []
        excluded = {target.lemma, target_text.lower(), *self.lookup.table.get_antonyms(target.lemma, target.pos)}
        selected_lemmas: list[str] = []
        for token_scores, max_count in (
            (predictions.echoed, _MAX_ECHOED_CANDIDATES),
            (predictions.unmasked, _MAX_UNMASKED_CANDIDATES),
        ):
            lemmas = self._lemmatizer.find_top_lemmas(token_scores, target.pos, max_count, excluded)
            is_coordinate = detect_coordinate_terms(base_features.vectors, target.lemma, lemmas)
            selected_lemmas += itertools.compress(lemmas, ~is_coordinate)
        return selected_lemmas

    def _compute_encoder_features(
        self, requests: list[Request], encoded_requests: list[EncodedRequest], shortlists: ContextFeatures
    ) -> Iterator[FeatureColumns]:
        """Yield the features of each request's candidates, which are inflected and encoded at the target's position."""
        tokenize_word = self.encoder.tokenize_word
        targets = shortlists.contexts.targets
        slots = []
        inflected_ids_by_request = []
        for request_index, (request, encoded) in enumerate(zip(requests, encoded_requests, strict=True)):
            lemmas, _ = shortlists.candidates.get_candidates(request_index)
            realizer = self.substituter.create_realizer(request, targets[request_index])
            inflected_ids = [tokenize_word(realizer.realize_text(lemma)) for lemma in lemmas]
            inflected_ids_by_request.append(inflected_ids)
            slots.append(TargetSlot(encoded.window, encoded.activations, [tokenize_word(request.text), *inflected_ids]))

        for request_index, slot_activations in enumerate(self.encoder.encode_segments(slot.segment for slot in slots)):
            lemmas, _ = shortlists.candidates.get_candidates(request_index)
            target_lemma = targets[request_index].lemma
            inflected_ids = inflected_ids_by_request[request_index]
            lemma_ids = list(map(tokenize_word, lemmas))
            features = self._compute_slot_features(slots[request_index], slot_activations)
            features["subword count"] = np.array(list(map(len, inflected_ids)))
            features["shared prefix"] = np.array([_compute_prefix_overlap(lemma, target_lemma) for lemma in lemmas])
            yield features | _compute_prediction_features(encoded_requests[request_index], inflected_ids, lemma_ids)

    def _compute_slot_features(self, slot: TargetSlot, activations: Activations) -> FeatureColumns:
        """Compare each candidate in `slot` with the target, which is the slot's first word.

        The features are the cosine of their states at each depth, and the difference between the logits that the
        head gives each word's own tokens. Each feature also has a copy that is centred over the candidates.
        """
        states = slot.pool_by_word(torch.stack([activations.states[layer] for layer in self._layer_indices]))
        states = self.encoder.standardize_states(states, self._layer_indices)
        cosines = torch.cosine_similarity(states[:, 1:], states[:, :1], -1)
        tensors = {f"cosine at depth {depth:.2f}": row for depth, row in zip(_RELATIVE_DEPTHS, cosines, strict=True)}
        head = self.encoder.head
        if head is not None:
            products = head.transform_states(activations.states[-1]) * head.decoder.weight[slot.segment.token_ids]
            logits = slot.pool_by_word(products).sum(1)
            tensors["head: logit gain"] = logits[1:] - logits[0]
        features = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        return features | {f"{name}, centred": _subtract_mean(column) for name, column in features.items()}


def _subtract_mean(values: np.ndarray) -> np.ndarray:
    """Centre `values`, which may be empty."""
    return values - values.sum() / max(len(values), 1)


def _compute_prefix_overlap(word: str, target: str) -> float:
    """Return the length of the common prefix of `word` and `target`, as a fraction of the length of `target`."""
    letter_matches = map(str.__eq__, word, target, strict=False)
    return len(list(itertools.takewhile(bool, letter_matches))) / len(target)


def _compute_prediction_features(
    encoded: EncodedRequest, inflected_ids: Sequence[list[int]], lemma_ids: Sequence[list[int]]
) -> FeatureColumns:
    """Return the log probabilities that the head gives each candidate, both inflected and as a lemma."""
    if encoded.predictions is None:
        return {}
    features = {}
    target_id = encoded.window.token_ids[encoded.window.start]
    for prediction_name, token_scores in encoded.predictions._asdict().items():
        for form_name, words in ("inflected", inflected_ids), ("as a lemma", lemma_ids):
            scores = _score_first_tokens(token_scores, words, target_id)
            name = f"head: {prediction_name}, {form_name}"
            features[name] = (scores - np.logaddexp.reduce(scores)).clip(_MIN_LOG_PROBABILITY)
            features[f"{name}, among all words"] = scores.clip(_MIN_VOCABULARY_LOG_PROBABILITY)
        features[f"head: {prediction_name}, the target"] = np.full(len(inflected_ids), token_scores[target_id])
    return features


def _score_first_tokens(token_scores: np.ndarray, words: Sequence[list[int]], target_id: int) -> np.ndarray:
    """Return the log probability of each word's first token, with a penalty for a word of several tokens.

    A word that starts with `target_id` would take the target's own probability, so it gets the lowest score instead.
    """
    scores = np.array([token_scores[token_ids[0]] for token_ids in words], np.float32)
    scores[[len(token_ids) > 1 for token_ids in words]] -= _MULTI_TOKEN_PENALTY
    scores[[token_ids[0] == target_id for token_ids in words]] = scores.min(initial=0)
    return scores


def _compute_neighbour_features(
    features: FeatureColumns, base_probabilities: np.ndarray, directions: np.ndarray
) -> FeatureColumns:
    """Return features that pool the encoder's scores over similar candidates of one request (soft sense promotion).

    The encoder's score for a single word is noisy. `directions` has the unit word vector of each candidate.
    """
    candidate_count = len(base_probabilities)
    encoder_scores = np.zeros(candidate_count)
    for name, weight in _ENCODER_SCORE_WEIGHTS.items():
        if name in features:
            encoder_scores += weight * features[name]
    probabilities = compute_group_softmax(np.log(base_probabilities) + encoder_scores, np.zeros(candidate_count, int))
    off_diagonal = 1 - np.eye(candidate_count)
    similarities = directions @ directions.T * off_diagonal
    neighbour_weights = np.exp(_NEIGHBOUR_INVERSE_TEMPERATURE * similarities) * base_probabilities * off_diagonal
    neighbour_scores = neighbour_weights @ _subtract_mean(encoder_scores) / neighbour_weights.sum(1).clip(1e-12)
    return {
        "cosine with the encoder's sense": similarities @ probabilities,
        "cosine with the encoder's sense shift": similarities @ (probabilities - base_probabilities),
        "votes for similar candidates": neighbour_scores,
    }
