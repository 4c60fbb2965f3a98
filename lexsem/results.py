"""The result types of the public API."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from lexsem.io.display import escape_html


@dataclass(frozen=True)
class Paraphrase:
    """A word or phrase that can mean the same as another.

    Attributes
    ----------
    text : str
        The paraphrase, in lower case.
    pos : str
        Its coarse part of speech: n, v, a, r or x.
    score : float
        Its quality on PPDB 2.0's scale, about 1 to 5.
    relation : str or None
        One of PPDB's six entailment relations, or None if the source has none.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().paraphrases("mistake")[0].relation
    'Equivalence'
    """

    text: str
    pos: str
    score: float
    relation: str | None


@dataclass(frozen=True)
class Neighbour:
    """A word whose vector is close to a query's.

    Attributes
    ----------
    text : str
        The word.
    cosine : float
        Its cosine similarity with the query.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.Vectors(["cat", "kitten"], [[1, 0], [2, 0]]).neighbours("cat")
    [Neighbour(text='kitten', cosine=1.0)]
    """

    text: str
    cosine: float


@dataclass(frozen=True)
class SenseNeighbour:
    """A word sense whose vector is close to a query's.

    Attributes
    ----------
    word, pos : str
        The lemma and its part of speech.
    paraphrase : str or None
        The paraphrase that identifies the sense, or None for the word as a type.
    cosine : float
        Its cosine similarity with the query.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.SenseNeighbour("bug", "n", "virus", 0.8).paraphrase
    'virus'
    """

    word: str
    pos: str
    paraphrase: str | None
    cosine: float


@dataclass(frozen=True)
class Example:
    """A sentence in which a word has the sense of a paraphrase.

    Attributes
    ----------
    sentence : str
        The sentence, as in the bitext.
    span : (int, int)
        The word's character offsets in it.
    pivot, language : str
        A translation that the word was aligned to there, and that the paraphrase has too; and its language. Of
        several, it is the one with the highest `pmi`.
    pmi : float
        The pivot's pointwise mutual information with the paraphrase.
    score : float
        The probability that the word has the paraphrase's sense there.
    agreeing : int
        The number of shared translations that it was aligned to, usually one for each language.

    Examples
    --------
    >>> import lexsem
    >>> example = lexsem.Example("I caught a bug.", (11, 14), "virus", "fr", 5.2, 0.9, 1)
    >>> example.sentence[slice(*example.span)]
    'bug'
    """

    sentence: str
    span: tuple[int, int]
    pivot: str
    language: str
    pmi: float
    score: float
    agreeing: int


@dataclass(frozen=True)
class Sense:
    """One sense of a word, as a cluster of its paraphrases.

    Attributes
    ----------
    label : str
        The most representative paraphrase.
    pos : str
        The coarse part of speech.
    words : list of str
        The paraphrases, best first.
    weight : float
        The sense's share of the word's occurrences. A word's weights sum to 1.
    examples : list of Example
        Empty unless examples were requested.

    Examples
    --------
    >>> import lexsem
    >>> round(sum(sense.weight for sense in lexsem.load().senses("bug")), 3)
    1.0
    """

    label: str
    pos: str
    words: list[str]
    weight: float
    examples: list[Example] = field(default_factory=list)


class _LazySense:
    """The field `Substitute.sense`. It may be set to a function that returns the sense label of each lemma."""

    def __get__(self, substitute: Any, _: type) -> str | None:
        if substitute is None:
            raise AttributeError  # so the field has no default
        if callable(substitute._sense):
            self.__set__(substitute, substitute._sense().get(substitute.lemma))
        return substitute._sense

    def __set__(self, substitute: Any, sense: str | Callable[[], dict[str, str]] | None) -> None:
        object.__setattr__(substitute, "_sense", sense)


class _LazySentence:
    """The field `Substitute.sentence`. It may be set to a function from the substitute's text to the sentence.

    The result is not cached: a copy of a long document for each substitute would take quadratic memory.
    """

    def __get__(self, substitute: Any, _: type) -> str:
        if substitute is None:
            return ""  # the field's default
        return substitute._sentence(substitute.text) if callable(substitute._sentence) else substitute._sentence

    def __set__(self, substitute: Any, sentence: str | Callable[[str], str]) -> None:
        object.__setattr__(substitute, "_sentence", sentence)


@dataclass(frozen=True)
class Substitute:
    """A replacement for a target in its sentence.

    Attributes
    ----------
    text : str
        The lemma, with the target's inflection and case.
    lemma : str
        Its dictionary form.
    score : float
        By default, its expected share of the substitutes that people would give.
    sense : str or None
        The label of the target's sense that contains it. It is computed when first read.
    sentence : str
        The sentence with the replacement made, and "a" or "an" adjusted. It is computed on each read.

    Examples
    --------
    >>> import lexsem
    >>> substitute = lexsem.load().substitutes("He runs a small company.", "runs")[0]
    >>> substitute.text, substitute.lemma
    ('operates', 'operate')
    """

    text: str
    lemma: str
    score: float
    sense: _LazySense = _LazySense()
    sentence: _LazySentence = _LazySentence()

    def __reduce__(self) -> tuple[Any, ...]:
        return Substitute, (self.text, self.lemma, self.score, self.sense, self.sentence)


@dataclass(frozen=True)
class Inventory:
    """The senses of one lemma in one part of speech.

    Attributes
    ----------
    lemma, pos : str
        The lemma and its coarse part of speech.
    senses : list of Sense
        Most frequent first.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.Inventory("bug", "n", lexsem.load().senses("bug", "n")).senses[0].pos
    'n'
    """

    lemma: str
    pos: str
    senses: list[Sense]


@dataclass(frozen=True)
class Translation:
    """A foreign phrase that a word was aligned to.

    Attributes
    ----------
    text, language : str
        The phrase and its language code.
    count : int
        The number of times that the two were aligned.

    Examples
    --------
    >>> import lexsem
    >>> first, second = lexsem.load().translations("dog", k=2)
    >>> first.count >= second.count
    True
    """

    text: str
    language: str
    count: int


@dataclass(frozen=True)
class Entry:
    """All that a pack has on one lemma in one part of speech.

    Attributes
    ----------
    lemma, pos : str
        The lemma and its coarse part of speech.
    paraphrases : list of Paraphrase
        Best first.
    senses : list of Sense
        Most frequent first.
    translations : list of list of Translation
        The translations of each sense, in the order of `senses`.

    Examples
    --------
    >>> import lexsem
    >>> entry = lexsem.load().explain("bug")[0]
    >>> len(entry.senses) == len(entry.translations)
    True
    """

    lemma: str
    pos: str
    paraphrases: list[Paraphrase]
    senses: list[Sense]
    translations: list[list[Translation]]


@dataclass(frozen=True)
class Rule:
    """One stored paraphrase rule, with the fields of a line of PPDB.

    Attributes
    ----------
    label : str
        The syntactic label, such as NN or VP.
    phrase, paraphrase : str
        The source side and the target side.
    score : float
        Its quality on PPDB 2.0's scale.
    relation : str or None
        Its entailment relation.
    alignment : str
        The word alignment of the two sides in Pharaoh format, or an empty string.
    probabilities : dict
        The probability of each relation that the source rated.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().rules("bought")[0].paraphrase
    'purchased'
    """

    label: str
    phrase: str
    paraphrase: str
    score: float
    relation: str | None
    alignment: str
    probabilities: dict[str, float]


@dataclass(frozen=True)
class Comparison:
    """The result of comparing the intensity of two adjectives.

    Attributes
    ----------
    score : float
        Positive if the second adjective is stronger.
    evidence : list of str
        A description of each piece of evidence.
    relation : str
        "same" if both are on one half of a scale, or else "opposite", "unrelated" or "unknown".

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().compare("hot", "cold").relation
    'opposite'
    """

    score: float
    evidence: list[str]
    relation: str


@dataclass(frozen=True)
class Graded:
    """An adjective that is stronger or weaker than a query adjective.

    Attributes
    ----------
    text : str
        The adjective.
    score : float
        The score of comparing the query with it: positive if it is stronger.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().stronger("big")[0].score > 0
    True
    """

    text: str
    score: float


class Scale(list[list[str]]):
    """A list of groups of tied adjectives, weakest first.

    With opposites, it runs from one extreme to the other. Each parameter but `groups` is also an attribute.

    Parameters
    ----------
    groups : iterable of list of str
        The groups, in order.
    middle : int
        The index of the upper half's first group, or 0 if there are no opposites.
    unrelated : iterable of str
        The words that are not on the scale of the majority. Their positions mean little.
    unknown : iterable of str
        The words that are not known adjectives, or have no evidence. Their positions mean little.
    optimal : bool
        False if the solver reached its time limit.

    Examples
    --------
    >>> import lexsem
    >>> scale = lexsem.load().scale(["hot", "freezing", "warm", "cold"])
    >>> scale[scale.middle :]
    [['warm'], ['hot']]
    """

    def __init__(
        self,
        groups: Iterable[list[str]] = (),
        middle: int = 0,
        unrelated: Iterable[str] = (),
        unknown: Iterable[str] = (),
        optimal: bool = True,
    ) -> None:
        super().__init__(groups)
        self.middle = middle
        self.unrelated = list(unrelated)
        self.unknown = list(unknown)
        self.optimal = optimal

    def _repr_html_(self) -> str:
        groups = [escape_html(" = ".join(group)) for group in self]
        lower_half = " &gt; ".join(groups[: self.middle])
        upper_half = " &lt; ".join(groups[self.middle :])
        return " | ".join(half for half in (lower_half, upper_half) if half)


@dataclass(frozen=True)
class Answer:
    """The interpretation of an indirect answer to a yes/no question.

    Attributes
    ----------
    label : str
        "yes", "no" or "uncertain".
    asked, answered : str or None
        The adjective of the question and of the answer, if the label rests on them.
    negated : bool
        Whether the answer's adjective is negated.
    evidence : list of str
        A description of each piece of evidence.

    Examples
    --------
    >>> import lexsem
    >>> answer = lexsem.load().answer("Was it good?", "It was superb.")
    >>> answer.asked, answer.answered
    ('good', 'superb')
    """

    label: str
    asked: str | None
    answered: str | None
    negated: bool
    evidence: list[str]


@dataclass(frozen=True)
class Hypernymy:
    """A prediction of whether the second word of a pair is a hypernym of the first, in their contexts.

    Attributes
    ----------
    label : bool
        True if `score` is above 0.5.
    score : float
        The predicted probability.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.Hypernymy(True, 0.9).label
    True
    """

    label: bool
    score: float


@dataclass(frozen=True)
class InducedSense:
    """A group of occurrences of a word that share a sense.

    Attributes
    ----------
    label : str
        The first of `words`, or else the word itself.
    words : list of str
        Paraphrases that fit the occurrences, best first.
    members : list of int
        Indices into the caller's sentences, with the most typical first.

    Examples
    --------
    >>> import lexsem
    >>> sentences = ["The bank raised its rates.", "We sat on the river bank."]
    >>> [sentences[index] for index in lexsem.InducedSense("shore", ["shore"], [1]).members]
    ['We sat on the river bank.']
    """

    label: str
    words: list[str]
    members: list[int]


@dataclass(frozen=True)
class Tagged:
    """The examples of one lemma in the sense of one paraphrase.

    Attributes
    ----------
    word, pos, paraphrase : str
        The lemma, its coarse part of speech, and the paraphrase.
    examples : list of Example
        Best first.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.Tagged("bug", "n", "virus", []).paraphrase
    'virus'
    """

    word: str
    pos: str
    paraphrase: str
    examples: list[Example]


@dataclass(frozen=True)
class Edit:
    """One replacement that augmentation made.

    Attributes
    ----------
    start, end : int
        The character offsets of `old` in the original text.
    old, new : str
        The replaced text and its replacement.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().augment("We bought it.", rate=1).edits
    [Edit(start=3, end=9, old='bought', new='purchased')]
    """

    start: int
    end: int
    old: str
    new: str


@dataclass(frozen=True)
class Augmented:
    """An augmented text.

    Attributes
    ----------
    text : str
        The new text.
    edits : list of Edit
        Every difference from the original, in order.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().augment("We bought it.", rate=0)
    Augmented(text='We bought it.', edits=[])
    """

    text: str
    edits: list[Edit]

    def _repr_html_(self) -> str:
        pieces = []
        position = 0  # in the new text
        shift = 0  # the length that the edits so far have added
        for edit in self.edits:
            new_start = edit.start + shift
            pieces.append(escape_html(self.text[position:new_start]))
            pieces.append(f"<del>{escape_html(edit.old)}</del> <ins>{escape_html(edit.new)}</ins>")
            position = new_start + len(edit.new)
            shift += len(edit.new) - len(edit.old)
        return "".join(pieces) + escape_html(self.text[position:])


@dataclass(frozen=True)
class Node:
    """A paraphrase in a `Graph`.

    Attributes
    ----------
    text : str
        The paraphrase.
    score : float
        Its score as a paraphrase of the graph's lemma.
    sense : int
        The index of its sense among the lemma's senses.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().graph("bug").nodes[0].sense
    0
    """

    text: str
    score: float
    sense: int


@dataclass(frozen=True)
class Link:
    """An edge of a `Graph`, between two nodes that are paraphrases of each other.

    Attributes
    ----------
    one, other : int
        The indices of the nodes.
    score : float
        Their paraphrase score, in the better direction.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().graph("bug").links[0].score >= 3
    True
    """

    one: int
    other: int
    score: float


@dataclass(frozen=True)
class Graph:
    """The paraphrases in a word's senses, and the links among them.

    Attributes
    ----------
    lemma, pos : str
        The word's lemma and coarse part of speech.
    nodes : list of Node
        Grouped by sense.
    links : list of Link
        Sorted by node index.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().graph("bugs", "n").lemma
    'bug'
    """

    lemma: str
    pos: str
    nodes: list[Node]
    links: list[Link]


@dataclass(frozen=True)
class Resource:
    """A data set that `fetch` can download.

    Attributes
    ----------
    name : str
        The name to pass to `fetch`.
    about, licence : str
        Its description and its licence.
    urls : list of str
        The addresses that are tried, in order.
    tried : bool
        Whether a download from those addresses has been verified to work.

    Examples
    --------
    >>> import lexsem
    >>> all(resource.licence for resource in lexsem.catalogue())
    True
    """

    name: str
    about: str
    licence: str
    urls: list[str]
    tried: bool
