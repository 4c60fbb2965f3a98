"""Fit the networks that rank substitutes with an encoder to SemEval-2007 trial and CoInCo dev.

`encoder` and `coverage` are for masked language models, and are fitted with the default one. `headless` is for models
with no masked language model head.
"""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

import lexsem
from experiments.datasets.substitution import load_requests
from experiments.labels import pairs as labels
from experiments.support.checkpoints import map_with_checkpoints, sample_items
from experiments.training.fitting import fit_network
from experiments.training.saving import save_bundled_model
from experiments.training.train_ranker import Examples, fit_ranker, label_candidates
from lexsem.models.network import Network
from lexsem.neural.encoder import DEFAULT_MODEL_NAME
from lexsem.neural.substitution import Reranker
from lexsem.substitution.targets import parse_requests

ENCODER_BY_NETWORK = {"encoder": DEFAULT_MODEL_NAME, "headless": "sentence-transformers/all-MiniLM-L6-v2"}
COINCO_GENERATION_ITEM_COUNT = 2400  # lexsem generates the candidates
COINCO_RANKING_ITEM_COUNT = 300  # the task supplies the candidates
BATCH_SIZE = 16
RANKER_HIDDEN_UNITS = 64


def load_training_cases() -> list[tuple]:
    """Return an (item, request, weight) for each training item, first for generation and then for ranking."""
    cases = []
    for is_ranking, coinco_item_count in (False, COINCO_GENERATION_ITEM_COUNT), (True, COINCO_RANKING_ITEM_COUNT):
        semeval_cases = load_requests("semeval", "trial", is_ranking, cased=True)
        coinco_cases = sample_items(load_requests("coinco", "dev", is_ranking), coinco_item_count)
        cases += [(item, request, labels.SEMEVAL_WEIGHT) for item, request in semeval_cases]
        cases += [(item, request, 1) for item, request in coinco_cases]
    return cases


def compute_examples(model_name: str, cases: list[tuple]) -> Examples:
    """Return the features and gold vote share of each candidate of `cases`, with a checkpoint for each batch."""
    reranker = Reranker(lexsem.Encoder(model_name), lexsem.load().components.substituter)

    def process_batch(batch_cases: list[tuple]) -> list[Examples]:
        shortlists, features = reranker.compute_features(parse_requests([request for _, request, _ in batch_cases]))
        return [label_candidates(batch_cases, shortlists.candidates, features)]

    batches: list[Examples] = list(map_with_checkpoints("evidence", model_name, cases, process_batch, BATCH_SIZE))
    item_indices = np.concatenate([batch.case_index + BATCH_SIZE * index for index, batch in enumerate(batches)])
    vote_shares = np.concatenate([batch.vote_share for batch in batches])
    columns = {}
    for name in batches[0].columns:
        columns[name] = np.concatenate([batch.columns[name] for batch in batches])
    return Examples(item_indices, vote_shares, columns)


def fit_coverage(examples: Examples, item_weights: np.ndarray) -> Network:
    """Fit a network that predicts each candidate's vote share independently of the others.

    The sum over a request's candidates then estimates the fraction of the gold answer that they cover.
    """
    weights = torch.tensor(item_weights[examples.case_index], dtype=torch.float32)
    vote_shares = torch.tensor(examples.vote_share) / weights

    def compute_loss(logits: torch.Tensor) -> torch.Tensor:
        total_loss = binary_cross_entropy_with_logits(logits[:, 0], vote_shares, weights, reduction="sum")
        return total_loss / (vote_shares @ weights)

    network, _ = fit_network(examples.columns, compute_loss, outputs=1, hidden=16, decay=6e-3, steps=300)
    return network


def main() -> None:
    cases = load_training_cases()
    examples_by_network = {name: compute_examples(model, cases) for name, model in ENCODER_BY_NETWORK.items()}
    for name, examples in examples_by_network.items():
        save_bundled_model(name, fit_ranker(examples, hidden=RANKER_HIDDEN_UNITS))
    item_weights = np.array([weight for _, _, weight in cases])
    save_bundled_model("coverage", fit_coverage(examples_by_network["encoder"], item_weights))


if __name__ == "__main__":
    main()
