"""The English word lists in `word_lists.toml`, which explains each of them."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

ADVERB_STEPS: dict[str, float] = {adverb: group["step"] for group in _LISTS["degree"] for adverb in group["adverbs"]}
NEGATIONS = frozenset(_LISTS["adverbs"]["negations"])
APPROXIMATORS = frozenset(_LISTS["adverbs"]["approximators"])
NON_ADJECTIVE_ADVERBS = frozenset(ADVERB_STEPS).difference(_LISTS["adverbs"]["also_adjectives"])
QUANTIFIERS = frozenset(_LISTS["adverbs"]["quantifiers"])

SENTENCE_ENDS = frozenset(_LISTS["utterances"]["sentence_ends"])
CLAUSE_BOUNDARIES = SENTENCE_ENDS.union(_LISTS["utterances"]["clause_boundaries"])
LINKING_VERBS = frozenset(_LISTS["utterances"]["linking_verbs"])
IGNORED_ADJECTIVES = frozenset(_LISTS["utterances"]["ignored_adjectives"])
MODIFIER_STARTS = frozenset(_LISTS["utterances"]["modifier_starts"])
MODIFIER_CONTINUATIONS = frozenset(_LISTS["utterances"]["modifier_continuations"])
