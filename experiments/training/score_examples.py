"""Computes the features of the labelled pairs in builds of several kinds, so that one score suits them all."""

import dataclasses
import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments.datasets import wordnet
from experiments.labels import pairs as labels
from experiments.support.common import find_data_files
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.builders.bitext.align import Linking, align_shards
from lexsem.builders.bitext.build import count_corpus, gather_evidence
from lexsem.builders.bitext.counts import CorpusCounts
from lexsem.builders.bitext.embedding import train_bitext_vectors
from lexsem.builders.bitext.readers import ReaderOptions, open_bitexts
from lexsem.builders.bitext.runner import Runner
from lexsem.builders.bitext.shards import Shard, split_into_shards
from lexsem.builders.scoring.features import FeatureExtractor
from lexsem.evaluation.substitution import normalize_spelling
from lexsem.io.discovery import find_sources
from lexsem.io.report import Report
from lexsem.models.network import FeatureColumns
from lexsem.text.pos import COARSE_TAGS, OTHER
from lexsem.vectors.space import Vectors


class BuildSpec(NamedTuple):
    """One build. It uses the largest shard of each of `languages`, or every shard if that is None.

    An untagged build treats English like a language that has no tagger.
    """

    name: str
    languages: list[str] | None
    min_count: int
    is_tagged: bool


FULL_BUILD = BuildSpec("28 languages", None, min_count=3, is_tagged=True)
SMALL_BUILDS = [
    BuildSpec("French", ["fr"], min_count=2, is_tagged=True),
    BuildSpec("German", ["de"], min_count=2, is_tagged=True),
    BuildSpec("Spanish", ["es"], min_count=2, is_tagged=True),
    BuildSpec("Romanian", ["ro"], min_count=1, is_tagged=True),
    BuildSpec("three languages", ["cs", "fi", "pt"], min_count=2, is_tagged=True),
    BuildSpec("German, untagged", ["de"], min_count=2, is_tagged=False),
    BuildSpec("Dutch, untagged", ["nl"], min_count=1, is_tagged=False),
]
_ABLATION_INTERVAL = 10  # each ablation applies to one source in this many


class Examples(NamedTuple):
    """Candidate pairs with their features. Each field has a value for each pair."""

    build_names: np.ndarray
    group_ids: np.ndarray  # one id for each source in each build
    pairs: list[labels.Pair]
    features: FeatureColumns


def load_examples() -> Examples:
    """Return the examples of all builds, from a cache file that must be deleted after a feature changes."""
    cache_path = CACHE_DIRECTORY / "score-examples.pickle"
    if not cache_path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as directory:
            report = Report()
            bitexts = open_bitexts(find_data_files("bitext/*"), ReaderOptions(), report)
            shards = split_into_shards(bitexts, Path(directory), report).shards
            align_shards(shards, Linking(), report, Runner(progress=True))
            examples = concatenate_examples(list(run_builds(shards, Path(directory))))
            cache_path.write_bytes(pickle.dumps(tuple(examples)))
    return Examples(*pickle.loads(cache_path.read_bytes()))


def run_builds(shards: list[Shard], directory: Path) -> Iterator[Examples]:
    """Yield the examples of `FULL_BUILD`, and then of each of `SMALL_BUILDS`. Each overwrites the previous counts."""
    counts = count_corpus(shards, directory, "en", FULL_BUILD.min_count, Runner())
    text_sources = find_sources(find_data_files("text/*"))
    full_vectors = train_bitext_vectors(shards, text_sources, True, directory, progress=True).vectors
    yield extract_examples(FULL_BUILD, counts, full_vectors)
    for spec in SMALL_BUILDS:
        build_shards = [find_largest_shard(shards, language) for language in spec.languages]
        counts = count_corpus(build_shards, directory, "en" if spec.is_tagged else "untagged", spec.min_count, Runner())
        if spec.is_tagged:
            vectors = full_vectors
        else:  # a pack in another language has only its own vectors
            trained = train_bitext_vectors(build_shards, [], False, directory, progress=False)
            vectors = trained.vectors if trained.is_reliable else None
        yield extract_examples(spec, counts, vectors)


def find_largest_shard(shards: list[Shard], language: str) -> Shard:
    return max((shard for shard in shards if shard.group.pivot == language), key=lambda shard: shard.character_count)


def extract_examples(spec: BuildSpec, counts: CorpusCounts, vectors: Vectors | None) -> Examples:
    """Return all the candidate pairs of the build's labelled sources, except those of the similarity test sets."""
    evidence_names = gather_evidence(counts, spec.min_count, Runner())

    def create_extractor(vectors: Vectors | None, antonyms: list[wordnet.Link]) -> FeatureExtractor:
        evidence_batches = map(counts.load_array, evidence_names)
        return FeatureExtractor.from_counts(counts, spec.is_tagged, evidence_batches, vectors, antonyms)

    antonyms = wordnet.load_antonyms("indirect") if spec.is_tagged else set()
    extractor = create_extractor(vectors, [link for link in antonyms if not wordnet.is_hidden(link)])
    labelled_sources = collect_labelled_sources(spec)
    lemmas = list(map(normalize_spelling, counts.load_words("lemmas")))
    if spec.is_tagged:
        pos_tags = [COARSE_TAGS[pos] for pos in extractor.entries.pos]
    else:  # take the part of speech from the labels
        pos_by_lemma = dict(sorted(labelled_sources))
        pos_tags = [pos_by_lemma.get(lemma, OTHER) for lemma in lemmas]
    is_labelled = np.array([key in labelled_sources for key in zip(lemmas, pos_tags, strict=True)])
    evidence = np.concatenate([batch[is_labelled[batch["source"]]] for batch in map(counts.load_array, evidence_names)])
    features = extractor.compute_features(evidence)

    # Users' words may be missing from the vectors or from WordNet, and their own vectors may have no contexts.
    # So some sources get their features with each of those resources removed.
    word_vectors = Vectors(vectors.vocabulary, vectors.plain.matrix) if vectors else None
    without_vectors = create_extractor(None, [])
    without_contexts = create_extractor(word_vectors, [])
    without_antonyms = dataclasses.replace(extractor, antonyms=without_vectors.antonyms)
    for remainder, ablated_extractor in enumerate([without_vectors, without_contexts, without_antonyms]):
        is_ablated = evidence["source"] % _ABLATION_INTERVAL == remainder
        if is_ablated.any():
            for name, values in ablated_extractor.compute_features(evidence[is_ablated]).items():
                features[name][is_ablated] = values

    entry_pairs = evidence[["source", "target"]].tolist()
    pairs = [(lemmas[source], lemmas[target], pos_tags[source]) for source, target in entry_pairs]
    keep_mask = np.array([not labels.is_reserved(source, target) for source, target, _ in pairs])
    return Examples(
        build_names=np.full(keep_mask.sum(), spec.name),
        group_ids=evidence["source"][keep_mask],
        pairs=[pairs[index] for index in np.flatnonzero(keep_mask)],
        features={name: values[keep_mask].astype(np.float32) for name, values in features.items()},
    )


def collect_labelled_sources(spec: BuildSpec) -> set[tuple[str, str]]:
    """Return each (lemma, part of speech) that has votes or ratings, or for the full build a WordNet antonym."""
    sources = set(labels.load_substitute_votes())
    for source, _, pos in labels.load_human_ratings() | labels.load_model_ratings():
        sources.add((source, pos))
    if spec == FULL_BUILD:
        for lemma, antonym, pos in wordnet.load_antonyms("direct"):
            sources.update([(lemma, pos), (antonym, pos)])
    return sources


def concatenate_examples(builds: list[Examples]) -> Examples:
    """Concatenate the examples of `builds`, and renumber their groups consecutively."""
    group_keys = [build.group_ids.astype(np.int64) + (index << 32) for index, build in enumerate(builds)]
    _, group_ids = np.unique(np.concatenate(group_keys), return_inverse=True)
    return Examples(
        build_names=np.concatenate([build.build_names for build in builds]),
        group_ids=group_ids,
        pairs=[pair for build in builds for pair in build.pairs],
        features={name: np.concatenate([build.features[name] for build in builds]) for name in builds[0].features},
    )
