"""Resolves the word that a user typed to the entries and forms of a paraphrase table."""

import string

from lexsem.io.arguments import normalize_query
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.text.pos import ADJECTIVE, ADVERB, NOUN, OTHER, VERB
lazy from lexsem.text.morphology import lemmatize
lazy from lexsem.text.tokens import tokenize_text

_MAX_MISSPELLING_LENGTH = 30
# A query for the verb "found" resolves to "find" only if the corpus has that reading this many times as often.
_LEMMA_BIAS = 10
_SURROUNDING_PUNCTUATION = ".,;:!?\"'“”‘’()"
# An entry with less than this share of the best entry's count is probably the result of tagging errors.
_MIN_READING_COUNT_RATIO = 0.03


class Lookup:
    """Finds entries and forms, tolerating differences in case, punctuation, hyphenation and inflection."""

    def __init__(self, table: ParaphraseTable, english: bool) -> None:
        self.table = table
        self.is_english = english
        # A pack built from bitext in another language has no parts of speech, so `pos` arguments are ignored.
        self._has_pos_tags = english or not table.is_built

    def find_entries(self, word: str, pos: str | None) -> list[int]:
        """Return the entries that `word` may stand for, likeliest first. Entries with no paraphrases come last."""
        text = normalize_query(word)
        entries = self._find_exact_entries(text, pos) or self._find_exact_entries(text.lower(), pos)
        if not entries and text:
            entries = self._find_variant_entries(text, pos)
        return sorted(entries, key=lambda entry: not self.table.has_rules(entry))

    def find_best_entry(self, word: str, pos: str | None) -> int | None:
        """Return the first result of `find_entries`, or None."""
        entries = self.find_entries(word, pos)
        return entries[0] if entries else None

    def find_readings(self, word: str, pos: str | None) -> list[int]:
        """Return the result of `find_entries`, without the entries that are rare enough to be tagging errors."""
        entries = self.find_entries(word, pos)
        if not entries:
            return []
        min_count = _MIN_READING_COUNT_RATIO * self.table.get_count(entries[0])
        return [entry for entry in entries if self.table.get_count(entry) >= min_count]

    def find_forms(self, word: str, pos: str | None) -> list[int]:
        """Return the stored forms that have the spelling of `word`."""
        text = normalize_query(word)
        forms = self.table.find_forms(text) or self.table.find_forms(self._convert_to_stored_spelling(text))
        return [form for form in forms if self._matches_pos(int(self.table.get_form_entries(form)), pos)]

    def suggest_spellings(self, word: str) -> list[str]:
        """Return the words with paraphrases that are one edit away from `word`, most frequent first."""
        text = normalize_query(word).lower()[:_MAX_MISSPELLING_LENGTH]
        counts = {}
        for spelling in sorted(_generate_single_edits(text) - {text, ""}):
            entries = self.table.find_entries(spelling)
            if entries and self.table.has_rules(entries[0]):
                counts[spelling] = self.table.get_count(entries[0])
        return sorted(counts, key=counts.__getitem__, reverse=True)

    def _find_exact_entries(self, text: str, pos: str | None) -> list[int]:
        """Return the entries with the part of speech `pos` that have `text` as their lemma or as a form."""
        lemma_bias = _LEMMA_BIAS if pos else 1
        return [entry for entry in self.table.find_entries(text, lemma_bias) if self._matches_pos(entry, pos)]

    def _find_variant_entries(self, text: str, pos: str | None) -> list[int]:
        """Return the entries of the first respelling of `text` that the table has, or else those of its lemmas."""
        text = self._convert_to_stored_spelling(text.strip(_SURROUNDING_PUNCTUATION) or text)
        for spelling in (text, text.replace(" ", "-"), text.replace("-", " "), text.removeprefix("to ")):
            if entries := self._find_exact_entries(spelling, pos):
                return entries
        return self._find_entries_by_lemma(text, pos)

    def _find_entries_by_lemma(self, text: str, pos: str | None) -> list[int]:
        """Lemmatise a form that the table lacks, and return the entries of its lemmas, most frequent first."""
        if not self.is_english or pos == OTHER:
            return []
        entries = []
        for candidate_pos in [pos] if pos else [NOUN, VERB, ADJECTIVE, ADVERB]:
            entries += self._find_exact_entries(lemmatize(text, candidate_pos), candidate_pos)
        return sorted(entries, key=self.table.get_count, reverse=True)

    def _matches_pos(self, entry: int, pos: str | None) -> bool:
        return pos is None or not self._has_pos_tags or self.table.get_pos(entry) == pos

    def _convert_to_stored_spelling(self, text: str) -> str:
        """Return `text` as a pack would store it: lower-case tokens with single spaces between them."""
        return " ".join(tokenize_text(text.lower().replace("_", " "), self.is_english))


def _generate_single_edits(text: str) -> set[str]:
    """Return the strings that one deletion, transposition, insertion or substitution makes of `text`."""
    letters = set(string.ascii_lowercase + text)
    edits = set()
    for index in range(len(text) + 1):
        left, right = text[:index], text[index:]
        edits.add(left + right[1:])
        edits.add(left + right[1::-1] + right[2:])
        for letter in letters:
            edits.add(left + letter + right)
            edits.add(left + letter + right[1:])
    return edits
