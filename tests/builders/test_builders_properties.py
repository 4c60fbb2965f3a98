"""Round trips of PPDB rules, alignment links and bitext formats, on generated inputs."""

import csv
import itertools
import json
from xml.sax.saxutils import escape

from hypothesis import given, settings
from hypothesis import strategies as st

import lexsem
from lexsem.builders.bitext.links import PHARAOH_LINE, Links
from lexsem.pack.tables.ppdb_format import RELATIONS
from tests.builders.test_readers import read_pairs
from tests.property_helpers import format_csv, make_text_strategy, write_file

TOKENS = st.sampled_from(["a", "Bug", "é", "n't", ",", "|", "[x]", "[NP,1]", "語"])
PHRASES = st.lists(TOKENS, min_size=1, max_size=3).map(" ".join)
RULES = st.dictionaries(
    keys=st.tuples(st.sampled_from(["NN", "S/NP", "X"]), PHRASES, PHRASES),
    values=st.tuples(
        st.sampled_from(["p(e|f)=2.5 p(f|e)=1e1", "PPDB1.0Score=7", "PPDB2.0Score=NA", "", "Exclusion=0.25"]),
        st.sampled_from(["0-0", "0-0 1-1"]),
        st.sampled_from([None, *RELATIONS]),
    ),
    min_size=1,
    max_size=8,
)
LINKS = st.tuples(st.integers(0, 30), st.integers(0, 30))
SYMBOLS = make_text_strategy([" ", ",", ";", '"', "'", "é", "語", "\\", " & ", " < ", "#", "\xa0"], max_size=4)
SENTENCE_PAIRS = st.tuples(SYMBOLS.map("Tell the {} story.".format), SYMBOLS.map("Dis {} tout.".format))
TMX_UNIT = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="fr-CA"><seg>{}</seg></tuv></tu>'


def import_and_export(directory, lines):
    """Import the PPDB `lines` into a pack in `directory`, and return the lines of its export."""
    path = write_file(directory / "rules", "\n".join(lines) + "\n")
    lexsem.import_ppdb(path, directory / "pack")
    lexsem.export_ppdb(directory / "pack", path)
    return path.read_text(encoding="utf-8").splitlines()


def drop_features(line):
    label, phrase, paraphrase, _, *remaining_fields = line.split(" ||| ")
    return [label, phrase, paraphrase, *remaining_fields]


@settings(max_examples=10)
@given(RULES)
def test_an_export_of_any_ppdb_is_a_fixed_point(tmp_path_factory, rules):
    directory = tmp_path_factory.mktemp("ppdb")
    lines = []
    for (label, phrase, paraphrase), (features, alignment, relation) in rules.items():
        line = f"[{label}] ||| {phrase} ||| {paraphrase} ||| {features} ||| {alignment}"
        lines.append(f"{line} ||| {relation}" if relation else line)
    exported_lines = import_and_export(directory, lines)
    assert sorted(map(drop_features, exported_lines)) == sorted(map(drop_features, lines))
    assert sorted(import_and_export(directory, exported_lines)) == sorted(exported_lines)


def format_links(links, template, separator, base):
    return separator.join(template.format(source=source + base, target=target + base) for source, target in links)


@given(st.lists(st.lists(LINKS, max_size=5), max_size=5), st.booleans())
def test_links_round_trip_from_either_index_base_and_direction(sentence_links, is_swapped):
    canonical_lines = [format_links(links, "{source}-{target}", " ", base=0) for links in sentence_links]
    template = "{target}?{source} " if is_swapped else "{source}p{target}"
    one_based_lines = [format_links(links, template, "\t", base=1) for links in sentence_links]
    assert all(map(PHARAOH_LINE.fullmatch, canonical_lines + one_based_lines))
    assert list(Links.from_pharaoh(canonical_lines).format_lines()) == canonical_lines
    assert list(Links.from_pharaoh(one_based_lines).normalize_indices(is_swapped, 1).format_lines()) == canonical_lines


def format_pairs(pairs, template, escape_text=str):
    return "".join(template.format(escape_text(english), escape_text(french)) for english, french in pairs)


def quote_po_string(text):
    return json.dumps(text, ensure_ascii=False)


def generate_bitext_files(pairs):
    """Yield, for each format, a dict from file name to content that holds `pairs`."""
    english_lines, french_lines = zip(*pairs, strict=True)
    yield {"a.en": "\n".join(english_lines), "a.fr": "\n".join(french_lines)}
    yield {"a.en-fr.txt": format_pairs(pairs, "{} ||| {}\n")}
    yield {"a.en-fr.tsv": format_pairs(pairs, "{}\t{}\n")}
    yield {"a.tmx": f"<tmx><body>{format_pairs(pairs, TMX_UNIT, escape)}</body></tmx>"}
    yield {"fr.po": format_pairs(pairs, "msgid {}\nmsgstr {}\n\n", quote_po_string)}
    for delimiter, quoting in itertools.product(",;\t", (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)):
        yield {"a.csv": format_csv([("English", "French"), *pairs], delimiter=delimiter, quoting=quoting)}


@settings(max_examples=30)
@given(st.lists(SENTENCE_PAIRS, min_size=1, max_size=5))
def test_a_bitext_is_the_same_in_every_format(tmp_path_factory, pairs):
    directory = tmp_path_factory.mktemp("bitext")
    expected = [(english, french, "fr") for english, french in pairs]
    for content_by_name in generate_bitext_files(pairs):
        paths = [write_file(directory / name, content) for name, content in content_by_name.items()]
        assert read_pairs(paths) == expected, content_by_name
