"""Every data file in a directory or an archive is read, and each other file is named."""

import gzip
import shutil
from compression import zstd

import pytest

import lexsem
from lexsem.builders.bitext.readers import ReaderOptions, open_bitexts
from lexsem.io.discovery import find_sources
from tests.helpers import DEMO
from tests.io.test_files import make_zip


def make_row(word):
    return f"the {word}\tle {word}\n".encode()


TMX = """<tmx><body><tu><tuv xml:lang="en"><seg>the memory</seg></tuv>
<tuv xml:lang="fr"><seg>la</seg></tuv></tu></body></tmx>"""
DATA_FILES = {
    "a.en-fr.tsv": make_row("top"),
    "licensing.en-fr.tsv": make_row("licensing"),
    "README.en-fr.tsv": make_row("readme"),
    "_about.en-fr.tsv.gz": gzip.compress(make_row("about")),
    ".old.en-fr.tsv": make_row("hidden"),
    "memory.xml": TMX.encode(),
    "deep/er/b.en-fr.tsv.zst": zstd.compress(make_row("deep")),
    "en-fr/unnamed.tsv": make_row("unnamed"),
    "moses/license.en": b"the moses\n",
    "moses/license.fr": b"le moses\n",
    "moses/train_en.txt": b"the train\n",
    "moses/train_fr.txt": b"le train\n",
    "inner.zip": make_zip({"c.en-fr.tsv": make_row("nested")}),
}
OTHER_FILES = {
    "README.md": b"About\tthis\n",
    "LICENSE": b"Terms\n",
    "deep/notes.txt": b"One line\n",
    "deep/todo.txt": b"One more\n",
    "deep/logo.png": b"\x89PNG\0",
    "deep/terms.xlsx": b"PK\0",
    "moses/alignment.xml": b"<cesAlign/>",
    "moses/lonely.de": b"Allein\n",
    "pairs.jsonl": b"{}\n",
    "._a.en-fr.tsv": b"\0",
    ".git/": None,
}


@pytest.fixture
def tree(tmp_path):
    for name, content in (DATA_FILES | OTHER_FILES | {".git/x.en-fr.tsv": make_row("git")}).items():
        if content is not None:
            path = tmp_path / "tree" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return tmp_path / "tree"


def read_bitexts(path):
    """Return the sentence pairs under `path`, and the reason for each skipped file by its relative name."""
    report = lexsem.Report()
    pairs = [pair for bitext in open_bitexts(path, ReaderOptions(), report) for pair in bitext.pairs]
    return pairs, {name.removeprefix(str(path))[1:]: reason for name, reason in report.skipped_files.items()}


def test_a_directory_and_its_archive_give_the_same_pairs_and_name_the_same_files(tree):
    pairs, skipped_files = read_bitexts(tree)
    expected_words = "top licensing readme about hidden memory deep unnamed moses train nested".split()
    assert sorted((pair.text, pair.pivot) for pair in pairs) == sorted((f"the {word}", "fr") for word in expected_words)
    assert skipped_files.keys() == OTHER_FILES.keys()
    assert read_bitexts(shutil.make_archive(tree, "zip", tree)) == (pairs, skipped_files)


def test_a_pack_may_be_built_into_its_own_input_directory(cli, tmp_path):
    shutil.copy(DEMO, tmp_path)
    (tmp_path / "NOTICE").write_text("Terms")
    for _ in range(2):
        status, _, summary = cli("build", tmp_path, "-o", tmp_path / "pack")
        assert status == 0
        assert "used 300 rows" in summary
        assert "NOTICE (documentation)" in summary
    assert "pack/ (a lexsem pack)" in summary


def test_a_link_to_a_parent_directory_is_followed_once(write, tmp_path):
    write("a.txt", "text")
    (tmp_path / "loop").symlink_to(tmp_path)
    with pytest.warns(lexsem.SkippedInputWarning, match="loop/ .*already read"):
        assert [source.name for source in find_sources(tmp_path)] == ["a.txt"]


def test_a_command_with_no_report_names_skipped_files_too(cli, write, tmp_path):
    (tmp_path / "lists").mkdir()
    write("lists/words.txt", "movie\n")
    write("lists/README", "About\n")
    _, _, stderr = cli("augment", write("a.txt", "Hello\n"), "--protect-file", tmp_path / "lists")
    assert f"lexsem: skipped {tmp_path}/lists/README (documentation)\n" in stderr


def test_a_directory_with_no_bitext_says_what_it_holds(write, tmp_path):
    write("notes.txt", "One line\n")
    with pytest.raises(lexsem.UsageError, match=r"holds no bitext; skipped .*notes\.txt \(no columns"):
        read_bitexts(tmp_path)
