"""The relations, rule kinds and score scale of the Paraphrase Database (PPDB), which all packs use."""

from collections.abc import Iterable

from lexsem.errors import UsageError

# A relation is stored as its index in this tuple, which is called its code.
RELATIONS = ("Equivalence", "ForwardEntailment", "ReverseEntailment", "OtherRelated", "Independent", "Exclusion")
INDEPENDENT = RELATIONS.index("Independent")
EXCLUSION = RELATIONS.index("Exclusion")
UNLABELLED = len(RELATIONS)  # the code of a rule with no relation
# The relations under which one phrase can replace the other.
SUBSTITUTABLE_RELATIONS = tuple(map(RELATIONS.index, ("Equivalence", "ForwardEntailment", "ReverseEntailment")))
# For each of `RELATIONS`, the name of the array that holds its probability.
PROBABILITY_ARRAYS = ("equivalence", "forward", "reverse", "other", "independent", "exclusion")
RULE_KINDS = ("lexical", "phrasal", "syntactic")

MAX_EXAMPLES = 10_000  # sentences for one pair
LOWEST_SCORE = 1.0
STRONG_SCORE = 3.0  # the lowest score at which a pair is reliable enough to fit vectors to


def parse_relation_codes(names: str | Iterable[str]) -> list[int]:
    """Return the codes of one or several relation names, in any case."""
    return [RELATIONS.index(name) for name in parse_choices(names, RELATIONS, "relation")]


def parse_choices(names: str | Iterable[str], choices: tuple[str, ...], description: str) -> list[str]:
    """Return `names` in the case that they have in `choices`. `description` says in the error what a name denotes."""
    choice_by_lowercase = {choice.lower(): choice for choice in choices}
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        if name.lower() not in choice_by_lowercase:
            raise UsageError(f"unknown {description} {name!r}: use {', '.join(choices)}")
    return [choice_by_lowercase[name.lower()] for name in names]
