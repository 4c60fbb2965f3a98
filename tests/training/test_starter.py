import pytest

import lexsem
from experiments.training import manifest, starter
from tests.helpers import DEMO


@pytest.mark.usefixtures("model_directory")
def test_the_script_builds_a_pack_and_records_its_parts(tmp_path, monkeypatch, demo_pairs):
    text_path = tmp_path / "text.txt"
    text_path.write_text("".join(f"{english}\n" for english, _ in demo_pairs), encoding="utf-8")
    monkeypatch.setattr(starter, "find_data_files", {"bitext/*": [DEMO], "text/*": [text_path]}.get)
    monkeypatch.setattr(starter.labels, "load_reserved_pairs", set)
    monkeypatch.setattr(starter.wordnet, "load_antonyms", lambda kind: {("big", "small", "a")})
    monkeypatch.setattr(starter, "RESOURCE_DIRECTORY", tmp_path)
    monkeypatch.setattr(manifest, "RESOURCE_DIRECTORY", tmp_path)
    old_hash = manifest.load_records()["starter/paraphrases"]["sha256"]

    starter.main()

    assert lexsem.load(tmp_path / "starter").paraphrases("imprisoned")[0].text == "jail"
    assert manifest.load_records()["starter/paraphrases"]["sha256"] != old_hash
