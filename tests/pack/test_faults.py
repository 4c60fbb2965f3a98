"""Packs that are damaged, that violate the schema, or that are written to a full disk."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import lexsem
from lexsem import PackError
from lexsem.io.outputs import compute_checksum
from lexsem.io.pack_layout import MANIFEST_NAME
from lexsem.pack import STARTER_PATH, Part, verification_cache
from lexsem.pack.manifest import encode_manifest, read_manifest
from tests.helpers import DEMO, format_ppdb_row, get_texts
from tests.subprocesses import run_python

PACKS_DIRECTORY = Path(__file__).parents[1] / "packs"
BUILT_PACK = PACKS_DIRECTORY / "format-1-built"
IMPORTED_PACK = PACKS_DIRECTORY / "format-1-imported"
requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs resource limits, symbolic links or pipes")


def query_every_part(pack):
    """Return the `repr` of the results of queries that together read every part of `pack`."""
    lex = lexsem.load(pack)
    results = [
        lex.explain("bug"),
        lex.rules("bugs"),
        lex.examples("bug", "virus"),
        lex.similarity("big", "large"),
        lex.vectors.neighbours("bug"),
        lex.compare("good", "great"),
        lex.substitutes("The bug is back.", "bug"),
    ]
    return repr(results)


def flip_random_bit(content, rng):
    damaged_content = bytearray(content)
    damaged_content[rng.integers(len(content))] ^= 1 << rng.integers(8)
    return damaged_content


@pytest.fixture
def pack(tmp_path):
    return shutil.copytree(BUILT_PACK, tmp_path / "pack")


# The two packs of format 1 are never regenerated. A later format must read or migrate them.
def test_a_built_pack_of_format_1_is_readable():
    lex = lexsem.load(BUILT_PACK)
    part_names = {name for name, part in lex.info(verify=True)["parts"].items() if not part["borrowed"]}
    assert part_names == {"paraphrases", "translations", "sentences", "antonyms", "vectors", "patterns", "ranker"}
    assert get_texts(lex.paraphrases("imprisoned")) == ["jail", "throw into jail"]
    assert lex.translations("bug", k=1) == [lexsem.Translation("insecte", "fr", 4)]
    assert {example.sentence[slice(*example.span)] for example in lex.examples("bug", "virus")} == {"bug"}
    assert lex.compare("good", "great", method="patterns").evidence == ["good but not great, once"]
    assert lex.vectors["bug"].tolist() == pytest.approx([0.693, -0.575, -0.7987, 0.8633], abs=1e-4)
    assert sum(len(tagged.examples) for tagged in lex.all_examples()) == 240


def test_an_imported_pack_of_format_1_is_readable():
    lex = lexsem.load(IMPORTED_PACK)
    probabilities = {"Equivalence": 0.5, "Independent": 0.125}
    assert lex.rules("bugs") == [lexsem.Rule("NNS", "bugs", "errors", 4.25, "Equivalence", "0-0", probabilities)]
    assert lex.rules("give up [NP,1]")[0].relation == "ForwardEntailment"
    assert not lex.paraphrases("good")


def test_a_flipped_bit_or_truncation_in_any_array_raises_with_repair_advice(pack):
    rng = np.random.default_rng(0)
    for path in sorted(pack.glob("*/*.npy")):
        original_content = path.read_bytes()
        flipped_content = flip_random_bit(original_content, rng)
        truncated_content = original_content[: rng.integers(len(original_content))]
        for content in flipped_content, truncated_content:
            path.write_bytes(content)
            with pytest.raises(PackError, match="build or copy the pack again"):
                query_every_part(pack)
        path.write_bytes(original_content)


def test_a_flipped_bit_in_the_manifest_is_rejected_or_changes_no_record(pack):
    rng = np.random.default_rng(0)
    original_content = (pack / MANIFEST_NAME).read_bytes()
    expected_records = read_manifest(pack)["parts"]
    rejected_count = 0
    for _ in range(300):
        (pack / MANIFEST_NAME).write_bytes(flip_random_bit(original_content, rng))
        try:
            assert read_manifest(pack)["parts"] == expected_records
        except PackError:
            rejected_count += 1
    assert rejected_count > 280


ARRAY_CORRUPTIONS = {
    "too large": lambda array: np.full_like(array, np.iinfo(array.dtype).max if array.dtype.kind in "iu" else np.inf),
    "negative": lambda array: -1 - array.astype(np.int64),
    "missing row": lambda array: array[:-1],
    "missing columns": lambda array: array[..., :1],
    "reversed": lambda array: array[::-1],
    "fractional": lambda array: array + 0.5,
    "string dtype": lambda array: array.astype("S3"),
    "big-endian": lambda array: array.astype(">i4"),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("corruption", ARRAY_CORRUPTIONS)
def test_an_invalid_array_with_a_matching_checksum_is_rejected_or_harmless(pack, corruption):
    corrupt_array = ARRAY_CORRUPTIONS[corruption]
    part_records = read_manifest(pack)["parts"]
    rejected_count = 0
    for record in part_records.values():
        for array_name, original_checksum in record["checksums"].items():
            path = pack / record["folder"] / f"{array_name}.npy"
            original_content = path.read_bytes()
            np.save(path, corrupt_array(np.load(path)))
            record["checksums"][array_name] = compute_checksum(path)
            (pack / MANIFEST_NAME).write_bytes(encode_manifest("en", part_records))
            try:
                query_every_part(pack)
            except PackError:
                rejected_count += 1
            path.write_bytes(original_content)
            record["checksums"][array_name] = original_checksum
    assert rejected_count > 20


def test_a_large_part_is_verified_once_and_again_when_it_changes(pack, tmp_path, monkeypatch):
    verify_contents = Part.verify_contents
    verified_names = []

    def record_verification(part):
        verified_names.append(part.name)
        verify_contents(part)

    monkeypatch.setenv("LEXSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(verification_cache, "_MIN_CACHED_PART_BYTES", 0)
    monkeypatch.setattr(Part, "verify_contents", record_verification)
    assert lexsem.load(pack).rules("bug") == lexsem.load(pack).rules("bug")
    assert verified_names == ["paraphrases"]

    lexsem.build(DEMO, tmp_path / "new")
    verified_names.clear()
    assert lexsem.load(tmp_path / "new").rules("bug")
    assert not verified_names

    path = next(pack.glob("*/score.npy"))
    status = path.stat()
    path.write_bytes(path.read_bytes()[:-1] + b"\1")
    # On POSIX the change time reveals the write, even if the modification time is restored.
    modification_time_ns = status.st_mtime_ns if os.name == "posix" else status.st_mtime_ns + 1000
    os.utime(path, ns=(status.st_atime_ns, modification_time_ns))
    with pytest.raises(PackError, match=r"score\.npy does not match its checksum"):
        lexsem.load(pack).rules("bug")


def test_the_repair_advice_for_the_starter_pack_is_to_reinstall():
    record = read_manifest(STARTER_PATH)["parts"]["patterns"]
    assert Part(STARTER_PATH, "patterns", record).repair_advice == "install lexsem again"


@pytest.mark.parametrize("damage_file", [lambda path: path.write_text("{"), Path.unlink])
def test_repairing_a_manifest_keeps_the_vectors_that_were_added(imported, tmp_path, damage_file):
    imported(format_ppdb_row("JJ", "big", "large"))
    lexsem.Vectors(["added"], [[1, 2]]).save(tmp_path / "pack")
    damage_file(tmp_path / "pack" / MANIFEST_NAME)
    assert imported(format_ppdb_row("JJ", "big", "huge")).vectors.words == ["added"]


def test_a_pack_of_a_newer_format_is_not_replaced(pack):
    newer_manifest = json.dumps(read_manifest(pack) | {"version": 2})
    (pack / MANIFEST_NAME).write_text(newer_manifest)
    with pytest.raises(PackError, match="upgrade lexsem"):
        lexsem.build(DEMO, pack)
    assert (pack / MANIFEST_NAME).read_text() == newer_manifest


@requires_posix
def test_a_pipe_in_a_pack_does_not_block_and_a_link_is_not_followed(pack, tmp_path):
    (tmp_path / "documents" / "thesis").mkdir(parents=True)
    (pack / ".lexsem-cache").symlink_to(tmp_path / "documents")
    array_path = next(pack.glob("*/score.npy"))
    array_path.unlink()
    os.mkfifo(array_path)
    with pytest.raises(PackError, match="truncated or damaged"):
        lexsem.load(pack)
    lexsem.build(DEMO, pack)
    assert (tmp_path / "documents" / "thesis").is_dir()
    assert lexsem.load(pack).info(verify=True)


def test_damaged_work_files_of_an_interrupted_build_are_recomputed(demo_pack, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(sys.modules[lexsem.build.__module__], "sum_shard_counts", lambda *_: 1 / 0)
        lexsem.build(DEMO, tmp_path / "pack")
    for path in (tmp_path / "pack").rglob("*.ids.npy"):
        np.save(path, np.full_like(np.load(path), 1 << 30))
    lexsem.build(DEMO, tmp_path / "pack")
    assert read_manifest(tmp_path / "pack") == read_manifest(demo_pack)


FILE_SIZE_LIMITS = (0, 300, 1500)
FULL_DISK_PROGRAM = f"""
import json, resource, sys
from lexsem.cli import main
for command in json.loads(sys.argv[1]):
    for max_file_bytes in {FILE_SIZE_LIMITS}:
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, resource.RLIM_INFINITY))
        print(main(command))
"""


@requires_posix
def test_a_full_disk_gives_a_one_line_error_and_changes_nothing(pack, write, tmp_path):
    rules_path = write("rules", "".join(format_ppdb_row("NN", "bug", f"error {index}") for index in range(500)))
    output_path = write("out.txt", "old")
    commands = [
        ["build", DEMO, "-o", pack],
        ["import-ppdb", rules_path, "-o", pack],
        ["train", DEMO, "-o", pack],
        ["mine", DEMO, "-o", pack],
        ["specialize", BUILT_PACK, "-o", pack],
        ["train", DEMO, "-o", output_path],
        ["augment", DEMO, "--format", "text", "-o", output_path],
        ["export", "ppdb", "--pack", pack, "-o", output_path],
        ["export", "word2vec", "--pack", pack, "-o", output_path],
        ["export", "examples", "--pack", pack, "-o", output_path],
    ]
    expected_results = query_every_part(pack)
    process = run_python(FULL_DISK_PROGRAM, json.dumps(commands, default=str))
    assert process.stdout.split() == ["1"] * len(FILE_SIZE_LIMITS) * len(commands), process.stderr
    assert all(line.startswith("lexsem: cannot write") for line in process.stderr.splitlines()), process.stderr
    assert query_every_part(pack) == expected_results
    assert output_path.read_text() == "old"
    assert not list(tmp_path.glob(".*"))


def test_writing_to_a_pack_with_no_manifest_deletes_no_array(pack):
    (pack / MANIFEST_NAME).unlink()
    expected_paths = sorted(pack.glob("*/*.npy"))
    with pytest.raises(PackError, match="would lose"):
        lexsem.build(DEMO, pack)
    with pytest.raises(PackError, match="would lose"):
        lexsem.Vectors(["a"], [[1]]).save(pack)
    assert sorted(pack.glob("*/*.npy")) == expected_paths


def test_loading_a_path_with_no_manifest_names_the_likely_cause(pack, write):
    (pack / MANIFEST_NAME).unlink()
    with pytest.raises(PackError, match="is missing its manifest"):
        lexsem.load(pack)
    with pytest.raises(PackError, match="unzip it"):
        lexsem.load(write("pack.zip", "PK"))
    with pytest.raises(PackError, match="did you mean"):
        lexsem.load(PACKS_DIRECTORY)


def test_the_repair_advice_for_an_added_part_works(pack):
    part_directory = next(pack.glob("vectors-*"))
    shutil.rmtree(part_directory)
    with pytest.raises(PackError, match=f"delete {part_directory.name}"):
        lexsem.load(pack)
    lexsem.build(DEMO, pack)
    assert lexsem.load(pack).info(verify=True)["parts"]["vectors"]["borrowed"]


def test_no_output_overwrites_an_input_or_a_manifest(cli, pack, write, monkeypatch):
    text_path = write("a.txt", "A huge movie.\n")
    vectors_path = write("a.vec", "big 1 0\nlarge 0 1\n")
    expected_results = query_every_part(pack)
    with text_path.open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        _, _, stderr = cli("augment", "-o", text_path)
    assert "is an input" in stderr
    _, _, stderr = cli("specialize", vectors_path, "-o", vectors_path)
    assert "is an input" in stderr
    _, _, stderr = cli("export", "ppdb", "-o", pack / MANIFEST_NAME)
    assert "is inside the pack" in stderr
    assert query_every_part(pack) == expected_results
