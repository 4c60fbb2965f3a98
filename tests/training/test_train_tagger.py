from experiments.training import train_tagger
from lexsem.evaluation.tagging import Word
from lexsem.text import analyze
from tests.helpers import DEMO
from tests.training import checks


def format_treebank(sentences):
    """Return `sentences` in the treebank's format, labelled by the bundled tagger."""
    lines = []
    for sentence in sentences:
        for number, token in enumerate(analyze(sentence), 1):
            lines.append(f"{number}\t{token.text}\t{token.lemma}\t{token.upos}\t{token.tag}\n")
        lines.append("\n")
    return "".join(lines)


def test_main_fits_and_saves_a_tagger(model_directory, demo_pairs, tmp_path, monkeypatch, capsys):
    sentences = [english for english, _ in demo_pairs]
    contents = {
        "tagged/ewt-train.tsv": format_treebank(sentences[::4]),
        "tagged/ewt-dev.tsv": format_treebank(sentences[1::4]),
        "text/sample.txt": "\n".join(sentences),
        "bitext/sample.tsv": DEMO.read_text(encoding="utf-8"),
    }
    for name, content in contents.items():
        path = tmp_path / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    monkeypatch.setenv("LEXSEM_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(train_tagger, "CLUSTERED_WORD_COUNT", 50)
    monkeypatch.setattr(train_tagger, "CONTEXT_WORD_COUNT", 30)
    monkeypatch.setattr(train_tagger, "SVD_DIMENSION", 8)
    monkeypatch.setattr(train_tagger, "WORD_CLASS_COUNT", 5)
    monkeypatch.setattr(train_tagger, "MIN_TAG_PAIR_COUNT", 5)

    train_tagger.main()

    checks.assert_matches_bundled_model(model_directory, "tagger")
    assert "Tagger, EWT dev" in capsys.readouterr().out


def test_a_compound_before_a_noun_becomes_one_adjective():
    fact = Word("fact", "fact", "NOUN", "NN")
    compound = [
        Word("well", "well", "ADV", "RB"),
        Word("-", "-", "PUNCT", "HYPH"),
        Word("known", "know", "VERB", "VBN"),
    ]
    assert train_tagger.join_compounds([*compound, fact]) == [Word("well-known", "know", "ADJ", "JJ"), fact]
