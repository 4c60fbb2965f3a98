"""The coarse parts of speech, and the mapping from other tag sets to them."""

from lexsem.errors import UsageError

NOUN = "n"
VERB = "v"
ADJECTIVE = "a"
ADVERB = "r"
OTHER = "x"
COARSE_TAGS = (NOUN, VERB, ADJECTIVE, ADVERB, OTHER)  # packs store indices into this
POS_NAMES = {NOUN: "noun", VERB: "verb", ADJECTIVE: "adjective", ADVERB: "adverb", OTHER: "other"}

_TAGS_BY_POS = {
    NOUN: "N NOUN PROPN NN NNS NNP NNPS NP NX NML",
    VERB: "V VERB VB VBD VBG VBN VBP VBZ VP",
    ADJECTIVE: "A J ADJ ADJECTIVE JJ JJR JJS ADJP",
    ADVERB: "R ADV ADVERB RB RBR RBS ADVP PP",
    OTHER: "X OTHER ADP AUX CCONJ DET INTJ NUM PART PRON PUNCT SCONJ SYM "
    "CC CD DT EX FW IN LS MD PDT POS PRP PRP$ RP TO UH WDT WP WP$ WRB",
}
_POS_BY_TAG = {tag: pos for pos, tags in _TAGS_BY_POS.items() for tag in tags.split()}


def parse_coarse_pos(tag: str) -> str:
    """Return one of `COARSE_TAGS` for a user's `tag`: a letter, a name, or a Universal or Penn tag, in any case."""
    name = str(tag).strip().upper()
    if name == "S":  # WordNet's satellite adjectives
        return ADJECTIVE
    if name not in _POS_BY_TAG:
        raise UsageError(f"unknown part of speech {tag!r}: use n, v, a or r, or a Universal or Penn tag")
    return _POS_BY_TAG[name]


def get_label_pos(label: str) -> str:
    """Return the coarse part of speech of a tag or constituent label.

    A verb or adjective phrase that lacks its complement (VP/NP) counts as a verb or adjective. Clauses and other
    slash categories give `OTHER`.
    """
    if label.startswith(("VP/", "ADJP/")):
        label = label.partition("/")[0]
    return _POS_BY_TAG.get(label, OTHER)
