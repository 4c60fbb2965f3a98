"""Loads the SemEval-2010 and SemEval-2013 word sense induction sets from their archives."""

import functools
import re
import tarfile
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from experiments.support.common import find_data_files
from lexsem.evaluation.induction import Key, read_key, score_semeval_2010, score_semeval_2013
from lexsem.text import lemmatize

SCORERS = {2010: score_semeval_2010, 2013: score_semeval_2013}
_GOLD_KEY_PATHS = {2010: "keys/all.key", 2013: "gold/all.key"}

Use = tuple[str, tuple[int, int]]  # a text, and the target word's span in it


class Lemma(NamedTuple):
    """A target word and its uses by instance id. `name` is its name in the answer keys, such as `add.v`."""

    name: str
    word: str
    pos: str
    uses: dict[str, Use]


def load_key(year: int, path_suffix: str | None = None) -> Key:
    """Return the answer key whose path in the archive ends with `path_suffix`: by default, the gold key."""
    path_suffix = path_suffix or _GOLD_KEY_PATHS[year]
    content = next(content for path, content in _read_archive(year).items() if path.endswith(path_suffix))
    return read_key(content.decode().splitlines())


def load_lemmas(year: int) -> list[Lemma]:
    """Return the target words, sorted by name, with every instance that has a gold sense."""
    uses = dict(_iterate_2010_uses() if year == 2010 else _iterate_2013_uses())
    lemmas = []
    for name, ratings in sorted(load_key(year).items()):
        word, pos = name.replace(".j", ".a").split(".")
        lemmas.append(Lemma(name, word, pos, {instance_id: uses[instance_id] for instance_id in ratings}))
    return lemmas


@functools.cache
def _read_archive(year: int) -> dict[str, bytes]:
    """Return the content of each file in the year's archive, by path."""
    with tarfile.open(find_data_files(f"wsi/semeval{year}.tar.xz")[0]) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def _iterate_2013_uses() -> Iterator[tuple[str, Use]]:
    for path, content in _read_archive(2013).items():
        if "xml-format" in path:
            for instance in ElementTree.fromstring(content):
                span = int(instance.get("tokenStart")), int(instance.get("tokenEnd"))
                yield instance.get("id"), (instance.text, span)


def _iterate_2010_uses() -> Iterator[tuple[str, Use]]:
    for path, content in _read_archive(2010).items():
        if re.search(r"\.[nv]\.xml$", path):
            for instance in ElementTree.fromstring(content):
                yield instance.tag, _parse_2010_use(instance)


def _parse_2010_use(instance: ElementTree.Element) -> Use:
    """Return an instance's text and target span. The set marks only the sentence that has the target."""
    word, pos, _ = instance.tag.split(".")
    sentence = instance[0]
    token = _find_target_token(sentence.text, word, pos)
    prefix = f"{instance.text or ''} "
    span = len(prefix) + token.start(), len(prefix) + token.end()
    return f"{prefix}{sentence.text} {sentence.tail or ''}", span


def _find_target_token(sentence: str, word: str, pos: str) -> re.Match[str]:
    """Return the first form of `word` in `sentence`, or else the token with the longest common prefix with it."""
    tokens = list(re.finditer(r"[A-Za-z]+", sentence))
    for token in tokens:
        if word in (token[0].lower(), lemmatize(token[0], pos)):
            return token
    return max(tokens, key=lambda token: _get_common_prefix_length(token[0].lower(), word))


def _get_common_prefix_length(left: str, right: str) -> int:
    max_length = min(len(left), len(right))
    return next((index for index in range(max_length) if left[index] != right[index]), max_length)
