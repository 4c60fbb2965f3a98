"""Opens a pack's tables, and constructs each algorithm with the tables that it needs."""

import os
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from lexsem.errors import NO_ENCODER_MESSAGE, PackError, UsageError
from lexsem.io import StrPath
from lexsem.pack import Pack
from lexsem.pack.tables.antonyms import AntonymTable
from lexsem.pack.tables.lookup import Lookup
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.pack.tables.translations import TranslationTable
lazy from lexsem.intensity.comparator import IntensityComparator
lazy from lexsem.intensity.resources import IntensityResources
lazy from lexsem.intensity.word_scores import load_word_scores
lazy from lexsem.neural.encoder import Encoder
lazy from lexsem.neural.induction import Inducer
lazy from lexsem.neural.substitution import Reranker
lazy from lexsem.pack.tables.adjectives import AdjectiveTable
lazy from lexsem.pack.tables.patterns import PatternTable
lazy from lexsem.pack.tables.sentences import SentenceTable
lazy from lexsem.psts.finder import ExampleFinder
lazy from lexsem.psts.ranker import load_ranker
lazy from lexsem.senses.explanation import Explainer
lazy from lexsem.senses.finder import SenseFinder
lazy from lexsem.similarity.scorer import SimilarityScorer
lazy from lexsem.substitution.substituter import Substituter
lazy from lexsem.vectors.space import Vectors


class Components:
    """The tables and algorithms of one pack, each created on first use.

    A table whose part the pack lacks raises the `PackError` that names the command to build it. The parameters are
    those of `lexsem.load`. An instance pickles as its arguments, so another process maps the pack again.
    """

    def __init__(
        self,
        pack: Pack,
        vectors: StrPath | Vectors | None = None,
        encoder: StrPath | Encoder | bool | None = None,
        socal: StrPath | Mapping[str, float] | None = None,
    ) -> None:
        if encoder is True and not pack.is_english:
            raise UsageError("the default encoder is English; name a model for the language of this pack")
        self.pack = pack
        self.encoder = None if encoder is None or encoder is False else Encoder.from_argument(encoder)
        self.socal = None if socal is None else load_word_scores(socal)
        self.vectors_argument = Path(vectors).absolute() if isinstance(vectors, str | os.PathLike) else vectors
        self._user_vectors = None if vectors is None else Vectors.from_argument(vectors, pack.manifest["language"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Components, (self.pack, self._user_vectors, self.encoder, self.socal)

    @cached_property
    def without_encoder(self) -> Components:
        """The same pack and vectors, for worker processes that need not load the encoder."""
        return self if self.encoder is None else Components(self.pack, self._user_vectors)

    def require_encoder(self) -> Encoder:
        """Return the encoder, or raise `UsageError` if none was loaded."""
        if self.encoder is None:
            raise UsageError(NO_ENCODER_MESSAGE)
        return self.encoder

    @cached_property
    def paraphrases(self) -> ParaphraseTable:
        """The paraphrase table."""
        return ParaphraseTable(self.pack)

    @cached_property
    def lookup(self) -> Lookup:
        """The look-up from a user's text to entries of the paraphrase table."""
        return Lookup(self.paraphrases, self.pack.is_english)

    @cached_property
    def translations(self) -> TranslationTable:
        """The translation table."""
        return TranslationTable(self.pack.get_part("translations"))

    @cached_property
    def vectors(self) -> Vectors:
        """The user's vectors, or else the pack's."""
        return Vectors.from_pack(self.pack) if self._user_vectors is None else self._user_vectors

    @property
    def optional_translations(self) -> TranslationTable | None:
        """The translation table, or None if the pack has none."""
        return self.translations if self.pack.has_part("translations") else None

    @property
    def optional_vectors(self) -> Vectors | None:
        """As `vectors`, or None if there are none."""
        return self.vectors if self.pack.has_part("vectors") else self._user_vectors

    @cached_property
    def similarity_scorer(self) -> SimilarityScorer:
        """The word similarity model. A pack in another language may have only paraphrases, or only vectors."""
        if not self.pack.has_part("paraphrases") and self.optional_vectors is not None:
            return SimilarityScorer(None, None, self.vectors)
        return SimilarityScorer(self.lookup, self.optional_translations, self.optional_vectors)

    @cached_property
    def sense_finder(self) -> SenseFinder:
        """The finder for the default clustering method."""
        has_external_vectors = "translations" in self.pack.parts and "vectors" not in self.pack.parts
        return SenseFinder(self.lookup, self.optional_translations, self.optional_vectors, has_external_vectors)

    def create_sense_finder(
        self, method: str | None, similarity: str | None, silhouette: str | None, entailment: bool
    ) -> SenseFinder:
        """Return a finder with the options of `Lexicon.senses`. Raise `PackError` if they need a missing part."""
        finder = self.sense_finder.apply_options(method, similarity, silhouette, entailment)
        if "vectors" in (similarity, silhouette) and finder.vectors is None:
            self.pack.get_part("vectors")
        if "translation" in (similarity, silhouette) and finder.translations is None:
            self.pack.get_part("translations")
        return finder

    @cached_property
    def explainer(self) -> Explainer:
        """The assembler of `Lexicon.explain`'s results. It opens the sentences only when examples are requested."""
        if not self.pack.has_part("sentences"):
            return Explainer(self.sense_finder, None)
        return Explainer(self.sense_finder, lambda *arguments: self.example_finder.add_examples(*arguments))

    @cached_property
    def substituter(self) -> Substituter:
        """The substitution pipeline, which reranks with the encoder if one is loaded."""
        create_reranker = None if self.encoder is None else partial(Reranker, self.encoder)
        return Substituter(
            self.lookup,
            self.optional_vectors,
            lambda entry: self.sense_finder.find_entry_senses(entry),
            create_reranker,
        )

    @cached_property
    def intensity_resources(self) -> IntensityResources:
        """The tables that intensity is computed from. `PackError` is raised unless the pack is English."""
        if not self.pack.is_english:
            language = self.pack.manifest["language"]
            raise PackError(f"intensity is for English, and the language of {self.pack.path} is {language}")
        return IntensityResources(
            AdjectiveTable(self.pack.get_part("adjectives")),
            PatternTable(self.pack.get_part("patterns")),
            AntonymTable(self.pack.get_part("antonyms")),
            self.lookup,
            self.vectors,
            self.socal,
        )

    @cached_property
    def intensity_comparator(self) -> IntensityComparator:
        """The comparator of adjective intensity."""
        return IntensityComparator(self.intensity_resources)

    @cached_property
    def example_finder(self) -> ExampleFinder:
        """The finder of example sentences."""
        sentences = SentenceTable(self.pack.get_part("sentences"), self.pack.is_english)
        sentences.check_translations(self.translations)
        return ExampleFinder(
            sentences, self.translations, self.lookup, self.optional_vectors, partial(load_ranker, self.pack)
        )

    @cached_property
    def inducer(self) -> Inducer:
        """The word sense inducer. `UsageError` is raised if no encoder is loaded."""
        encoder = self.require_encoder()
        return Inducer(encoder, self.substituter, self.sense_finder, lambda: self.example_finder)
