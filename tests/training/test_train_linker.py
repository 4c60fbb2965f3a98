import pytest

from experiments.datasets import alignment
from experiments.training import train_linker
from tests.training import checks


@pytest.fixture
def tiny_gold_set(demo_pairs, tmp_path, monkeypatch):
    """A data directory whose only gold set is the demo bitext, with each word linked to the one at its index."""
    gold_lines = []
    for english, german in demo_pairs:
        link_count = min(len(english.split()), len(german.split()))
        links = " ".join(f"{index}-{index}" for index in range(link_count))
        gold_lines.append(f"{english}\t{german}\t{links}\n")
    contents = {
        "alignment/demo.tsv": "".join(gold_lines),
        "bitext/demo.en-de.tsv": "".join(f"{english}\t{german}\n" for english, german in demo_pairs),
    }
    for name, content in contents.items():
        path = tmp_path / "data" / name
        path.parent.mkdir(parents=True)
        path.write_text(content, encoding="utf-8")
    alignment_sets = {"Demo": alignment.AlignmentSet("demo*", {"demo*": 20})}
    monkeypatch.setenv("LEXSEM_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(alignment, "CACHE_DIRECTORY", tmp_path / "cache")
    monkeypatch.setattr(alignment, "ALIGNMENT_SETS", alignment_sets)
    monkeypatch.setattr(train_linker, "ALIGNMENT_SETS", alignment_sets)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:Got `batch_size`")
@pytest.mark.usefixtures("tiny_gold_set")
def test_train_linker_saves_a_model_like_the_bundled_one(model_directory, tmp_path, capsys):
    train_linker.main()
    checks.assert_matches_bundled_model(model_directory, "linker")
    assert "| threshold | Demo |" in capsys.readouterr().out
    assert len((tmp_path / "cache" / "Demo.txt").read_text(encoding="utf-8").splitlines()) == 100 + 20
