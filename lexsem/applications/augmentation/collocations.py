"""Detects the replacements that would break a multi-word expression, or lack a preposition that a verb requires."""

import functools

from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.substitution.contexts import Target
from lexsem.text.morphology import PREPOSITIONS
from lexsem.text.pos import VERB
from lexsem.text.tagger import load_english_tagger

_PHRASE_START_TAG_PREFIXES = "N", "J"  # nouns and adjectives
_PHRASE_END_TAG_PREFIXES = "N", "I", "R"  # nouns, prepositions, adverbs and particles
_OBJECT_START_TAGS = {"DT", "PRP", "PRP$", "NN", "NNS", "NNP", "CD"}
# A verb requires a preposition if its share of uses with one exceeds both this, and a multiple of the target's share.
_MAX_PREPOSITION_SHARE = 0.15
_MAX_PREPOSITION_SHARE_RATIO = 2
_CACHE_SIZE = 1 << 17


class CollocationChecker:
    """Checks a token and its neighbours against the phrases in a paraphrase table."""

    def __init__(self, table: ParaphraseTable) -> None:
        self._table = table
        memoize = functools.lru_cache(_CACHE_SIZE)
        self._is_known_phrase = memoize(lambda text: bool(table.lemmas.find_indices(text)))
        self._get_preposition_share = memoize(self._compute_preposition_share)

    def is_in_phrase(self, lemma: str, words: list[str], tag_ids: list[int], token_index: int) -> bool:
        """Return whether `lemma`, at `token_index`, forms a known phrase with an adjacent word, as in "give up"."""
        penn_tags = load_english_tagger().penn
        next_index = token_index + 1
        if (
            next_index < len(words)
            and penn_tags[tag_ids[next_index]].startswith(_PHRASE_END_TAG_PREFIXES)
            and self._is_known_phrase(f"{lemma} {words[next_index].lower()}")
        ):
            return True
        previous_index = token_index - 1
        return (
            previous_index >= 0
            and penn_tags[tag_ids[previous_index]].startswith(_PHRASE_START_TAG_PREFIXES)
            and self._is_known_phrase(f"{words[previous_index].lower()} {lemma}")
        )

    def needs_preposition(self, new_lemma: str, target: Target, tag_ids: list[int], token_index: int) -> bool:
        """Return whether the verb `new_lemma` cannot take the direct object of `target`, as in "reply the question"."""
        if target.pos != VERB or token_index + 1 == len(tag_ids):
            return False
        if load_english_tagger().penn[tag_ids[token_index + 1]] not in _OBJECT_START_TAGS:
            return False
        target_share = self._get_preposition_share(target.lemma)
        max_share = max(_MAX_PREPOSITION_SHARE, _MAX_PREPOSITION_SHARE_RATIO * target_share)
        return self._get_preposition_share(new_lemma) > max_share

    def _compute_preposition_share(self, verb: str) -> float:
        """Return the corpus count of `verb` followed by any preposition, divided by the count of `verb`."""
        preposition_count = sum(self._count_verb_uses(f"{verb} {preposition}") for preposition in PREPOSITIONS)
        return preposition_count / max(self._count_verb_uses(verb), 1)

    def _count_verb_uses(self, lemma: str) -> int:
        entries = self._table.lemmas.find_indices(lemma)
        return sum(self._table.get_count(entry) for entry in entries if self._table.get_pos(entry) == VERB)
