"""No output replaces an input, and a failure replaces nothing."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import lexsem
from lexsem.io.outputs import open_atomic
from tests.helpers import DEMO

BUILT_PACK = Path(__file__).parents[1] / "packs" / "format-1-built"
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, permissions and devices")


def read_tree(directory):
    return {path: path.read_bytes() for path in directory.rglob("[!.]*") if path.is_file()}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lists/more").mkdir(parents=True)
    for name in "a.txt", "lists/words.txt", "lists/more/words.txt":
        Path(name).write_text("the movie\n")
    Path("v.vec").write_text("big 1 0\nlarge 0 1\n")
    Path("link.vec").symlink_to("v.vec")
    Path("hard.vec").hardlink_to("v.vec")
    shutil.copytree(BUILT_PACK, "p")
    Path("pack-link").symlink_to("p")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "export word2vec --vectors v.vec -o v.vec",
        "export word2vec --vectors v.vec -o link.vec",
        "export word2vec --vectors link.vec -o v.vec",
        "export word2vec --vectors v.vec -o hard.vec",
        "specialize v.vec -o link.vec",
        "specialize p -o p",
        "specialize p -o pack-link",
        "train lists -o lists/more/words.txt",
        "augment a.txt --edits a.txt",
        "augment a.txt --protect-file lists -o lists/words.txt",
        "augment a.txt --protect-file lists --edits lists/more/new.txt",
        "export solr --words-file lists -o lists/more/words.txt",
        "export solr --text lists -o lists/words.txt",
    ],
)
def test_an_output_that_is_an_input_is_rejected(cli, workspace, command):
    expected_files = read_tree(workspace)
    status, _, stderr = cli(*command.split())
    assert status == 1
    assert "is an input" in stderr
    assert read_tree(workspace) == expected_files


@pytest.mark.parametrize(
    "output", ["p/rules.txt", "p/.lexsem-manifest", "pack-link/x.txt", "p/vectors-6b6887b35a0043f7/vectors.npy"]
)
@pytest.mark.parametrize(
    "command",
    [["export", "ppdb", "--pack", "p"], ["export", "jjgraph", "--pack", "p"], ["augment", "a.txt"], ["build", DEMO]],
)
def test_an_output_inside_a_pack_is_rejected(cli, workspace, command, output):
    expected_files = read_tree(workspace)
    _, _, stderr = cli(*command, "-o", output)
    assert "is inside the pack" in stderr
    assert read_tree(workspace) == expected_files


def test_the_functions_are_guarded_as_the_commands_are(starter, workspace):
    for call in (
        lambda: starter.augment_file("a.txt", "a.txt"),
        lambda: lexsem.export_solr(None, "lists/words.txt", text="lists"),
        lambda: lexsem.train_vectors("a.txt", "a.txt"),
    ):
        with pytest.raises(lexsem.UsageError, match="is an input"):
            call()


def test_one_operation_does_not_restrict_the_next(cli, workspace):
    for command in (
        "export word2vec --vectors v.vec -o w.vec",
        "export word2vec --vectors w.vec -o v.vec",
        "specialize v.vec -o p",
    ):
        status, _, stderr = cli(*command.split())
        assert status == 0, stderr
    assert lexsem.load("p").vectors.words == ["big", "large"]


def test_a_build_keeps_the_vectors_that_it_reads_from_its_own_output(tmp_path):
    pack = tmp_path / "pack"
    lexsem.build(DEMO, pack, own_vectors=True)
    words = lexsem.load(pack).vectors.words
    lexsem.build(DEMO, pack, vectors=pack)
    assert lexsem.load(pack).vectors.words == words
    assert "removed the old pack's vectors" in str(lexsem.build(DEMO, pack))


@pytest.mark.parametrize(
    ("arguments", "stdout_name", "cause"),
    [
        ("augment a.txt --edits out.txt", "out.txt", "are the same file"),
        ("augment a.txt --edits /dev/stdout", "out.txt", "are the same file"),
        ("augment a.txt", "a.txt", "is an input"),
        ("align a.txt", "a.txt", "is an input"),
    ],
)
def test_redirected_standard_output_is_an_output(workspace, arguments, stdout_name, cause):
    with Path(stdout_name).open("a") as stdout:
        command = [sys.executable, "-m", "lexsem", *arguments.split()]
        result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
    assert cause in result.stderr
    assert Path("a.txt").read_text() == "the movie\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("options", ["-o /dev/full --edits old.txt", "-o old.txt --edits /dev/full"])
def test_if_one_output_fails_the_other_is_not_replaced(cli, workspace, options):
    Path("old.txt").write_text("old")
    _, _, stderr = cli("augment", "a.txt", *options.split())
    assert "cannot write /dev/full" in stderr
    assert Path("old.txt").read_text() == "old"
    assert not list(workspace.glob(".lexsem-*"))


@pytest.mark.parametrize("name", ["out.txt", "out.gz"])
def test_a_temporary_file_has_the_permissions_of_the_output(write, tmp_path, name):
    output = write(name, "old")
    output.chmod(0o600)
    with open_atomic(output) as stream:
        stream.write("private")
        modes = [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()]
    assert modes == [0o600, 0o600]
    assert stat.S_IMODE(output.stat().st_mode) == 0o600
