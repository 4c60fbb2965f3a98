import pytest

from experiments.support import checkpoints
from tests.training.checks import assert_matches_bundled_model

pytest.importorskip("torch", reason="needs the neural extra")
pytest.importorskip("transformers", reason="needs the neural extra")

from experiments.training import train_encoder


@pytest.mark.usefixtures("data")
def test_train_encoder_saves_its_three_models(model_directory, tiny_model, tmp_path, monkeypatch):
    cases_by_mode = {
        is_ranking: train_encoder.load_requests("semeval", "trial", is_ranking)[::60] for is_ranking in (False, True)
    }
    encoders = {"encoder": str(tiny_model()), "headless": str(tiny_model(head=False))}
    monkeypatch.setattr(train_encoder, "load_requests", lambda dataset, split, mode, cased=False: cases_by_mode[mode])
    monkeypatch.setattr(train_encoder, "ENCODER_BY_NETWORK", encoders)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_DIRECTORY", tmp_path / "checkpoints")

    train_encoder.main()

    for name in "encoder", "headless", "coverage":
        assert_matches_bundled_model(model_directory, name)
    assert list((tmp_path / "checkpoints").glob("evidence-*"))
