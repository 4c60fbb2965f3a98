"""Test data and helper functions that several packages of tests share."""

from pathlib import Path

from lexsem import resources

ROOT = Path(__file__).parent.parent
DEMO = Path(resources.__file__).with_name("demo") / "model-written.tsv"


def format_ppdb_row(label, phrase, paraphrase, score=3.0, relation="Equivalence", features=""):
    """Return a line of PPDB 2.0."""
    features = f"PPDB2.0Score={score} -logp(e1|e2,LHS)=2.5 Lex(e1|e2)=60.1 MVLSASim=NA {features}".strip()
    return f"[{label}] ||| {phrase} ||| {paraphrase} ||| {features} ||| 0-0 ||| {relation}\n"


def get_texts(answers):
    return [answer.text for answer in answers]


def get_module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
