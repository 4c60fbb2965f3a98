"""Word sense induction: clusters the uses of a word, and labels each cluster with paraphrases."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from lexsem.errors import UsageError
from lexsem.io.arguments import check_choice, check_integer_range, normalize_query, validate_requests
from lexsem.io.progress import create_progress_bar
from lexsem.neural.encoder import Encoder
from lexsem.neural.sense_vectors import compute_pp_bert, embed_example_groups, embed_requests
from lexsem.neural.uses import embed_uses
from lexsem.psts.finder import ExampleFinder
from lexsem.results import InducedSense, Sense
from lexsem.senses.finder import SenseFinder
from lexsem.senses.uses import LinkageThreshold, cluster_uses
from lexsem.substitution.substituter import Substituter
from lexsem.substitution.targets import Request
from lexsem.vectors.nearest import normalize_rows

METHODS = "contexts", "paraphrases"
MAX_USES = 10_000

# A cluster's label words come from the substitutes of its most typical uses.
_LABEL_USE_COUNT = 5
_SUBSTITUTES_PER_USE = 20
_MAX_LABEL_WORDS = 5

# The vector of one of the pack's senses comes from the examples of its first paraphrases.
_PARAPHRASES_PER_SENSE = 4
_EXAMPLES_PER_PARAPHRASE = 8


class Inducer(NamedTuple):
    """Induces word senses with an encoder and the components of one pack."""

    encoder: Encoder
    substituter: Substituter
    sense_finder: SenseFinder
    get_example_finder: Callable[[], ExampleFinder]  # raises for a pack without sentences

    def induce_senses(
        self, word: str, sentences: Iterable[Any], pos: str | None, k: int | None, method: str | None, progress: bool
    ) -> list[InducedSense]:
        """Group the uses of `word` in `sentences` by sense, largest group first. See `Lexicon.induce`."""
        method = check_choice(method or METHODS[0], METHODS, "method")
        word = normalize_query(word)
        check_integer_range(1, MAX_USES, k=k)
        if k and method != "contexts":
            raise UsageError("k applies only to the method contexts; with paraphrases, the pack determines the senses")
        requests = _parse_uses(word, sentences, pos)
        if not requests:
            return []
        if method == "contexts":
            senses = self._cluster_by_context(word, requests, k, progress)
        else:
            senses = self._assign_to_pack_senses(word, requests, pos)
        return sorted(senses, key=lambda sense: -len(sense.members))

    def _cluster_by_context(
        self, word: str, requests: list[Request], cluster_count: int | None, progress: bool
    ) -> list[InducedSense]:
        """Cluster the vectors of the uses, and label the clusters. A `cluster_count` of None uses a threshold."""
        vectors = []
        with create_progress_bar("reading", progress, len(requests), "sentences") as progress_bar:
            for vector in embed_uses(self.encoder, requests, self.substituter.lookup.is_english):
                vectors.append(vector)
                progress_bar.update()
        clusters = cluster_uses(np.array(vectors), cluster_count or LinkageThreshold())
        scores_by_cluster = []
        for members in clusters:
            typical_requests = [requests[index] for index in members[:_LABEL_USE_COUNT]]
            scores_by_cluster.append(self._average_substitute_scores(typical_requests))
        return _label_clusters(word, clusters, scores_by_cluster)

    def _average_substitute_scores(self, requests: list[Request]) -> dict[str, float]:
        """Return each substitute lemma's mean score over `requests`. It scores 0 where it is not among the best."""
        mean_scores = defaultdict[str, float](float)
        for substitutes in self.substituter.rank_substitutes(requests, slice(_SUBSTITUTES_PER_USE), None, False):
            for substitute in substitutes:
                mean_scores[substitute.lemma] += substitute.score / len(requests)
        return mean_scores

    def _assign_to_pack_senses(self, word: str, requests: list[Request], pos: str | None) -> list[InducedSense]:
        """Assign each use to the pack's sense with the nearest vector (Cocos & Callison-Burch 2019)."""
        finder = self.get_example_finder()
        senses = []
        sense_vectors = []
        for sense in self._find_pack_senses(word, requests, pos):
            vector = self._embed_sense(finder, word, sense)
            if vector is not None:
                senses.append(sense)
                sense_vectors.append(vector)
        if not senses:
            raise UsageError(f"the pack has no senses with examples for {word!r}; the method contexts needs none")

        cosines = embed_requests(self.encoder, requests) @ normalize_rows(np.array(sense_vectors)).T
        nearest_senses = cosines.argmax(axis=1)
        typical_first = np.argsort(-cosines.max(axis=1), kind="stable")
        induced_senses = []
        for sense_index, sense in enumerate(senses):
            if members := typical_first[nearest_senses[typical_first] == sense_index].tolist():
                induced_senses.append(InducedSense(sense.label, sense.words, members))
        return induced_senses

    def _find_pack_senses(self, word: str, requests: list[Request], pos: str | None) -> list[Sense]:
        """Return the pack's senses of `word`. Without `pos`, use the entry that most of `requests` resolve to."""
        if pos:
            entry = self.substituter.lookup.find_best_entry(word, pos)
        else:
            targets = self.substituter.build_context_features(requests).contexts.targets
            [(entry, _)] = Counter(target.entry for target in targets).most_common(1)
        if entry is None:
            return []
        return [cluster.sense for cluster in self.sense_finder.find_entry_senses(entry)]

    def _embed_sense(self, finder: ExampleFinder, word: str, sense: Sense) -> np.ndarray | None:
        """Return the mean PP-BERT vector of a sense's first paraphrases, weighted by their paraphrase scores.

        Return None if none of them has an example.
        """
        paraphrase_scores = []
        example_groups = []
        for paraphrase in sense.words[:_PARAPHRASES_PER_SENSE]:
            pair = finder.resolve_pair(word, paraphrase, sense.pos)
            if pair is not None and (examples := finder.find_pair_examples(pair, _EXAMPLES_PER_PARAPHRASE)):
                paraphrase_scores.append(pair.score)
                example_groups.append(examples)
        if not example_groups:
            return None
        vector_groups = embed_example_groups(self.encoder, example_groups)
        paraphrase_vectors = []
        for examples, target_vectors in zip(example_groups, vector_groups, strict=True):
            paraphrase_vectors.append(compute_pp_bert(target_vectors, [example.score for example in examples]))
        return np.average(paraphrase_vectors, 0, paraphrase_scores)


def _parse_uses(word: str, sentences: Iterable[Any], pos: str | None) -> list[Request]:
    """Return a validated request for each of `sentences`: a string that contains `word`, or a (sentence, span)."""
    if isinstance(sentences, str) or not isinstance(sentences, Iterable):
        raise UsageError("expected a list of sentences")
    uses = [(sentence, word) if isinstance(sentence, str) else sentence for sentence in sentences]
    if len(uses) > MAX_USES:
        raise UsageError(f"cannot cluster {len(uses):,} uses: the limit is {MAX_USES:,}; pass a sample")
    parse_use = functools.partial(Request.from_arguments, pos=pos)
    return validate_requests(uses, parse_use, range(2, 3), "a sentence or (sentence, span)")


def _label_clusters(
    word: str, clusters: list[list[int]], scores_by_cluster: list[dict[str, float]]
) -> list[InducedSense]:
    """Label each cluster of the uses of `word` with its most distinctive substitutes.

    A substitute's score is multiplied by the cluster's share of its total score, since one that fits every cluster
    identifies none. Labels that earlier clusters took are ranked last.
    """
    senses: list[InducedSense] = []
    for members, scores in zip(clusters, scores_by_cluster, strict=True):
        used_labels = {sense.label for sense in senses}
        sort_keys = {}
        for lemma, score in scores.items():
            total_score = sum(cluster_scores.get(lemma, 0) for cluster_scores in scores_by_cluster)
            distinctiveness = score**2 / total_score
            sort_keys[lemma] = (lemma in used_labels, -distinctiveness)
        sort_keys.pop(word.lower(), None)
        label_words = sorted(sort_keys, key=sort_keys.__getitem__)[:_MAX_LABEL_WORDS]
        senses.append(InducedSense(label_words[0] if label_words else word, label_words, members))
    return senses
