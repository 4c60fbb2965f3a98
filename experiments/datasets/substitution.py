"""Loads the splits of the lexical substitution sets: SemEval-2007 (trial, test) and CoInCo (dev, test)."""

import functools
import html
import re
from collections import Counter
from pathlib import Path

from experiments.support.common import find_data_files
from lexsem.evaluation.substitution import Item, normalize_spelling, read_gold, read_lines, read_sentences

# A sentence, the target's span, its part of speech, and the candidates to rank or None.
Request = tuple[str, tuple[int, int], str | None, list[str] | None]

_SEMEVAL_CONTEXT = re.compile(r'id="(\d+)">\s*<context>(.*?)<head>(.*?)</head>(.*?)</context>', re.DOTALL)
_ENTITY_WITH_SPACE = re.compile(r"(&#?\w+) ;")


def load_semeval(split: str) -> list[Item]:
    """Return the items of a split of SemEval-2007."""
    return read_gold(_find_file(f"semeval2007/lst_{split}.gold"))


def load_coinco(split: str) -> list[Item]:
    """Return the items of a split of CoInCo. The dev split leaves out the items that SWORDS tests on."""
    lines = read_lines(_find_file(f"coinco/coinco_{split}.preprocessed*"))
    item_ids = {line.split("\t")[1] for line in lines if line}
    if split == "dev":
        item_ids -= set(read_lines(_find_file("coinco/swords-test.ids")))
    return [item for item in read_gold(_find_file("coinco/coinco_all.gold*")) if item.id in item_ids]


def load_requests(name: str, split: str, ranking: bool = False, cased: bool = False) -> list[tuple[Item, Request]]:
    """Return each item of the set `name`, "semeval" or "coinco", with the arguments of its substitution query.

    With `ranking`, the candidates are all the gold substitutes of the item's lemma. As in the published figures,
    multiword substitutes are then left out, and so are the items that have no others.
    The sentences are Melamud's, in lower case. With `cased`, SemEval's come from the task's original file.
    """
    is_semeval = name == "semeval"
    directory, file_prefix = ("semeval2007", "lst") if is_semeval else ("coinco", "coinco")
    sentences = read_sentences(_find_file(f"{directory}/{file_prefix}_{split}.preprocessed*"))
    items = load_semeval(split) if is_semeval else load_coinco(split)
    candidates_by_target = _read_single_word_candidates(_find_file(f"{directory}/*candidates*"))
    requests = []
    for item in items:
        target, text, span = sentences[item.id]
        if cased and is_semeval:
            text, span = _load_cased_semeval_sentences()[item.id]
        candidates = None
        if ranking:
            candidates = candidates_by_target.get(target, [])
            item = item._replace(votes=Counter({word: count for word, count in item.votes.items() if " " not in word}))
        if item.votes and text[slice(*span)].strip():
            requests.append((item, (text, span, item.pos, candidates)))
    return requests


def _find_file(pattern: str) -> Path:
    return find_data_files(f"substitution/{pattern}")[0]


def _read_single_word_candidates(path: Path) -> dict[str, list[str]]:
    """Read lines of `target::word;word;...`, leaving out the multiword candidates."""
    candidates_by_target = {}
    for line in read_lines(path):
        target, _, field = line.partition("::")
        candidates = map(normalize_spelling, field.split(";"))
        candidates_by_target[target] = [candidate for candidate in candidates if candidate and " " not in candidate]
    return candidates_by_target


@functools.cache
def _load_cased_semeval_sentences() -> dict[str, tuple[str, tuple[int, int]]]:
    """Return each item's original sentence and target span. The XML file is malformed, so a regex parses it."""
    content = "\n".join(read_lines(_find_file("semeval2007/lst_all.xml")))
    sentences = {}
    for item_id, *segments in _SEMEVAL_CONTEXT.findall(content):
        prefix, target, suffix = (html.unescape(_ENTITY_WITH_SPACE.sub(r"\1;", segment)) for segment in segments)
        sentences[item_id] = prefix + target + suffix, (len(prefix), len(prefix) + len(target))
    return sentences
