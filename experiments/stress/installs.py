"""`make installs`: install the last commit from a wheel, an sdist and a git URL into clean environments, and use it.

Usage: python -m experiments.stress.installs [INTERPRETER]...

The environment and the home directory are read-only, and the working directory is outside the checkout.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from experiments.support.common import print_table
from experiments.support.paths import ROOT

SMOKE_TEST_SOURCE = """
from importlib.resources import files
import lexsem
assert files("lexsem").joinpath("py.typed").is_file()
assert files("lexsem").joinpath("web/static/app.js").is_file()
lexicon = lexsem.load()
assert lexicon.info(verify=True)
assert lexsem.catalogue()
assert lexicon.substitutes("He runs a small company.", "runs")[0].text == "operates"
assert lexicon.scale(["superb", "good", "great"]) == [["good"], ["great"], ["superb"]]
assert lexicon.augment("I like the movie.").text == "I like the film."
assert next(lexicon.all_senses("r")).senses
lexsem.build(files("lexsem.resources") / "demo/model-written.tsv", "pack")
assert lexsem.load("pack").examples("bug", "virus")
"""
NOBODY_USER_ID = 65534


def run_command(*command: object, **subprocess_options: Any) -> str:
    """Run `command` and return its standard output. Raise `CalledProcessError` if it fails."""
    arguments = [str(argument) for argument in command]
    return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True, **subprocess_options).stdout


def build_distributions(directory: Path) -> dict[str, Path | str]:
    """Clone and build the last commit in `directory`. Return the argument of `pip install` for each kind of source."""
    clone_directory = directory / "clone"
    distribution_directory = directory / "dist"
    run_command("git", "clone", "--quiet", ROOT, clone_directory)
    run_command(sys.executable, "-m", "build", "--outdir", distribution_directory, clone_directory)
    return {
        "wheel": next(distribution_directory.glob("*.whl")),
        "sdist": next(distribution_directory.glob("*.tar.gz")),
        "git URL": f"git+{clone_directory.as_uri()}",
    }


def check_install(interpreter: str, source: Path | str, home_directory: Path) -> None:
    """Install `source` into a new environment in `home_directory`, make both read-only, and run the smoke test."""
    environment_directory = home_directory / "venv"
    environment_python = environment_directory / "bin/python"
    run_command(interpreter, "-m", "venv", environment_directory)
    run_command(environment_python, "-m", "pip", "install", "--quiet", source)
    working_directory = home_directory / "work"
    working_directory.mkdir()
    working_directory.chmod(0o777)
    run_command("chmod", "-R", "a-w", environment_directory)
    home_directory.chmod(0o555)
    subprocess_options = {
        "cwd": working_directory,
        "env": {"HOME": str(home_directory)},
        "user": NOBODY_USER_ID if os.getuid() == 0 else None,  # root ignores file permissions
    }
    run_command(environment_python, "-c", SMOKE_TEST_SOURCE, **subprocess_options)
    assert "clever" in run_command(environment_directory / "bin/lexsem", "senses", "bright", **subprocess_options)
    run_command("chmod", "-R", "u+w", home_directory)  # so that it can be deleted


def check_installs(directory: Path, interpreters: list[str]) -> Iterator[list[object]]:
    """Yield a table row for each interpreter and kind of source. A failed check raises an exception."""
    sources = build_distributions(directory)
    for interpreter in interpreters:
        version = run_command(interpreter, "--version").strip()
        for source_name, source in sources.items():
            check_install(interpreter, source, directory / f"{version} {source_name}")
            size = f"{source.stat().st_size / 1e6:.0f} MB" if isinstance(source, Path) else ""
            yield [version, source_name, size, "yes"]


def main() -> None:
    interpreters = sys.argv[1:] or [sys.executable]
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        directory.chmod(0o755)  # so that the unprivileged user can read it
        print_table("Installs", ["on", "from", "size", "works"], check_installs(directory, interpreters))


if __name__ == "__main__":
    main()
