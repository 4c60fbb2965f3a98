"""The request and response bodies that have no counterpart in `lexsem.results`.

The class names are the schema names in the OpenAPI document, so renaming one changes generated clients.
"""

from pydantic import BaseModel


class Problem(BaseModel):
    """The body of an error response."""

    error: str


class InSentence(BaseModel, extra="forbid"):
    """A request for substitutes. `target` is a word of the sentence, or its span in Unicode characters."""

    sentence: str
    target: str | tuple[int, int]
    pos: str | None = None
    k: int = 10
    candidates: list[str] | None = None


class Substitute(BaseModel):
    """A substitute for the target. `sentence` is the request's sentence with the target replaced."""

    text: str
    lemma: str
    score: float
    sense: str | None
    sentence: str


class ToAugment(BaseModel, extra="forbid"):
    """A request to augment a text. `rate` is the fraction of words to replace."""

    text: str
    rate: float = 0.15
    seed: int = 0
    protect: list[str] = []


class Scale(BaseModel):
    """Groups of tied adjectives, weakest first.

    With opposites, the groups run from one extreme to the other, and the upper half starts at the index `middle`.
    """

    groups: list[list[str]]
    middle: int
    unrelated: list[str]
    unknown: list[str]


class About(BaseModel):
    """The version of lexsem, the pack's language and parts, and the name of the encoder if one is loaded."""

    version: str
    language: str
    parts: list[str]
    encoder: str | None
