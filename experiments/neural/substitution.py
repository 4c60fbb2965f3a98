"""Lexical substitution with an encoder, and with context2vec."""

import functools
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

import lexsem
from experiments import substitution
from experiments.datasets.substitution import Request, load_requests
from experiments.support.checkpoints import CHECKPOINT_DIRECTORY, map_with_checkpoints, sample_items
from experiments.support.common import find_data_files, print_table
from experiments.training.adjective_list import prepare_english_text
from lexsem.evaluation.substitution import compute_gap, normalize_spelling, score_substitutes
from lexsem.models.bundled import load_bundled_model
from lexsem.neural.encoder import DEFAULT_MODEL_NAME

Ranker = Callable[[list[Request]], list[list[str]]]  # returns each request's substitute lemmas, best first

COINCO_ITEM_COUNT = 2000
OTHER_MODEL_ITEM_COUNT = 500
QUICK_ITEM_COUNT = 48
OTHER_MODEL_NAMES = (
    "distilbert/distilroberta-base",
    "google-bert/bert-base-uncased",
    "distilbert/distilbert-base-uncased",
    "answerdotai/ModernBERT-base",
    "sentence-transformers/all-MiniLM-L6-v2",
)


def make_encoder_ranker(model_name: str, int8: bool = True) -> Ranker:
    """Return a ranker that uses the encoder `model_name`, and loads it only if a checkpoint is missing."""
    load_lexicon = functools.cache(lambda: lexsem.load(encoder=lexsem.Encoder(model_name, int8=int8)))
    weight_checksums = [zlib.crc32(load_bundled_model(name).hidden.tobytes()) for name in ("encoder", "headless")]

    def rank_batch(requests: list[Request]) -> list[list[str]]:
        rankings = []
        for substitutes in load_lexicon().substitutes_batch(requests, None):
            rankings.append([substitute.lemma for substitute in substitutes])
        return rankings

    def rank_requests(requests: list[Request]) -> list[list[str]]:
        return list(map_with_checkpoints("substitutes", (model_name, int8, weight_checksums), requests, rank_batch))

    return rank_requests


def make_plain_ranker(**options: Any) -> Ranker:
    """Return a ranker with no encoder. `options` are passed to `Lexicon.substitutes_batch`."""
    return functools.partial(substitution.list_lemmas, **options)


def evaluate_generation(ranker: Ranker, dataset: str, max_item_count: int | None) -> list[float]:
    """Return P@1, best and oot on a sample of the test split of `dataset`, with candidates that `ranker` generates."""
    cases = sample_items(load_requests(dataset, "test", cased=True), max_item_count)
    items, requests = zip(*cases, strict=True)
    ranking_by_id = dict(zip((item.id for item in items), ranker(requests), strict=True))
    return list(score_substitutes(items, lambda item: ranking_by_id[item.id]).values())


def evaluate_ranking(ranker: Ranker, max_item_count: int | None) -> float:
    """Return the mean GAP, as a percentage, on a sample of SemEval-2007 test with the task's own candidates."""
    cases = sample_items(load_requests("semeval", "test", ranking=True, cased=True), max_item_count)
    items, requests = zip(*cases, strict=True)
    normalized_rankings = [list(map(normalize_spelling, ranking)) for ranking in ranker(requests)]
    rankings = substitution.convert_to_gold_spelling(requests, normalized_rankings)
    gap_scores = [compute_gap(item.votes, ranking) for item, ranking in zip(items, rankings, strict=True)]
    return 100 * float(np.mean(gap_scores))


def print_semeval_table(title: str, rankers: dict[str, Ranker], max_item_count: int | None) -> None:
    """Print each ranker's ranking and generation scores on SemEval-2007 test."""
    rows = (
        [name, evaluate_ranking(ranker, max_item_count), *evaluate_generation(ranker, "semeval", max_item_count)]
        for name, ranker in rankers.items()
    )
    print_table(title, ["", "GAP", "P@1", "best", "oot"], rows)


def report_default_encoder(quick: bool) -> None:
    """Compare the default encoder with the plain ranker on SemEval-2007, CoInCo and SWORDS."""
    rankers = {"no encoder": make_plain_ranker(), DEFAULT_MODEL_NAME: make_encoder_ranker(DEFAULT_MODEL_NAME)}
    print_semeval_table("SemEval-2007 test, as written", rankers, QUICK_ITEM_COUNT if quick else None)
    item_count = QUICK_ITEM_COUNT if quick else COINCO_ITEM_COUNT
    rows = ([name, *evaluate_generation(ranker, "coinco", item_count)] for name, ranker in rankers.items())
    print_table(f"CoInCo test, {item_count:,} items", ["", "P@1", "best", "oot"], rows)
    if not quick:
        print_table("SWORDS dev, F@10 acceptable", ["", "lenient", "strict"], substitution.evaluate_swords(rankers))


def report_other_encoders(quick: bool) -> None:
    """Compare the default encoder with other pretrained models, on a sample of SemEval-2007 test."""
    rankers = {
        "no encoder": make_plain_ranker(),
        DEFAULT_MODEL_NAME: make_encoder_ranker(DEFAULT_MODEL_NAME),
        "the same, not in int8": make_encoder_ranker(DEFAULT_MODEL_NAME, int8=False),
    }
    model_names = OTHER_MODEL_NAMES[-1:] if quick else OTHER_MODEL_NAMES
    rankers |= {model_name: make_encoder_ranker(model_name) for model_name in model_names}
    item_count = QUICK_ITEM_COUNT if quick else OTHER_MODEL_ITEM_COUNT
    rows = ([name, *evaluate_generation(ranker, "semeval", item_count)] for name, ranker in rankers.items())
    print_table(f"SemEval-2007 test, {item_count} items", ["", "P@1", "best", "oot"], rows)


def load_context2vec(quick: bool) -> lexsem.Context2Vec:
    """Load the experiment's context2vec model, training it on first use."""
    path = CHECKPOINT_DIRECTORY / ("context2vec-quick.safetensors" if quick else "context2vec.safetensors")
    if not path.exists():
        CHECKPOINT_DIRECTORY.mkdir(parents=True, exist_ok=True)
        text_files = find_data_files("text/*")[-1:] if quick else prepare_english_text()
        lexsem.train_context2vec(text_files, path, epochs=0.05 if quick else 0.3, progress=True)
    return lexsem.Context2Vec.load(path)


def report_context2vec(quick: bool) -> None:
    """Compare context2vec with AddCos on SemEval-2007, and evaluate sense promotion with it on CoInCo."""
    model = load_context2vec(quick)
    rankers = {"AddCos": make_plain_ranker(method="addcos"), "context2vec": make_plain_ranker(method=model)}
    print_semeval_table("context2vec on SemEval-2007 test", rankers, QUICK_ITEM_COUNT if quick else None)
    cases = sample_items(load_requests("coinco", "test"), QUICK_ITEM_COUNT if quick else COINCO_ITEM_COUNT)
    rows = substitution.evaluate_promotion("context2vec", {"method": model}, cases)
    print_table(f"Sense promotion on CoInCo test, {len(cases):,} items", substitution.PROMOTION_HEADER, rows)
