import pytest

import lexsem
from lexsem.builders.example_ranker import Rating, hash_sentence
from tests.training.checks import assert_matches_bundled_model

pytest.importorskip("torch", reason="needs the neural extra")

from experiments.training import train_examples


@pytest.mark.usefixtures("data")
def test_train_examples_saves_both_models(model_directory, demo_pack, monkeypatch, capsys):
    demo = lexsem.load(demo_pack)
    ratings = [
        Rating(pair.word, pair.pos, pair.paraphrase, hash_sentence(example.sentence), example.span[0], float(rank == 0))
        for pair in demo.all_examples(2, pos="n")
        for rank, example in enumerate(pair.examples)
    ]
    cases = train_examples.load_requests("semeval", "trial")[::20]
    monkeypatch.setattr(train_examples, "load_requests", lambda dataset, split: cases)
    monkeypatch.setattr(train_examples, "load_example_labels", lambda name: ratings)
    monkeypatch.setattr(train_examples, "load_full_pack", lambda: demo)
    monkeypatch.setattr(train_examples, "FOLD_COUNT", 2)

    train_examples.main()

    assert_matches_bundled_model(model_directory, "fits")
    assert_matches_bundled_model(model_directory, "examples")
    assert "| cross-validated by word |" in capsys.readouterr().out
