"""Generates a data set for hypernymy in context from a pack's sentences and WordNet (Cocos & Callison-Burch 2019)."""

import functools
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

lazy import networkx

from lexsem.io.wordnet import ANTONYM, HYPERNYM, WordNet
from lexsem.pack.tables.ppdb_format import UNLABELLED
from lexsem.psts.finder import ExampleFinder, ParaphrasePair
from lexsem.results import Example
from lexsem.text.pos import NOUN

# For each relation between two words, the (target synset, related synset) pairs that have it.
SynsetPairsByRelation = dict[str, list[tuple[str, str]]]

SPLIT_FRACTIONS = {"train": 0.8, "dev": 0.1, "test": 0.1}
OTHER_SENSE = "other sense"
_POINTER_SYMBOLS = {"meronym": "%", "holonym": "#", "antonym": ANTONYM}
_MIN_EXAMPLE_SCORE = 0.5
_EXAMPLE_CACHE_SIZE = 1 << 14
_LOUVAIN_RESOLUTION = 3


class HypernymInstance(NamedTuple):
    """A row of the data set. `label` says whether `related` is a hypernym of `target`, as each is used."""

    target: str
    target_sentence: str
    target_span: tuple[int, int]
    related: str
    related_sentence: str
    related_span: tuple[int, int]
    relation: str
    label: bool
    split: str


class NounRelations:
    """Looks up the WordNet relations between nouns."""

    def __init__(self, wordnet: WordNet) -> None:
        self.synsets = wordnet.get_synsets(NOUN)
        self.synset_keys_by_lemma = wordnet.get_sense_index(NOUN)
        self._get_ancestors = functools.cache(self._collect_ancestors)

    def find_relations(self, target: str, related: str) -> SynsetPairsByRelation:
        """Return each relation that the lemma `related` has to the lemma `target`, with its synset pairs."""
        relations: SynsetPairsByRelation = {}
        for target_key in self.synset_keys_by_lemma.get(target, ()):
            for related_key in self.synset_keys_by_lemma.get(related, ()):
                if relation := self._classify_synsets(target_key, related_key):
                    relations.setdefault(relation, []).append((target_key, related_key))
        return relations

    def _classify_synsets(self, target_key: str, related_key: str) -> str | None:
        """Return the first relation that the synset `related_key` has to the synset `target_key`, or None."""
        target_synset = self.synsets[target_key]
        holds_by_relation = {
            "synonym": target_key == related_key,
            "hypernym": related_key in self._get_ancestors(target_key),
            "hyponym": target_key in self._get_ancestors(related_key),
        }
        for relation, symbol in _POINTER_SYMBOLS.items():
            holds_by_relation[relation] = related_key in target_synset.get_targets(symbol)
        target_parents = set(target_synset.get_targets(HYPERNYM))
        holds_by_relation["sibling"] = not target_parents.isdisjoint(self.synsets[related_key].get_targets(HYPERNYM))
        return next((relation for relation, holds in holds_by_relation.items() if holds), None)

    def _collect_ancestors(self, synset_key: str) -> frozenset[str]:
        """Return the keys of a synset's hypernyms at any depth."""
        parents = self.synsets[synset_key].get_targets(HYPERNYM)
        return frozenset(parents).union(*map(self._get_ancestors, parents))


class _NounExampleFinder:
    """Finds up to `max_count` high-scoring examples for a noun that is in both the pack and WordNet.

    `paraphrase_scores` maps each such noun to its paraphrases of any relation, best first, with their scores.
    """

    def __init__(self, finder: ExampleFinder, relations: NounRelations, max_count: int) -> None:
        self._finder = finder
        self._relations = relations
        self._max_count = max_count
        self.get_examples = functools.lru_cache(_EXAMPLE_CACHE_SIZE)(self._find_examples)
        self.paraphrase_scores: dict[str, dict[str, float]] = {}
        table = finder.lookup.table
        for entry in table.get_entries_with_pos(NOUN).tolist():
            noun = table.lemmas[entry]
            if noun in relations.synset_keys_by_lemma:
                pairs = table.get_ranked_pairs(entry, list(range(UNLABELLED + 1)))
                paraphrases = [table.lemmas[paraphrase_entry] for paraphrase_entry in pairs.entry.tolist()]
                self.paraphrase_scores[noun] = dict(zip(paraphrases, pairs.score.tolist(), strict=True))

    def find_other_sense_examples(self, word: str, partner: str, excluded_synsets: set[str]) -> list[Example]:
        """Return examples of `word` in a sense that is unrelated to `partner`.

        The sense is the best paraphrase that WordNet relates to `word` only outside `excluded_synsets`, and that
        neither the pack nor WordNet relates to `partner`.
        """
        for paraphrase in self.paraphrase_scores[word]:
            relations = self._relations.find_relations(word, paraphrase)
            word_synsets = {word_key for synset_pairs in relations.values() for word_key, _ in synset_pairs}
            if not word_synsets or not word_synsets.isdisjoint(excluded_synsets):
                continue
            if paraphrase in self.paraphrase_scores[partner] or self._relations.find_relations(paraphrase, partner):
                continue
            if examples := self.get_examples(word, paraphrase):
                return examples
        return []

    def _find_examples(self, word: str, paraphrase: str) -> list[Example]:
        """Return examples of `word` in the sense of `paraphrase`. The pack may store the pair in either order."""
        score = self.paraphrase_scores[word].get(paraphrase) or self.paraphrase_scores[paraphrase][word]
        examples = self._finder.find_pair_examples(ParaphrasePair(word, NOUN, {paraphrase: 1}, score), self._max_count)
        return [example for example in examples if example.score >= _MIN_EXAMPLE_SCORE]


def generate_instances(
    finder: ExampleFinder, wordnet: WordNet, k: int, hold_out: Collection[tuple[str, str]], seed: int
) -> Iterator[HypernymInstance]:
    """Yield up to `k` instances for each pair of related nouns that is not in `hold_out`, in either order.

    For each of its two words, a hypernym pair also gives up to `k` negative instances with that word in another
    sense. A pair whose words are in different splits is dropped.
    """
    relations = NounRelations(wordnet)
    noun_finder = _NounExampleFinder(finder, relations, k)
    related_pairs = _find_related_pairs(noun_finder.paraphrase_scores, relations, hold_out)
    split_by_word = assign_lexical_splits(related_pairs, seed)
    for (target, related), pair_relations in related_pairs.items():
        if split_by_word[target] != split_by_word[related]:
            continue
        for target_example, related_example, relation in _match_examples(noun_finder, target, related, pair_relations):
            yield HypernymInstance(
                target=target,
                target_sentence=target_example.sentence,
                target_span=target_example.span,
                related=related,
                related_sentence=related_example.sentence,
                related_span=related_example.span,
                relation=relation,
                label=relation == "hypernym",
                split=split_by_word[target],
            )


def _find_related_pairs(
    paraphrase_scores: dict[str, dict[str, float]], relations: NounRelations, hold_out: Collection[tuple[str, str]]
) -> dict[tuple[str, str], SynsetPairsByRelation]:
    """Return the paraphrase pairs that WordNet relates, in both orders and sorted, with their relations.

    A pair that is a hypernym in some senses and has another relation in others is ambiguous, and is left out.
    """
    pairs = set()
    for noun, scores in paraphrase_scores.items():
        for paraphrase in scores.keys() & paraphrase_scores.keys():
            pairs.update([(noun, paraphrase), (paraphrase, noun)])
    related_pairs = {}
    for target, related in sorted(pairs):
        if (target, related) in hold_out or (related, target) in hold_out:
            continue
        pair_relations = relations.find_relations(target, related)
        is_ambiguous = "hypernym" in pair_relations and len(pair_relations) > 1
        if pair_relations and not is_ambiguous:
            related_pairs[target, related] = pair_relations
    return related_pairs


def _match_examples(
    noun_finder: _NounExampleFinder, target: str, related: str, pair_relations: SynsetPairsByRelation
) -> Iterator[tuple[Example, Example, str]]:
    """Yield an example of `target`, an example of `related` with the same rank, and the relation of the two uses."""
    relation = min(pair_relations)
    target_examples = noun_finder.get_examples(target, related)
    related_examples = noun_finder.get_examples(related, target)
    groups = [(target_examples, related_examples, relation)]
    if relation == "hypernym" and target_examples and related_examples:
        target_synsets, related_synsets = map(set, zip(*pair_relations[relation], strict=True))
        related_negatives = noun_finder.find_other_sense_examples(related, target, related_synsets)
        target_negatives = noun_finder.find_other_sense_examples(target, related, target_synsets)
        groups.append((target_examples, related_negatives, OTHER_SENSE))
        groups.append((target_negatives, related_examples, OTHER_SENSE))
    for target_group, related_group, group_relation in groups:
        for target_example, related_example in zip(target_group, related_group, strict=False):
            yield target_example, related_example, group_relation


def assign_lexical_splits(pairs: Iterable[tuple[str, str]], seed: int) -> dict[str, str]:
    """Assign each word of `pairs` to one split, in the proportions of `SPLIT_FRACTIONS`.

    Each Louvain community of the graph of pairs goes to a single split, so that few pairs cross two splits.
    """
    graph = networkx.Graph(list(pairs))
    communities = networkx.community.louvain_communities(graph, resolution=_LOUVAIN_RESOLUTION, seed=seed)
    split_sizes = dict.fromkeys(SPLIT_FRACTIONS, 0)
    split_by_word: dict[str, str] = {}
    for community in sorted(communities, key=lambda words: (-len(words), min(words))):
        split = min(SPLIT_FRACTIONS, key=lambda name: (split_sizes[name] + len(community)) / SPLIT_FRACTIONS[name])
        split_sizes[split] += len(community)
        split_by_word |= dict.fromkeys(community, split)
    return split_by_word
