"""`load`, and the `Lexicon` whose methods are the public queries. Each method delegates to an algorithm."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from lexsem.components import Components
from lexsem.io import StrPath
from lexsem.io.arguments import make_limit_slice
from lexsem.io.display import Results
from lexsem.pack import STARTER_PATH, Pack
from lexsem.pack.tables.ppdb_format import STRONG_SCORE
from lexsem.pack.tables.queries import find_paraphrases, find_rules, find_translations
from lexsem.results import (
    Answer,
    Augmented,
    Comparison,
    Entry,
    Example,
    Graded,
    Graph,
    InducedSense,
    Inventory,
    Paraphrase,
    Rule,
    Scale,
    Sense,
    Substitute,
    Tagged,
    Translation,
)
from lexsem.text.pos import parse_coarse_pos
lazy from lexsem.applications.augmentation.augmenter import Augmenter
lazy from lexsem.applications.augmentation.files import augment_file
lazy from lexsem.intensity.comparator import Method
lazy from lexsem.intensity.jjgraph import JJGraph
lazy from lexsem.neural.encoder import Encoder
lazy from lexsem.neural.sense_vectors import SenseVectors, build_sense_vectors
lazy from lexsem.psts.finder import Meaning
lazy from lexsem.senses.batch import iterate_inventories
lazy from lexsem.senses.graph import build_graph
lazy from lexsem.substitution.substituter import Ranker
lazy from lexsem.substitution.targets import parse_requests
lazy from lexsem.vectors.pack_constraints import specialize_with_paraphrases
lazy from lexsem.vectors.space import Vectors


def load(
    pack: StrPath | None = None,
    vectors: StrPath | Vectors | None = None,
    encoder: "StrPath | Encoder | bool | None" = None,  # noqa: UP037
    *,
    socal: StrPath | Mapping[str, float] | None = None,
) -> Lexicon:
    """Open a pack. The time that this takes does not depend on the pack's size.

    Parameters
    ----------
    pack : path, optional
        The pack's directory. By default, the English starter pack that ships with lexsem.
    vectors : path or Vectors, optional
        Word vectors to use instead of the pack's: a `Vectors`, or the file or pack that holds them.
    encoder : bool, str, path or Encoder, optional
        A pretrained model that ranks substitutes and separates senses: True for the default, or a model's name or
        directory. It needs the `neural` extra.
    socal : path or mapping, optional
        Words with signed scores, such as your copy of SO-CAL's adjectives, as further evidence of intensity.

    Returns
    -------
    Lexicon
        The object that answers queries from the pack.

    Raises
    ------
    PackError
        If the pack is missing or damaged.
    ModelError
        If the encoder cannot be loaded.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().paraphrases("mistakes", k=1)[0].text
    'error'
    """
    return Lexicon(Pack(pack), vectors, encoder, socal)


class Lexicon:
    """Answers queries from one pack. Create one with `load`.

    It is thread-safe, and keeps answering from the files that it opened while the pack is rebuilt. It pickles as the
    pack's path. A query for an unknown word returns an empty list.

    Parameters
    ----------
    pack : Pack
        The open pack.
    vectors, encoder, socal
        As in `load`.

    Examples
    --------
    >>> import lexsem
    >>> lex = lexsem.load()
    >>> lex.paraphrases("no such phrase")
    []
    """

    def __init__(
        self,
        pack: Pack,
        vectors: StrPath | Vectors | None = None,
        encoder: "StrPath | Encoder | bool | None" = None,  # noqa: UP037
        socal: StrPath | Mapping[str, float] | None = None,
    ) -> None:
        self.pack = pack
        self.components = Components(pack, vectors, encoder, socal)
        self.encoder = self.components.encoder

    def __reduce__(self) -> tuple[Any, ...]:
        path = None if self.pack.path == STARTER_PATH else self.pack.path
        return partial(load, socal=self.components.socal), (path, self.components.vectors_argument, self.encoder)

    def __repr__(self) -> str:
        arguments = [] if self.pack.path == STARTER_PATH else [repr(str(self.pack.path))]
        if self.encoder:
            arguments.append(f"encoder={self.encoder.name!r}")
        return f"lexsem.load({', '.join(arguments)})"

    @property
    def vectors(self) -> Vectors:
        """The word vectors that were passed to `load`, or else the pack's."""
        return self.components.vectors

    def paraphrases(
        self,
        word: str,
        pos: str | None = None,
        k: int | None = 20,
        *,
        relations: str | Iterable[str] | None = None,
        lemmas: bool = True,
    ) -> Results[Paraphrase]:
        """Return the paraphrases of a word, best first.

        Parameters
        ----------
        word : str
            A word or phrase, in any inflection or case.
        pos : str, optional
            The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.
        k : int or None
            The maximum number of results, or None for all.
        relations : str or list of str, optional
            The PPDB relations to return. By default, antonyms are left out, and in a built pack so are merely related
            words and other forms of the word.
        lemmas : bool
            Whether to return the lemmas that paraphrase the word's lemma. If False, return the rules stored for this
            exact form.

        Returns
        -------
        Results of Paraphrase
            Scores are on PPDB 2.0's scale, about 1 to 5.

        References
        ----------
        Bannard & Callison-Burch (2005), "Paraphrasing with Bilingual Parallel Corpora".

        Examples
        --------
        >>> import lexsem
        >>> lexsem.load().paraphrases("Mistakes", k=1)
        [Paraphrase(text='error', pos='n', score=..., relation='Equivalence')]
        """
        return Results(
            find_paraphrases(self.components.lookup, word, _parse_pos(pos), make_limit_slice(k), relations, lemmas),
            Paraphrase,
        )

    def similarity(self, one: str, other: str, pos: str | None = None) -> float:
        """Return the similarity in meaning of two words. Antonyms score low.

        Parameters
        ----------
        one, other : str
            The two words or phrases.
        pos : str, optional
            The part of speech of both. By default, the one in which they are most similar.

        Returns
        -------
        float
            From 0 to 1, or nan if either word is unknown.

        Examples
        --------
        >>> import lexsem
        >>> lex = lexsem.load()
        >>> lex.similarity("doctor", "physician") > lex.similarity("doctor", "nurse")
        True
        """
        return self.components.similarity_scorer.compute_similarity(one, other, _parse_pos(pos))

    def specialize(
        self,
        vectors: StrPath | Vectors,
        method: str = "paragram",
        *,
        min_score: float = STRONG_SCORE,
        threads: int | None = None,
        progress: bool = False,
    ) -> Vectors:
        """Return a copy of `vectors` that is fitted to the pack's paraphrases and antonyms.

        Parameters
        ----------
        vectors : path or Vectors
            The vectors to specialize, which are not modified.
        method : {"paragram", "retrofit", "counterfit"}
            The algorithm.
        min_score : float
            The minimum score of a paraphrase that is used as a synonym.
        threads : int, optional
            The number of threads. By default, one for each core.
        progress : bool
            Whether to show a progress bar on a terminal.

        Returns
        -------
        Vectors
            The specialized vectors.

        Raises
        ------
        UsageError
            If no paraphrase reaches `min_score`, or the vectors are of another language.

        References
        ----------
        Wieting et al. (2015) for PARAGRAM, Faruqui et al. (2015) for retrofitting, and Mrkšić et al. (2016) for
        counter-fitting.

        Examples
        --------
        >>> import lexsem
        >>> vectors = lexsem.Vectors(["begin", "commence"], [[1, 0], [0, 1]])
        >>> lexsem.load().specialize(vectors, "retrofit").similarity("begin", "commence") > 0.5
        True
        """
        return specialize_with_paraphrases(
            vectors, self.components.paraphrases, self.pack.manifest["language"], method, min_score, threads, progress
        )

    def rules(self, phrase: str, pos: str | None = None) -> Results[Rule]:
        """Return every stored rule for an exact phrase or syntactic pattern, best first.

        Parameters
        ----------
        phrase : str
            The rule's source side. It is not lemmatized.
        pos : str, optional
            The part of speech to keep. By default, all.

        Returns
        -------
        Results of Rule
            The rules, with all the fields that the pack stores.

        Examples
        --------
        >>> import lexsem
        >>> lexsem.load().rules("bought")[0].phrase
        'bought'
        """
        return Results(find_rules(self.components.lookup, phrase, _parse_pos(pos)), Rule)

    def translations(self, word: str, pos: str | None = None, k: int | None = 20) -> Results[Translation]:
        """Return the foreign phrases that a word was aligned to, most frequent first.

        Parameters
        ----------
        word : str
            A word or phrase, in any inflection or case.
        pos : str, optional
            The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.
        k : int or None
            The maximum number of results, or None for all.

        Returns
        -------
        Results of Translation
            Each with its language and alignment count.

        Raises
        ------
        PackError
            If the pack has no translations.

        Examples
        --------
        >>> import lexsem
        >>> "Hund" in [translation.text.title() for translation in lexsem.load().translations("dog")]
        True
        """
        return Results(
            find_translations(
                self.components.translations, self.components.lookup, word, _parse_pos(pos), make_limit_slice(k)
            ),
            Translation,
        )

    def senses(
        self,
        word: str,
        pos: str | None = None,
        *,
        method: str | None = None,
        similarity: str | None = None,
        silhouette: str | None = None,
        entailment: bool = False,
        lemmas: bool = True,
        examples: int = 0,
    ) -> Results[Sense]:
        """Cluster the best paraphrases of a word into senses, most frequent first.

        Parameters
        ----------
        word : str
            A word or phrase, in any inflection or case.
        pos : str, optional
            The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.
        method : {"learned", "spectral", "hgfc", "semclust"}, optional
            The clustering algorithm. The default is "learned", or "spectral" if any of the next three options is set.
            "hgfc" is hierarchical graph factorization clustering.
        similarity : {"paraphrase", "paraphrase-cosine", "paraphrase-js", "vectors", "translation"}, optional
            The similarity that the published algorithms cluster by.
        silhouette : str, optional
            The similarity, from the same choices, whose silhouette coefficient selects the number of senses.
        entailment : bool
            Whether to weight `similarity` by the probability of an entailment relation.
        lemmas : bool
            As in `paraphrases`.
        examples : int
            The maximum number of example sentences for each sense.

        Returns
        -------
        Results of Sense
            Their weights sum to 1.

        Raises
        ------
        PackError
            If the pack has no part that the options need: sentences, translations or vectors.

        References
        ----------
        Cocos & Callison-Burch (2016), "Clustering Paraphrases by Word Sense".

        Examples
        --------
        >>> import lexsem
        >>> any("insect" in sense.words for sense in lexsem.load().senses("bug", "n"))
        True
        """
        finder = self.components.create_sense_finder(method, similarity, silhouette, entailment)
        senses = finder.find_senses(word, _parse_pos(pos), lemmas)
        return Results(
            self.components.example_finder.add_examples(word, senses, examples) if examples else senses, Sense
        )

    def graph(self, word: str, pos: str | None = None) -> Graph | None:
        """Return the graph of the paraphrases in a word's senses.

        Parameters
        ----------
        word : str
            A word or phrase, in any inflection or case.
        pos : str, optional
            The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.

        Returns
        -------
        Graph or None
            Two nodes are linked if one is a strong paraphrase of the other. None if the word has no senses.

        Examples
        --------
        >>> import lexsem
        >>> "insect" in [node.text for node in lexsem.load().graph("bug", "n").nodes]
        True
        """
        return build_graph(self.components.sense_finder, word, _parse_pos(pos))

    def sense_levels(
        self, word: str, pos: str | None = None, *, similarity: str | None = None, entailment: bool = False
    ) -> list[list[Sense]]:
        """Return a word's senses at each level of hierarchical graph factorization clustering (HGFC).

        Parameters
        ----------
        word : str
            A word or phrase, in any inflection or case.
        pos : str, optional
            The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.
        similarity, entailment
            The clustering options of `senses`.

        Returns
        -------
        list of list of Sense
            The coarsest level comes first. A paraphrase may be in several senses of one level.

        References
        ----------
        Cocos & Callison-Burch (2016), "Clustering Paraphrases by Word Sense".

        Examples
        --------
        >>> import lexsem
        >>> levels = lexsem.load().sense_levels("bug", "n")
        >>> len(levels[0]) <= len(levels[-1])
        True
        """
        return self.components.create_sense_finder("hgfc", similarity, None, entailment).find_sense_levels(
            word, _parse_pos(pos)
        )

    def all_senses(
        self,
        pos: str | None = None,
        *,
        method: str | None = None,
        similarity: str | None = None,
        silhouette: str | None = None,
        entailment: bool = False,
        processes: int | None = None,
    ) -> Iterator[Inventory]:
        """Iterate over the senses of every lemma in the pack, in the pack's order.

        Parameters
        ----------
        pos : str, optional
            The part of speech to keep. By default, all.
        method, similarity, silhouette, entailment
            The clustering options of `senses`.
        processes : int, optional
            The number of worker processes. By default, one for each core.

        Returns
        -------
        iterator of Inventory
            One for each lemma and part of speech that has senses.

        Examples
        --------
        >>> import lexsem
        >>> next(lexsem.load().all_senses("r", processes=1)).pos
        'r'
        """
        create_finder = partial(
            self.components.without_encoder.create_sense_finder, method, similarity, silhouette, entailment
        )
        return iterate_inventories(create_finder, _parse_pos(pos), processes)

    def cluster(
        self,
        words: Iterable[str],
        target: str | None = None,
        pos: str | None = None,
        *,
        method: str | None = None,
        similarity: str | None = None,
        silhouette: str | None = None,
        entailment: bool = False,
    ) -> Results[Sense]:
        """Cluster your own words as senses of `target`.

        Parameters
        ----------
        words : iterable of str
            The words to cluster. Each keeps its spelling, and only exact repeats are dropped.
        target : str, optional
            The word that they paraphrase.
        pos : str, optional
            Their part of speech. By default, the target's, or else the most frequent among `words`.
        method, similarity, silhouette, entailment
            The clustering options of `senses`.

        Returns
        -------
        Results of Sense
            The clusters, with the heaviest first.

        References
        ----------
        Cocos & Callison-Burch (2016), "Clustering Paraphrases by Word Sense".

        Examples
        --------
        >>> import lexsem
        >>> [sense.words for sense in lexsem.load().cluster(["errors", "insect", "mistake", "pest"], target="bug")]
        [['insect', 'pest'], ['mistake', 'errors']]
        """
        finder = self.components.create_sense_finder(method, similarity, silhouette, entailment)
        return Results(finder.cluster_words(words, target, _parse_pos(pos)), Sense)

    def substitutes(
        self,
        sentence: str,
        target: str | tuple[int, int],
        pos: str | None = None,
        k: int | None = 10,
        candidates: Iterable[str] | None = None,
        *,
        method: str | Ranker | None = None,
        promote: bool = False,
    ) -> Results[Substitute]:
        """Return the words that can replace a target in its sentence, best first.

        Parameters
        ----------
        sentence : str
            The context.
        target : str or (int, int)
            A word or phrase, which is found at its first occurrence, or a character span.
        pos : str, optional
            The target's part of speech. By default, the tagger's.
        k : int or None
            The maximum number of results, or None for all.
        candidates : iterable of str, optional
            Words to rank instead of the pack's paraphrases.
        method : str or callable, optional
            The ranker: "encoder", which is the default if one is loaded; "learned", the default otherwise; "addcos",
            "baladdcos", "mult" or "balmult"; or a function from a sentence, a span and a list of lemmas to their
            scores, such as a `Context2Vec`.
        promote : bool
            Whether to move the sense that fits the sentence best to the top.

        Returns
        -------
        Results of Substitute
            Each has the target's inflection and case.

        Raises
        ------
        RequestError
            If the sentence is empty, or does not contain the target.

        References
        ----------
        Melamud, Levy & Dagan (2015) for the four cosine measures, and Cocos, Apidianaki & Callison-Burch (2017) for
        sense promotion.

        Examples
        --------
        >>> import lexsem
        >>> lexsem.load().substitutes("He runs a small company.", "runs", k=1)[0].sentence
        'He operates a small company.'
        """
        return Results(
            self.substitutes_batch([(sentence, target, pos, candidates)], k, method=method, promote=promote)[0],
            Substitute,
        )

    def substitutes_batch(
        self,
        requests: Iterable[Sequence[Any]],
        k: int | None = 10,
        *,
        method: str | Ranker | None = None,
        promote: bool = False,
    ) -> list[list[Substitute]]:
        """Return the substitutes for many targets. This is much faster than a loop over `substitutes`.

        Parameters
        ----------
        requests : iterable of tuple
            Each is (sentence, target), optionally followed by `pos` and `candidates`.
        k, method, promote
            As in `substitutes`.

        Returns
        -------
        list of list of Substitute
            One list for each request.

        Raises
        ------
        RequestError
            If a request is invalid. Its attribute `place` is that request's index.

        Examples
        --------
        >>> import lexsem
        >>> requests = [("He runs a small company.", "runs"), ("She bought a car.", "bought")]
        >>> [substitutes[0].text for substitutes in lexsem.load().substitutes_batch(requests)]
        ['operates', 'purchased']
        """
        checked = parse_requests(requests)
        return list(self.components.substituter.rank_substitutes(checked, make_limit_slice(k), method, promote))

    def augment(self, text: str, rate: float = 0.15, seed: int = 0, *, protect: Iterable[str] = ()) -> Augmented:
        """Replace some words of an English text by synonyms that fit their context.

        Names, numbers, negation and markup are never edited.

        Parameters
        ----------
        text : str
            The text to augment.
        rate : float
            The approximate fraction of the words to replace, from 0 to 1.
        seed : int
            The random seed. The same text and seed always give the same result.
        protect : iterable of str
            Further words or phrases that must not be edited, in any inflection.

        Returns
        -------
        Augmented
            The new text, and the edits.

        Examples
        --------
        >>> import lexsem
        >>> lexsem.load().augment("We bought a big house.", rate=1, protect=["big", "house"]).text
        'We purchased a big house.'
        """
        return next(self.augment_batch([text], rate, seed, protect=protect))

    def augment_batch(
        self, texts: Iterable[str], rate: float = 0.15, seed: int = 0, *, protect: Iterable[str] = ()
    ) -> Iterator[Augmented]:
        """Augment a stream of texts. The results equal those of `augment`, and come faster.

        Parameters
        ----------
        texts : iterable of str
            The texts, which are read as the iterator advances.
        rate, seed, protect
            As in `augment`.

        Returns
        -------
        iterator of Augmented
            One for each text, in order.

        Examples
        --------
        >>> import lexsem
        >>> lex = lexsem.load()
        >>> list(lex.augment_batch(["We bought a house."])) == [lex.augment("We bought a house.")]
        True
        """
        return self._augmenter.augment_texts(texts, rate, seed, protect)

    def augment_file(
        self,
        file: StrPath,
        out: StrPath,
        rate: float = 0.15,
        seed: int = 0,
        *,
        protect: Iterable[str] = (),
        column: str | None = None,
        format: str | None = None,
        edits: StrPath | None = None,
        progress: bool = False,
    ) -> int:
        """Augment each line of a text file, or one column of a CSV, TSV or JSON Lines file.

        Annotated spans are not edited, and their character offsets are updated.

        Parameters
        ----------
        file, out : path
            The input file and the output file.
        rate, seed, protect
            As in `augment`.
        column : str, optional
            The column or key that holds the text.
        format : str, optional
            The file's format. By default, it is detected from the suffix or else the content.
        edits : path, optional
            A file in which to record each edit.
        progress : bool
            Whether to show a progress bar on a terminal.

        Returns
        -------
        int
            The number of edits.

        Raises
        ------
        InputError
            If the file cannot be read in its format.

        Examples
        --------
        >>> import lexsem
        >>> from pathlib import Path
        >>> size = Path("reviews.txt").write_text("We bought a big house.")
        >>> lexsem.load().augment_file("reviews.txt", "augmented.txt", rate=1, protect=["big", "house"])
        1
        """
        augment = partial(self._augmenter.augment_documents, rate=rate, seed=seed, protect=protect)
        return augment_file(file, out, column, format, edits, augment, progress)

    def induce(
        self,
        word: str,
        sentences: Iterable[str | tuple[str, tuple[int, int]]],
        pos: str | None = None,
        k: int | None = None,
        *,
        method: str | None = None,
        progress: bool = False,
    ) -> Results[InducedSense]:
        """Group the occurrences of a word by sense, largest group first.

        Parameters
        ----------
        word : str
            A word or phrase, in any inflection or case.
        sentences : iterable
            Sentences that contain the word. Each may be a pair of a sentence and the word's span.
        pos : str, optional
            The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.
        k : int, optional
            The number of groups, for the method "contexts". By default, it is chosen from the data.
        method : {"contexts", "paraphrases"}, optional
            "contexts", the default, clusters the occurrences. "paraphrases" assigns each to the nearest of the word's
            `senses`, and needs a pack with sentences.
        progress : bool
            Whether to show a progress bar on a terminal.

        Returns
        -------
        Results of InducedSense
            Each lists the indices of its sentences.

        Raises
        ------
        UsageError
            If no encoder is loaded.

        References
        ----------
        Cocos & Callison-Burch (2019), "Paraphrase-Sense-Tagged Sentences".

        Examples
        --------
        >>> import lexsem
        >>> sentences = ["The bank raised its rates.", "The bank lent us money.", "We sat on the river bank."]
        >>> [sorted(sense.members) for sense in lexsem.load(encoder=True).induce("bank", sentences, k=2)]
        [[0, 1], [2]]
        """
        return Results(
            self.components.inducer.induce_senses(word, sentences, _parse_pos(pos), k, method, progress), InducedSense
        )

    def sense_vectors(
        self, words: Iterable[str], pos: str | None = None, k: int = 10, *, sentences: int = 10, progress: bool = False
    ) -> "SenseVectors":  # noqa: UP037
        """Compute a vector for each word in the sense of each of its best paraphrases.

        Parameters
        ----------
        words : iterable of str
            The words. One that has no sentence in the pack gets no vector.
        pos : str, optional
            The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.
        k : int
            The number of paraphrases for each word.
        sentences : int
            The number of example sentences that are averaged for each vector.
        progress : bool
            Whether to show a progress bar on a terminal.

        Returns
        -------
        SenseVectors
            The vectors of the senses, and of each word as a type.

        Raises
        ------
        UsageError
            If no encoder is loaded.
        PackError
            If the pack has no sentences.

        References
        ----------
        Cocos & Callison-Burch (2019), "Paraphrase-Sense-Tagged Sentences".

        Examples
        --------
        >>> import lexsem
        >>> from importlib.resources import files
        >>> report = lexsem.build(files("lexsem.resources") / "demo/model-written.tsv", "demo-pack")
        >>> lexsem.load("demo-pack", encoder=True).sense_vectors(["bug"]).matrix.shape[1]
        768
        """
        encoder = self.components.require_encoder()
        return build_sense_vectors(
            encoder, self.components.example_finder, words, _parse_pos(pos), k, sentences, progress
        )

    def compare(self, one: str, other: str, *, method: Method = None) -> Comparison:
        """Compare the intensity of two English adjectives.

        Parameters
        ----------
        one, other : str
            The adjectives. They may be comparative, or have adverbs of degree: "very good".
        method : str or list of str, optional
            One source of evidence, or several to back off through in order: "socal", "patterns", "paraphrases",
            "extremeness", "frequency" or "encoder". By default, all are combined.

        Returns
        -------
        Comparison
            By default, the score is the log odds that `other` is stronger, and 0 unless both are on the same half of a
            scale.

        References
        ----------
        Cocos, Wharton, Pavlick, Apidianaki & Callison-Burch (2018), "Learning Scalar Adjective Intensity from
        Paraphrases".

        Examples
        --------
        >>> import lexsem
        >>> lexsem.load().compare("good", "great").score > 0
        True
        """
        return self.components.intensity_comparator.compare_adjectives(one, other, method)

    def scale(
        self, words: str | Iterable[str], *, method: Method = None, tie: float | None = None, time_limit: float = 10
    ) -> Scale:
        """Order adjectives by intensity, or find the whole scale of one adjective.

        Parameters
        ----------
        words : iterable of str, or str
            The adjectives to order, of which only exact repeats are dropped; or the one whose scale to find.
        method : str or list of str, optional
            The source of evidence, as in `compare`.
        tie : float, optional
            A pair whose score is below this tends to tie. The default is 0.02, or 0 with a `method`.
        time_limit : float
            The solver's time limit, in seconds.

        Returns
        -------
        Scale
            Groups of tied adjectives, weakest first.

        References
        ----------
        de Melo & Bansal (2013), "Good, Great, Excellent: Global Inference of Semantic Intensities". Cocos, Wharton,
        Pavlick, Apidianaki & Callison-Burch (2018), "Learning Scalar Adjective Intensity from Paraphrases".

        Examples
        --------
        >>> import lexsem
        >>> lexsem.load().scale(["superb", "good", "great"])
        [['good'], ['great'], ['superb']]
        """
        return self.components.intensity_comparator.build_scale(words, method, tie, time_limit)

    def stronger(self, word: str, k: int | None = 10, *, method: Method = None) -> Results[Graded]:
        """Return more intense adjectives on the same scale, closest in meaning first.

        Parameters
        ----------
        word : str
            An English adjective.
        k : int or None
            The maximum number of results, or None for all.
        method : str or list of str, optional
            The source of evidence, as in `compare`.

        Returns
        -------
        Results of Graded
            Each with the positive score of its comparison with `word`.

        Examples
        --------
        >>> import lexsem
        >>> "huge" in [adjective.text for adjective in lexsem.load().stronger("big")]
        True
        """
        return Results(
            self.components.intensity_comparator.find_graded_neighbours(word, 1, method)[make_limit_slice(k)], Graded
        )

    def weaker(self, word: str, k: int | None = 10, *, method: Method = None) -> Results[Graded]:
        """Return less intense adjectives on the same scale, closest in meaning first.

        Parameters
        ----------
        word : str
            An English adjective.
        k : int or None
            The maximum number of results, or None for all.
        method : str or list of str, optional
            The source of evidence, as in `compare`.

        Returns
        -------
        Results of Graded
            Each with the negative score of its comparison with `word`.

        Examples
        --------
        >>> import lexsem
        >>> "big" in [adjective.text for adjective in lexsem.load().weaker("huge")]
        True
        """
        return Results(
            self.components.intensity_comparator.find_graded_neighbours(word, -1, method)[make_limit_slice(k)], Graded
        )

    def answer(
        self,
        question: str = "",
        answer: str = "",
        *,
        adjectives: Sequence[str] | None = None,
        negated: bool | None = None,
        method: Method = None,
    ) -> Answer:
        """Decide whether an indirect answer to a yes/no question means yes.

        Parameters
        ----------
        question, answer : str
            The two utterances.
        adjectives : (str, str), optional
            The question's adjective and the answer's. By default, they are found in the utterances.
        negated : bool, optional
            Whether the answer's adjective is negated. By default, this is detected.
        method : str or list of str, optional
            The source of evidence, as in `compare`.

        Returns
        -------
        Answer
            Its label is "yes", "no" or "uncertain".

        References
        ----------
        de Marneffe, Manning & Potts (2010) for the task. Cocos, Wharton, Pavlick, Apidianaki & Callison-Burch (2018),
        "Learning Scalar Adjective Intensity from Paraphrases".

        Examples
        --------
        >>> import lexsem
        >>> lexsem.load().answer("Was it good?", "It was superb.").label
        'yes'
        """
        return self.components.intensity_comparator.interpret_answer(question, answer, adjectives, negated, method)

    @property
    def jjgraph(self) -> JJGraph:
        """The graph of the pack's `adverb adjective <-> adjective` paraphrases."""
        return self.components.intensity_resources.jjgraph

    def examples(
        self,
        word: str,
        paraphrase: Meaning,
        k: int | None = 10,
        pos: str | None = None,
        *,
        method: str | None = None,
    ) -> Results[Example]:
        """Return sentences of the pack's bitext in which a word has the sense of a paraphrase, best first.

        Parameters
        ----------
        word : str
            A word or phrase, in any inflection or case.
        paraphrase : str, Paraphrase, Sense or list of str
            The word or words that identify the sense.
        k : int or None
            The maximum number of examples. None, and any larger number, gives up to 10,000.
        pos : str, optional
            The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.
        method : {"learned", "pmi"}, optional
            The ranking: by the fitted model, which is the default, or by pointwise mutual information alone.

        Returns
        -------
        Results of Example
            Each with the word's span.

        Raises
        ------
        PackError
            If the pack has no sentences.

        References
        ----------
        Cocos & Callison-Burch (2019), "Paraphrase-Sense-Tagged Sentences".

        Examples
        --------
        >>> import lexsem
        >>> from importlib.resources import files
        >>> report = lexsem.build(files("lexsem.resources") / "demo/model-written.tsv", "demo-pack")
        >>> lexsem.load("demo-pack").examples("bug", "virus", k=1)[0].pivot
        'virus'
        """
        return Results(
            self.components.example_finder.find_examples(
                word, paraphrase, _parse_pos(pos), make_limit_slice(k).stop, method
            ),
            Example,
        )

    def all_examples(self, k: int | None = None, *, pos: str | None = None, min_score: float = 0) -> Iterator[Tagged]:
        """Iterate over the examples of every pair of a lemma and its paraphrase, in the pack's order.

        Parameters
        ----------
        k : int, optional
            The maximum number of examples for each pair.
        pos : str, optional
            The part of speech to keep. By default, all.
        min_score : float
            The minimum paraphrase score of a pair.

        Returns
        -------
        iterator of Tagged
            One for each pair that has examples.

        Raises
        ------
        PackError
            If the pack has no sentences.

        References
        ----------
        Cocos & Callison-Burch (2019), "Paraphrase-Sense-Tagged Sentences".

        Examples
        --------
        >>> import lexsem
        >>> from importlib.resources import files
        >>> report = lexsem.build(files("lexsem.resources") / "demo/model-written.tsv", "demo-pack")
        >>> len(next(lexsem.load("demo-pack").all_examples(k=1)).examples)
        1
        """
        return self.components.example_finder.iterate_all_examples(make_limit_slice(k).stop, _parse_pos(pos), min_score)

    def explain(self, word: str, pos: str | None = None, k: int | None = 20, *, examples: int = 2) -> Results[Entry]:
        """Return the paraphrases, senses and translations of each reading of a word, most frequent first.

        Parameters
        ----------
        word : str
            A word or phrase, in any inflection or case.
        pos : str, optional
            The part of speech to keep. By default, all.
        k : int or None
            The maximum number of paraphrases for each reading, or None for all.
        examples : int
            The maximum number of examples for each sense, if the pack has sentences.

        Returns
        -------
        Results of Entry
            One for each lemma and part of speech that the word can be.

        Examples
        --------
        >>> import lexsem
        >>> [(entry.lemma, entry.pos) for entry in lexsem.load().explain("bugs", "n")]
        [('bug', 'n')]
        """
        return Results(
            self.components.explainer.explain_word(word, _parse_pos(pos), make_limit_slice(k), examples), Entry
        )

    def suggest(self, word: str, k: int | None = 3) -> list[str]:
        """Return the known words that are one edit away from a misspelled word, most frequent first.

        Parameters
        ----------
        word : str
            The spelling to correct.
        k : int or None
            The maximum number of results, or None for all.

        Returns
        -------
        list of str
            Words that have paraphrases.

        Examples
        --------
        >>> import lexsem
        >>> lexsem.load().suggest("mistkae")
        ['mistake']
        """
        return self.components.lookup.suggest_spellings(word)[make_limit_slice(k)]

    def info(self, verify: bool = False) -> dict[str, Any]:
        """Describe the pack and its parts, including those borrowed from the starter pack.

        Parameters
        ----------
        verify : bool
            Whether to read every array, and verify its checksum and schema.

        Returns
        -------
        dict
            The keys are "path", "version", "language" and "parts".

        Raises
        ------
        PackError
            If `verify` finds damage.

        Examples
        --------
        >>> import lexsem
        >>> lexsem.load().info()["language"]
        'en'
        """
        return self.pack.describe_parts(verify)

    @cached_property
    def _augmenter(self) -> Augmenter:
        return Augmenter(self.components.substituter)


def _parse_pos(tag: str | None) -> str | None:
    return None if tag is None else parse_coarse_pos(tag)
