"""Sense promotion (Cocos, Apidianaki & Callison-Burch 2017): ranks first the sense that fits the sentence."""

from collections.abc import Mapping, Sequence

import numpy as np


def compute_fit_scores(add_cos: np.ndarray, paraphrase_scores: np.ndarray) -> np.ndarray:
    """Compute fit = (AddCos + 1) / 2 × paraphrase score, by which BestFit orders the target's paraphrases.

    Cocos (2019) multiplies by AddCos itself. It is rescaled to [0, 1] here, since a negative value would favour low
    paraphrase scores.
    """
    return (add_cos + 1) / 2 * paraphrase_scores


def find_best_fit_sense(sense_by_lemma: Mapping[str, str], lemmas: Sequence[str], fit_scores: np.ndarray) -> str | None:
    """Apply BestFit (Cocos 2019): return the sense of argmax fit(lemma), over the `lemmas` that have a sense.

    The thesis takes the majority sense of the five best lemmas; this takes the sense of the best one.
    """
    for index in np.argsort(-fit_scores, kind="stable").tolist():
        if lemmas[index] in sense_by_lemma:
            return sense_by_lemma[lemmas[index]]
    return None


def promote_sense(scores: np.ndarray, is_in_sense: np.ndarray) -> np.ndarray:
    """Apply sense promotion (Cocos 2019): add max(scores) − min(scores) + 1 to each score in the sense.

    The sense's candidates then outrank all others, and the order within both groups is unchanged.
    """
    if not len(scores):
        return scores
    return scores + is_in_sense * (np.ptp(scores) + 1)  # the mask multiplies the bonus by 0 or 1
