"""Decides which adjectives share a scale, and which half of it each is on."""

import numpy as np

from lexsem.intensity.profiles import Profiles
from lexsem.intensity.resources import IntensityResources
from lexsem.text.pos import ADJECTIVE

SAME = "same"
OPPOSITE = "opposite"
UNRELATED = "unrelated"
UNKNOWN = "unknown"

SHARED_SCALE_THRESHOLD = 0.24  # an agreement of smaller magnitude means different scales
_OPPOSITE_HALVES_THRESHOLD = -0.4
_SPECIALIZED_COSINE_WEIGHT = 0.35
_PLAIN_COSINE_WEIGHT = 0.3
_VALENCE_WEIGHT = 0.1
_ANTONYM_WEIGHT = 0.5  # not decisive, because a link may be for a rare sense of either word: good, pretty


def compute_agreement(resources: IntensityResources, profiles: Profiles) -> np.ndarray:
    """Return a score for each pair: well above 0 on the same half of a scale, and well below 0 on opposite halves.

    It is near 0 for words on different scales, and exactly 0 if either word is unknown.
    """
    adjectives = profiles.adjectives
    specialized_cosines, plain_cosines = (vectors @ vectors.T for vectors in resources.embed_words(adjectives))
    antonym_sets = [resources.antonyms.get_antonyms(adjective, ADJECTIVE) for adjective in adjectives]
    antonym_rows = [[adjective in antonyms for adjective in adjectives] for antonyms in antonym_sets]
    is_antonym = np.array(antonym_rows, bool).reshape(specialized_cosines.shape)
    polarity = (
        profiles.directions @ profiles.directions.T
        + _SPECIALIZED_COSINE_WEIGHT * specialized_cosines
        + _VALENCE_WEIGHT * np.outer(profiles.valence, profiles.valence)
    )
    polarity -= _ANTONYM_WEIGHT * (is_antonym | is_antonym.T)
    # Plain vectors are close for synonyms and antonyms, so their cosine raises the magnitude and keeps the sign.
    agreement = polarity + _PLAIN_COSINE_WEIGHT * np.sign(polarity) * plain_cosines.clip(0)
    return agreement * np.outer(profiles.is_known, profiles.is_known)


def classify_relation(profiles: Profiles, agreement: float) -> str:
    """Classify an adjective pair as `SAME` polarity, `OPPOSITE`, `UNRELATED` or `UNKNOWN`."""
    if not profiles.is_known.all():
        return UNKNOWN
    if agreement >= SHARED_SCALE_THRESHOLD:
        return SAME
    return OPPOSITE if agreement <= -SHARED_SCALE_THRESHOLD else UNRELATED


def find_lower_half(profiles: Profiles, agreement: np.ndarray) -> np.ndarray:
    """Return a mask of the words on the half with the lower valence. It is all false unless two halves are opposed.

    The halves are split by the sign of the leading eigenvector of `agreement`.
    """
    is_positive = np.linalg.eigh(agreement).eigenvectors[:, -1] > 0
    is_on_scale = ~find_outliers(profiles, agreement) & profiles.is_known
    first_half = is_positive & is_on_scale
    second_half = ~is_positive & is_on_scale
    has_two_halves = first_half.any() and second_half.any()
    if not (has_two_halves and agreement[np.ix_(first_half, second_half)].mean() < _OPPOSITE_HALVES_THRESHOLD):
        return np.zeros(len(agreement), bool)
    return first_half if profiles.valence[first_half].mean() < profiles.valence[second_half].mean() else second_half


def find_outliers(profiles: Profiles, agreement: np.ndarray) -> np.ndarray:
    """Return a mask of the known words outside the largest connected component of words that share a scale.

    If no two words share a scale, all the known words are outliers, unless there is only one.
    """
    is_connected = (np.abs(agreement) >= SHARED_SCALE_THRESHOLD).astype(np.float32)
    for _ in range(len(is_connected).bit_length()):  # the transitive closure, by repeated squaring
        is_connected = (is_connected @ is_connected).clip(max=1)
    in_component = is_connected[is_connected.sum(axis=1).argmax()] > 0 if len(is_connected) else profiles.is_known
    return profiles.is_known & (profiles.is_known.sum() > 1) & ~(in_component & (in_component.sum() > 1))
