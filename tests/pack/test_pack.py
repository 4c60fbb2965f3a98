"""Writing, replacing and opening packs."""

import json
import pickle
import shutil

import numpy as np
import pytest

import lexsem
from lexsem import PackError
from lexsem.pack import Pack
from lexsem.pack.writer import write_pack
from tests.helpers import format_ppdb_row, get_texts
from tests.subprocesses import run_python

OLD_ROW = format_ppdb_row("JJ", "big", "large")
NEW_ROW = format_ppdb_row("JJ", "big", "huge")


def read_tree(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_a_rebuild_replaces_the_pack_and_does_not_affect_open_readers(imported, tmp_path):
    old_lexicon = imported(OLD_ROW)
    (tmp_path / "pack" / "notes.txt").write_text("user notes")
    new_lexicon = imported(NEW_ROW)
    assert get_texts(old_lexicon.paraphrases("big")) == ["large"]
    assert get_texts(new_lexicon.paraphrases("big")) == ["huge"]
    assert (tmp_path / "pack" / "notes.txt").read_text() == "user notes"
    assert len(list((tmp_path / "pack").glob("paraphrases-*"))) == 1


def test_a_failed_build_changes_nothing(imported, tmp_path):
    with pytest.raises(lexsem.InputError):
        imported(NEW_ROW, "broken\n")
    assert not (tmp_path / "pack").exists()
    imported(OLD_ROW)
    expected_files = read_tree(tmp_path / "pack")
    with pytest.raises(lexsem.InputError):
        imported(NEW_ROW, "broken\n")
    assert read_tree(tmp_path / "pack") == expected_files


# Exits abruptly after a given number of renames, and at the latest before it replaces the manifest.
KILLED_IMPORT_PROGRAM = """
import os, pathlib, sys, lexsem
original_replace = pathlib.Path.replace
remaining_renames = int(sys.argv[3])
def replace_or_exit(self, target):
    global remaining_renames
    remaining_renames -= 1
    if remaining_renames < 0 or target.name == "manifest.json":
        os._exit(9)
    return original_replace(self, target)
pathlib.Path.replace = replace_or_exit
lexsem.import_ppdb(sys.argv[1], sys.argv[2])
"""


@pytest.mark.parametrize("rename_count", [0, 5, 99])
def test_a_killed_build_leaves_the_old_pack_and_the_next_cleans_up(imported, write, tmp_path, rename_count):
    imported(OLD_ROW)
    existing_pack = tmp_path / "pack"
    new_pack = tmp_path / "new-pack"
    rules_path = write("new.ppdb", NEW_ROW)
    for pack in existing_pack, new_pack:
        assert run_python(KILLED_IMPORT_PROGRAM, rules_path, pack, rename_count).returncode == 9
    assert get_texts(lexsem.load(existing_pack).paraphrases("big")) == ["large"]
    assert lexsem.load(existing_pack).info(verify=True)
    for pack in existing_pack, new_pack:
        lexsem.import_ppdb(rules_path, pack)
        assert get_texts(lexsem.load(pack).paraphrases("big")) == ["huge"]
        assert sum(entry.is_dir() for entry in pack.iterdir()) == 1


@pytest.mark.parametrize("files", [{"thesis.tex": "years of work"}, {"manifest.json": '{"name": "an extension"}'}])
def test_a_directory_that_is_not_a_pack_is_never_written_to(imported, tmp_path, files):
    (tmp_path / "pack").mkdir()
    for name, content in files.items():
        (tmp_path / "pack" / name).write_text(content)
    with pytest.raises(PackError, match="is not a pack"):
        imported(OLD_ROW)
    assert {path.name: path.read_text() for path in (tmp_path / "pack").iterdir()} == files


def test_a_file_is_never_overwritten(write):
    path = write("rules", OLD_ROW)
    with pytest.raises(PackError, match="is not a pack"):
        lexsem.import_ppdb(path, path)
    assert path.read_text() == OLD_ROW


def test_a_second_writer_is_rejected(imported, tmp_path):
    with write_pack(tmp_path / "pack", "en"), pytest.raises(PackError, match="another process is writing"):
        imported(OLD_ROW)


def test_damage_is_reported_and_a_repeated_build_repairs_it(imported, tmp_path):
    imported(OLD_ROW)
    (score_path,) = (tmp_path / "pack").glob("*/score.npy")
    original_content = score_path.read_bytes()
    score_path.write_bytes(original_content[:-1] + b"\1")
    with pytest.raises(PackError, match=r"score\.npy does not match its checksum"):
        lexsem.load(tmp_path / "pack").info(verify=True)
    score_path.write_bytes(original_content[:-2])
    with pytest.raises(PackError, match=r"score\.npy is missing, truncated or damaged"):
        lexsem.load(tmp_path / "pack")
    assert imported(OLD_ROW).info(verify=True)


def test_a_pickled_array_is_not_loaded(imported, tmp_path):
    imported(OLD_ROW)
    np.save(next((tmp_path / "pack").glob("*/score.npy")), np.array([{}], object))
    with pytest.raises(PackError):
        lexsem.load(tmp_path / "pack")


@pytest.mark.parametrize(
    "modify_manifest",
    [
        lambda manifest: manifest.update(language="fr"),
        lambda manifest: manifest.pop("parts"),
        lambda manifest: manifest["parts"]["paraphrases"].update(folder="../elsewhere"),
    ],
)
def test_a_modified_manifest_is_rejected_and_a_rebuild_replaces_it(imported, tmp_path, modify_manifest):
    imported(OLD_ROW)
    path = tmp_path / "pack" / "manifest.json"
    manifest = json.loads(path.read_text())
    modify_manifest(manifest)
    path.write_text(json.dumps(manifest))
    with pytest.raises(PackError, match="damaged"):
        lexsem.load(tmp_path / "pack")
    assert get_texts(imported(NEW_ROW).paraphrases("big")) == ["huge"]


def test_a_missing_or_empty_directory_does_not_load(tmp_path):
    with pytest.raises(PackError, match="does not exist"):
        lexsem.load(tmp_path / "absent")
    with pytest.raises(PackError, match=r"has no manifest\.json"):
        lexsem.load(tmp_path)


def test_a_pack_can_be_moved_and_records_no_source_directory(demo_pack, tmp_path):
    moved_pack = shutil.copytree(demo_pack, tmp_path / "a directory")
    lex = pickle.loads(pickle.dumps(lexsem.load(moved_pack)))
    assert lex.senses("bug") == lexsem.load(demo_pack).senses("bug")
    assert "resources" not in (moved_pack / "manifest.json").read_text()


def test_counts_keep_their_exact_values(tmp_path):
    counts = np.array([0, 254, 255, 7, 10**10, 256])
    with write_pack(tmp_path / "pack", "en") as writer:
        writer.create_part("numbers", [], {}).add_counts("count", counts)
    part = Pack(tmp_path / "pack").get_part("numbers")
    indices = np.arange(len(counts))[::-1]
    assert part.get_counts("count", indices).tolist() == counts[indices].tolist()
