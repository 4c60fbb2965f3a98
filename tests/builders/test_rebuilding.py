"""A rebuild keeps the pack's settings, and an interrupted build that stores no sentences leaves no text."""

import subprocess
import sys

import pytest

import lexsem
from lexsem.builders.bitext import align
from lexsem.builders.bitext import build as build_module
from lexsem.pack.writer import write_pack
from tests.helpers import DEMO, format_ppdb_row

DEMO_WORDS = b"imprisoned", b"insecte"
KILLED_EXIT_CODE = 9
KILLED_BUILD_SCRIPT = """
import os, sys, lexsem, {module}
{module}.{function} = lambda *arguments: {condition} and os._exit({exit_code})
lexsem.build(sys.argv[1], sys.argv[2], sentences=False)
"""


def run_killed_build(pack, qualified_name, condition="True"):
    """Build `pack` without sentences, in a process that exits with no cleanup at a call of `qualified_name`.

    That function is replaced, and exits if the expression `condition`, which may use its `arguments`, is true.
    """
    module, function = qualified_name.rsplit(".", 1)
    script = KILLED_BUILD_SCRIPT.format(
        module=module, function=function, condition=condition, exit_code=KILLED_EXIT_CODE
    )
    assert subprocess.run([sys.executable, "-c", script, DEMO, pack]).returncode == KILLED_EXIT_CODE


def find_files_with_text(pack):
    files = (path for path in pack.rglob("*") if path.is_file())
    return [path for path in files if any(word in path.read_bytes() for word in DEMO_WORDS)]


def test_a_rebuild_keeps_the_language_and_the_added_vectors(cli, write, tmp_path):
    pack = tmp_path / "pack"
    lexsem.build(DEMO, pack, lang="fr")
    lexsem.Vectors(["mien"], [[1, 2]]).save(pack)
    for command in ("build", DEMO), ("import-ppdb", write("rules", format_ppdb_row("JJ", "grand", "gros"))):
        _, _, stderr = cli(*command, "-o", pack)
        assert "kept the pack's language, fr" in stderr
        _, _, stderr = cli(*command, "--lang", "en", "-o", pack)
        assert "would delete its vectors" in stderr
        assert lexsem.load(pack).info()["language"] == "fr"
        assert lexsem.load(pack).vectors.words == ["mien"]


def test_the_language_may_change_if_no_part_was_added(tmp_path):
    lexsem.build(DEMO, tmp_path / "pack", lang="fr")
    lexsem.build(DEMO, tmp_path / "pack", lang="en")
    assert lexsem.load(tmp_path / "pack").info()["language"] == "en"


def test_a_rebuild_keeps_the_privacy_settings_until_they_are_changed(cli, tmp_path):
    pack = tmp_path / "pack"
    _, _, stderr = cli("build", DEMO, "-o", pack)
    assert "stored 100 sentences" in stderr
    for options in ["--no-sentences", "--no-cache"], []:
        _, _, stderr = cli("build", DEMO, "-o", pack, *options)
        assert "stored no sentences" in stderr
        assert not list(pack.glob("sentences-*"))
        assert not (pack / ".lexsem-cache").exists()
    status, _, _ = cli("build", DEMO, "-o", pack, "--sentences")
    assert status == 0
    assert not lexsem.load(pack).info()["parts"]["sentences"]["borrowed"]


def test_the_privacy_setting_is_kept_across_an_import(imported, tmp_path):
    lexsem.build(DEMO, tmp_path / "pack", sentences=False)
    imported(format_ppdb_row("JJ", "big", "large"))
    assert lexsem.build(DEMO, tmp_path / "pack").sentences == 0


@pytest.mark.parametrize("stage", ["count_phrases", "sum_shard_counts", "write_translations"])
def test_an_interrupted_private_build_leaves_no_text_and_keeps_its_links(tmp_path, monkeypatch, stage):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    pack = tmp_path / "pack"
    with monkeypatch.context() as patch:
        patch.setattr(build_module, stage, raise_interrupt)
        for store_sentences in True, False:
            with pytest.raises(KeyboardInterrupt):
                lexsem.build(DEMO, pack, sentences=store_sentences)
            assert bool(find_files_with_text(pack)) == store_sentences
    monkeypatch.setattr(align, "align_corpora", raise_interrupt)
    assert lexsem.build(DEMO, pack, sentences=False).rules


@pytest.mark.parametrize("is_first_build", [True, False])
def test_the_next_command_removes_the_text_that_a_killed_build_left(cli, imported, tmp_path, is_first_build):
    pack = tmp_path / "pack"
    if not is_first_build:
        imported(format_ppdb_row("JJ", "big", "large"))
    run_killed_build(pack, "lexsem.builders.bitext.build.sum_shard_counts")
    assert find_files_with_text(pack)
    status, _, _ = cli("paraphrases", "big", "--pack", pack)
    assert status == (1 if is_first_build else 0)
    assert not find_files_with_text(pack)


def test_the_next_command_removes_sentences_that_a_killed_rebuild_had_dropped(tmp_path):
    pack = tmp_path / "pack"
    lexsem.build(DEMO, pack)
    is_after_commit = "(arguments[0] / '.lexsem-work').exists()"
    run_killed_build(pack, "lexsem.pack.writer._remove_leftovers", is_after_commit)
    assert list(pack.glob("sentences-*"))
    assert lexsem.load(pack).info(verify=True)
    assert not list(pack.glob("sentences-*"))


def test_a_reader_does_not_remove_the_files_of_a_running_writer(imported, tmp_path):
    imported(format_ppdb_row("JJ", "big", "large"))
    with write_pack(tmp_path / "pack", None, add=True) as writer:
        lexsem.load(tmp_path / "pack")
        assert writer.work_directory.is_dir()
