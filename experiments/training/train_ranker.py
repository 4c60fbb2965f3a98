"""Fit the model "ranker", which ranks substitutes in context, to SemEval-2007 trial and CoInCo dev.

Each item is used twice: with the starter pack's paraphrases as candidates, and with the task's gold candidates.
"""

from typing import NamedTuple

import numpy as np
import torch

import lexsem
from experiments.datasets.substitution import Request, load_requests
from experiments.labels import pairs as labels
from experiments.training.fitting import fit_network
from experiments.training.saving import save_bundled_model
from lexsem.evaluation.substitution import Item, normalize_spelling
from lexsem.models.network import FeatureColumns, Network
from lexsem.substitution.candidates import Candidates
from lexsem.substitution.ranker import compute_features
from lexsem.substitution.targets import parse_requests

# The data set, its split, and the weight of each of its items in the loss.
TRAINING_SETS = [("semeval", "trial", labels.SEMEVAL_WEIGHT), ("coinco", "dev", 1)]

type WeightedCase = tuple[Item, Request, float]


class Examples(NamedTuple):
    """Training examples, with a row for each candidate."""

    case_index: np.ndarray  # the index of the candidate's case, in ascending order
    vote_share: np.ndarray  # the candidate's share of the annotators' votes, times the weight of its case
    columns: FeatureColumns

    def select_rows(self, keep_mask: np.ndarray) -> Examples:
        """Return the rows for which `keep_mask` is true."""
        columns = {name: column[keep_mask] for name, column in self.columns.items()}
        return Examples(self.case_index[keep_mask], self.vote_share[keep_mask], columns)


def load_cases() -> list[WeightedCase]:
    """Return each training item with its request and weight, both without and with the gold candidates."""
    cases = []
    for dataset, split, weight in TRAINING_SETS:
        for has_gold_candidates in False, True:
            cases += [(item, request, weight) for item, request in load_requests(dataset, split, has_gold_candidates)]
    return cases


def build_examples(lexicon: lexsem.Lexicon) -> Examples:
    """Compute the ranker's features and the vote share of every candidate in the training sets."""
    cases = load_cases()
    requests = parse_requests([request for _, request, _ in cases])
    features = lexicon.components.substituter.build_context_features(requests)
    return label_candidates(cases, features.candidates, compute_features(features))


def label_candidates(cases: list[WeightedCase], candidates: Candidates, columns: FeatureColumns) -> Examples:
    """Give each candidate its weighted vote share, and omit the pairs that are reserved for evaluation."""
    items, _, weights = zip(*cases, strict=True)
    lemmas = list(map(normalize_spelling, candidates.lemmas))
    rows = zip(candidates.request_index.tolist(), candidates.lemma_id.tolist(), strict=True)
    pairs = [(items[case_index], lemmas[lemma_id]) for case_index, lemma_id in rows]
    vote_shares = np.array([item.votes[lemma] / item.votes.total() for item, lemma in pairs])
    weighted_shares = vote_shares * np.array(weights)[candidates.request_index]
    keep_mask = np.array([not labels.is_reserved(item.lemma, lemma) for item, lemma in pairs])
    return Examples(candidates.request_index, weighted_shares.astype(np.float32), columns).select_rows(keep_mask)


def fit_ranker(examples: Examples, hidden: int = 32, decay: float = 6e-3, steps: int = 300) -> Network:
    """Minimise the cross-entropy between the vote shares and a softmax over each case's candidates.

    Cases in which no candidate has a vote are omitted. The other parameters are those of `fit_network`.
    """
    total_shares = np.bincount(examples.case_index, examples.vote_share)
    examples = examples.select_rows(total_shares[examples.case_index] > 0)
    case_index = torch.tensor(examples.case_index)
    shares = torch.tensor(examples.vote_share)

    def compute_loss(outputs: torch.Tensor) -> torch.Tensor:
        logits = outputs[:, 0]
        normalizers = torch.zeros(case_index[-1] + 1).index_add(0, case_index, logits.exp())
        log_probabilities = logits - normalizers[case_index].log()
        return -shares @ log_probabilities / shares.sum()

    network, _ = fit_network(examples.columns, compute_loss, outputs=1, hidden=hidden, decay=decay, steps=steps)
    return network


def main() -> None:
    examples = build_examples(lexsem.load())
    save_bundled_model("ranker", fit_ranker(examples))


if __name__ == "__main__":
    main()
