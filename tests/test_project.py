"""The packaging is complete, and the docs match the code."""

import configparser
import doctest
import re
import shlex

import click
import pytest
from setuptools.config.setupcfg import apply_configuration
from setuptools.dist import Distribution

from lexsem.cli import cli as root_command
from tests.helpers import ROOT, get_module_name

SOURCES = sorted((ROOT / "lexsem").rglob("*.py"))
GUIDES = [f"docs/guides/{name}.md" for name in ("search", "augmentation", "thesaurus", "thesis")]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_no_source_needs_posix():
    posix_only = re.compile(
        r"\b(import (fcntl|resource|pwd|grp)$|os\.(fork|wait|get\w?[ug]id|sched_|posix_)|SIG(KILL|HUP|PIPE))", re.M
    )
    assert [path for path in SOURCES if posix_only.search(path.read_text(encoding="utf-8"))] == []


def test_setuptools_finds_every_package(monkeypatch):
    monkeypatch.chdir(ROOT)
    distribution = apply_configuration(Distribution(), "setup.cfg")
    distribution.set_defaults()
    expected = {get_module_name(path.with_name("__init__.py")) for path in SOURCES} | {"lexsem.resources"}
    assert expected <= set(distribution.packages)
    assert {package.split(".")[0] for package in distribution.packages} == {"lexsem"}


def test_every_resource_is_package_data():
    configuration = configparser.ConfigParser()
    configuration.read(ROOT / "setup.cfg")
    patterns = configuration["options.package_data"]["lexsem.resources"].split()
    packaged = {path for pattern in patterns for path in (ROOT / "resources").glob(pattern)}
    assert {path for path in (ROOT / "resources").rglob("[!._]*") if path.is_file()} == packaged


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/neural.md", *GUIDES])
def test_examples_in_the_docs_run(page, tmp_path, monkeypatch, request):
    if "neural" in page:
        request.getfixturevalue("encoded")
    if "thesis" in page:
        request.getfixturevalue("data")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples)
    assert results.attempted > 0
    assert results.failed == 0


def test_the_output_in_the_readme_is_real(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    transcripts = re.findall(r"^\$ lexsem (.*)\n((?:[^$`].*\n)+)", readme, re.MULTILINE)
    assert len(transcripts) >= 3
    for command, expected_output in transcripts:
        _, output, _ = cli(*shlex.split(command))
        assert output == expected_output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_in_the_docs_parse(page):
    code_blocks = page.read_text(encoding="utf-8").split("```")[1::2]
    for line in re.findall(r"^lexsem ([^<#\n]*)", "".join(code_blocks), re.MULTILINE):
        command = root_command
        arguments = shlex.split(line)
        while isinstance(command, click.Group):
            command = command.commands[arguments.pop(0)]
        assert command.make_context("lexsem", arguments).args == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_source_paths_in_the_docs_resolve(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    for file_name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (file_name or page.name)
        assert target.exists(), file_name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    for source_path in re.findall(r"`((?:lexsem|experiments|resources|tests)/[\w/.-]*)`", prose):
        assert (ROOT / source_path).exists(), source_path


@pytest.mark.parametrize("page", ["quality.md", "speed.md"])
def test_every_table_of_results_is_filled(page):
    assert not re.findall(r"<!-- .* -->\n(?!\|)", (ROOT / "docs" / page).read_text(encoding="utf-8"))
