import pytest

from lexsem import InputError, Report
from lexsem.builders.bitext.readers import ReaderOptions, open_bitexts
from tests.io.test_files import make_zip

PAIRS = [("Yes, that is the one.", "Oui, c'est lui."), ('She said "no" to you.', "Elle a dit « non » ; hélas.")]
EXPECTED_PAIRS = [(english, french, "fr") for english, french in PAIRS]
TSV = "".join(f"{english}\t{french}\n" for english, french in PAIRS)
FRENCH_FIRST = "".join(f"{french}\t{english}\n" for english, french in PAIRS)


def format_quoted_rows(delimiter):
    """Return `PAIRS` as a spreadsheet saves them with every cell quoted."""
    return "".join(f"{quote_cell(english)}{delimiter}{quote_cell(french)}\r\n" for english, french in PAIRS)


def quote_cell(cell):
    return '"' + cell.replace('"', '""') + '"'


def read_pairs(paths, **options):
    """Return the stripped (text, translation, pivot) of each pair that has both sides."""
    rows = []
    for bitext in open_bitexts(paths, ReaderOptions(**options), Report()):
        rows += [(pair.text.strip(), pair.translation.strip(), pair.pivot) for pair in bitext.pairs]
    return [(text, translation, pivot) for text, translation, pivot in rows if text and translation]


def read_skip_reasons(path):
    (bitext,) = open_bitexts(path, ReaderOptions(), Report())
    return [skip_reason for _, _, _, skip_reason in bitext.pairs]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("news.en-fr.tsv", TSV),
        ("news.en-fr.tsv", "source\ttarget\n" + TSV),
        ("news.en-fr.tsv", "My corpus, version 2\n\nEnglish\tFrench\n" + TSV + "\n\t\n"),
        ("news.en-fr.tsv", TSV.replace("\n", "\tCC-BY 2.0 (France) #12\n")),
        ("news.en-fr.tsv", "".join(f"{index}\t{line}" for index, line in enumerate(TSV.splitlines(True)))),
        ("news.en-fr.tsv", format_quoted_rows("\t")),
        ("news.fr-en.tsv", TSV),
        ("news.fr-en.tsv", FRENCH_FIRST),
        ("news_eng_fra.txt", TSV.replace("\t", " ||| ")),
        ("fra.txt", TSV),
        ("news.tsv", "fr-FR\ten-US\n" + FRENCH_FIRST),
        ("news.tsv", "source_en\ttarget_fr\n" + TSV),
        ("news.tsv", "English words/sentences\tCanadian French [fr]\n" + TSV),
        ("news.tsv", "Source language\tEnglish\nTarget language\tFrench\nen-US\tfr-CA\n" + TSV),
        ("news.tsv", "Sr\ttranslation.en\ttranslation.fr\n" + "".join("7\t" + line for line in TSV.splitlines(True))),
        ("my_en_fr_corpus.tsv", "Source\tContext\tTarget\n" + TSV.replace("\t", "\tin the main menu\t")),
        ("corpus_fr.tsv", "English\tNotes\tTranslation\n" + TSV.replace("\t", "\tsee the style guide\t")),
        ("English to French.tsv", "".join(f"menu.item.{line[0]}\t{line}" for line in TSV.splitlines(True))),
        ("news.en-fr", format_quoted_rows(",")),
        ("news.en-fr.csv", format_quoted_rows(",")),
        ("news.csv", "\ufeffTitle;\r\nEnglish;French\r\n" + format_quoted_rows(";") + ";\r\n"),
        ("news.csv", "sep=;\r\nen;fr\r\n" + format_quoted_rows(";")),
    ],
)
def test_every_table_layout_gives_the_same_pairs(write, name, content):
    assert read_pairs(write(name, content)) == EXPECTED_PAIRS


def test_a_stray_tab_is_counted_and_a_partly_filled_column_is_notes(write):
    stray_tab_path = write("a.en-fr.tsv", TSV * 3 + "Shut the\tdoor.\tFerme la porte.\n")
    assert read_pairs(stray_tab_path) == EXPECTED_PAIRS * 3
    assert "more tabs" in read_skip_reasons(stray_tab_path)[-1]
    notes_path = write("b.en-fr.tsv", TSV * 2 + TSV.replace("\n", "\tchecked\n"))
    assert read_pairs(notes_path) == EXPECTED_PAIRS * 3


def test_an_unclosed_quote_does_not_consume_the_next_row(write):
    assert len(read_pairs(write("a.en-fr.tsv", '"Stay, he said\t"Reste, dit-il\n' + TSV))) == 3


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_quoted_cell_may_hold_line_breaks_and_separators(write, delimiter):
    content = 'en,fr\n"two\nlines",deux lignes\n"a,b",c\nd,"e\nf"\ng,h\ni,j\n'.replace(",", delimiter)
    pairs = [(text, translation) for text, translation, _ in read_pairs(write("a.csv", content))]
    assert pairs == [("two\nlines", "deux lignes"), (f"a{delimiter}b", "c"), ("d", "e\nf"), ("g", "h"), ("i", "j")]


def test_a_first_row_of_short_words_is_no_header(write):
    assert len(read_pairs(write("a.en-fr.tsv", "French\tFrançais\nIt\tIl\n" + TSV))) == 4  # one language twice is data
    assert read_pairs(write("a.en-de.tsv", "it\tes\nbug\tInsekt\nnote\tnote\n"))[:2] == [
        ("it", "es", "de"),
        ("bug", "Insekt", "de"),
    ]
    assert len(read_pairs(write("a.en-es.tsv", "No.\tNo.\n" + TSV))) == 3


def test_a_header_may_name_several_languages(write):
    path = write("a.tsv", "id\tde\ten\tes\n1\tHund\tdog\tperro\n")
    assert read_pairs(path) == [("dog", "Hund", "de"), ("dog", "perro", "es")]
    assert read_pairs(path, lang="de") == [("Hund", "dog", "en"), ("Hund", "perro", "es")]
    with pytest.raises(InputError, match="de and en and es; say which"):
        read_pairs(path, lang="it")


def test_the_pivot_option_overrides_a_single_language_in_the_file_name(write):
    assert read_pairs(write("my_english_sentences_de.tsv", TSV), pivot="fr") == EXPECTED_PAIRS


def test_english_in_the_second_column_raises_an_error_that_suggests_columns(write):
    path = write("a.en-fr.tsv", FRENCH_FIRST)
    with pytest.raises(InputError, match="--columns 2,1"):
        read_pairs(path)
    assert read_pairs(path, columns=(2, 1)) == EXPECTED_PAIRS


def test_the_lang_option_selects_the_text_column(write):
    assert read_pairs(write("a.en-fr.tsv", TSV), lang="fr") == [(french, english, "en") for english, french in PAIRS]
    with pytest.raises(InputError, match="de and fr; say which to paraphrase with --lang"):
        read_pairs(write("a.de-fr.tsv", "Hund\tchien\n"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'en,fr\na,b\n"open,c\nd,e\n', "line 3: broken CSV"),
        ("a.csv", "en,fr\ncat,chat\ndog,chien\nwell, yes,oui\n", "4.* 3 cells"),
        ("a.txt", "Just some text\nin one language\n", "no columns found"),
        ("a.en", "One side, alone\n", "give both files"),
        ("a.xlsx", "PK", "does not read .xlsx"),
        ("a.txt", "[NN] ||| a ||| b ||| x=1 ||| 0-0\n", "import-ppdb"),
        ("a.po", 'msgid "Shut the door"\nmsgstr "Ferme la po', "line 2: a string is not closed"),
        ("a.tmx", "<tmx><body>\n<tu><tuv", "line 2: malformed or truncated XML"),
        ("a.po", 'msgid "a"\nnonsense\n', "line 2: this is not gettext"),
    ],
)
def test_malformed_bitext_raises_input_error(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_pairs(write(name, content))


def test_moses_pairs_in_any_order_or_zipped(write):
    english = "".join(f"{text}\n" for text, _ in PAIRS)
    french = "".join(f"{translation}\n" for _, translation in PAIRS)
    assert read_pairs([write("c.fr", french + "\n"), write("c.en", english)]) == EXPECTED_PAIRS
    archive = make_zip({"README": "x", "C.en-fr.en": english, "C.en-fr.fr": french, "C.en-fr.xml": "<x/>"})
    assert read_pairs(write("en-fr.txt.zip", archive)) == EXPECTED_PAIRS
    assert read_pairs([write("train_fr.txt", french + "a\n"), write("other_en.txt", english + " \n")]) == EXPECTED_PAIRS
    assert read_pairs([write("x.tgt", french + "a\n"), write("x.src", english + " \n")], pivot="fr") == EXPECTED_PAIRS
    nested_archive = make_zip({"./a/c.en": english, "./a/c.fr": french, "./b/c.en": english, "./b/c.fr": french})
    assert read_pairs(write("parts.zip", nested_archive)) == EXPECTED_PAIRS * 2
    with pytest.raises(InputError, match=r"c\.en: it has 2 lines, but .*c\.fr has 3"):
        read_pairs([write("c.en", english), write("c.fr", french + "plus\n")])


TMX = """<?xml version="1.0" encoding="UTF-16"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-US"/><body>
<tu><note>ignored</note>
  <tuv xml:lang="es-419"><seg>Pulse <bpt i="1">&lt;b&gt;</bpt>Guardar<ept i="1">&lt;/b&gt;</ept></seg></tuv>
  <tuv xml:lang="EN-US"><seg>Press<ph>&lt;br/&gt;</ph><hi>Save</hi></seg></tuv>
  <tuv lang="de"><seg>&lt;b&gt;Speichern&lt;/b&gt; drücken</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>alone</seg></tuv></tu>
</body></tmx>"""


def test_tmx_gives_a_pair_for_each_other_language(write):
    path = write("memory.tmx", TMX.encode("utf-16"))
    assert read_pairs(path) == [("Press Save", "Pulse Guardar", "es"), ("Press Save", "Speichern drücken", "de")]
    with pytest.raises(InputError, match="de and en and es"):
        read_pairs(path, lang="fr")


PO = """msgid ""
msgstr "Language: pt_BR\\n"

msgid "Open the "
"_file"
msgstr "Abrir o _arquivo"

#, fuzzy
msgid "Close"
msgstr "Errado"

msgid "One page"
msgid_plural "%d pages"
msgstr[0] "Uma página"
msgstr[1] "%d páginas"

msgid "Untranslated"
msgstr ""

#~ msgid "Old"
#~ msgstr "Velho"
"""


def test_gettext_gives_the_current_translated_messages(write):
    assert read_pairs(write("app.po", PO)) == [
        ("Open the file", "Abrir o arquivo", "pt"),
        ("One page", "Uma página", "pt"),
        ("pages", "páginas", "pt"),
    ]


def test_gettext_lines_end_only_at_line_feeds(write):
    assert read_pairs(write("fr.po", 'msgid "One\u2028two"\nmsgstr "Un\x85deux"\n')) == [("One two", "Un deux", "fr")]


@pytest.mark.parametrize(
    ("cells", "pair"),
    [
        ('"Yes, you."\t"Oui,\ntoi."', ("Yes, you.", "Oui,\ntoi.")),
        ('"""You\nthere"""\tToi', ('"You\nthere"', "Toi")),
        ('"' + "You\n" * 30 + 'there"\tToi', ("You\n" * 30 + "there", "Toi")),
    ],
    ids=["after a quoted cell", "in quotes", "long"],
)
def test_a_quoted_tsv_cell_may_span_lines(write, cells, pair):
    assert read_pairs(write("a.en-fr.tsv", f"{TSV * 9}{cells}\n"))[18:] == [(*pair, "fr")]


def test_csv_with_a_blank_line_after_each_row(write):
    content = "\n" + format_quoted_rows(",").replace("\r\n", ",seen\r\n\r\n")
    assert read_pairs(write("a.en-fr.csv", content)) == EXPECTED_PAIRS


def test_long_lines_after_an_unclosed_quote(write):
    assert len(read_pairs(write("a.en-fr.tsv", '"Stay\tReste\n' + f"{'the ' * 5000}\tle\n" * 250))) == 251


def test_bars_in_a_sentence_are_counted(write):
    path = write("a.en-fr", "a ||| un\nthe ||| end ||| la fin\nb ||| deux\n")
    assert read_skip_reasons(path) == [None, "with ||| in a sentence", None]


def make_table(header):
    """Return `PAIRS` as a TSV table with the comma-separated titles of `header`.

    A title starts with < for the English column, > for the French, and + for another column of sentences. An unmarked
    column holds people's names.
    """
    titles = header.split(",")
    person_names = ["Ada Lee", "Kim Park"]
    rows = [[title.strip("<>+") for title in titles]]
    for index, (english, french) in enumerate(PAIRS):
        cell_by_marker = {"<": english, ">": french, "+": f"What you see in dialog {index}."}
        rows.append([cell_by_marker.get(title[0], person_names[index]) for title in titles])
    return "".join("\t".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "header",
    [
        "<Source,Translated by,>Translation",
        "<Source,Target locale,Translation date,>Target",
        "+Source file,<Source,>Target",
        "<Source,Translation agency contact,>Translation",
        "+English description,<English,>French",
        "+English description,<English,+French description,>French",
        "+en_desc,<en,>fr,+fr_desc",
        "<English,>French,French reviewer",
        "<English,French (translator),>French",
        "<English,French linguist,>French",
        "<English,>French,German translator",
        "<English,>French,+Back translation (English)",
        "+ID,<English,>French",
        "+id,<en,>fr",
        "+ID,<English,>Translation",
        "<English,>French,+NB",
        "+Cat,<English,>French",
        "<English description,>French description",
        "<sourceText,reviewedBy,>targetText",
        "<text,>translation",
        "<description_en,>description_fr",
        "<English,French owner,>Texte",
        "<Question,>Question (French)",
    ],
)
def test_a_header_selects_the_right_columns(write, header):
    assert read_pairs(write("a.en-fr.tsv", make_table(header))) == EXPECTED_PAIRS


@pytest.mark.parametrize(
    "header",
    [
        "<text,source,>translation",
        "Source,<Text,>Translation",
        "+English title,<English body,+French title,>French body",
        "<English,+French draft,>French final",
        "<Source,+Target,>Translation",
        "+Description,<Message,>French",
        "+ID,<English",
        "+Description,<Default,>fr",
        "<English,+Explanation,>Luganda",
        "+instruction,<input,>output",
        "<Original,Assignee,>Localization",
        "+title_en,<body_en,+title_fr,>body_fr",
    ],
)
def test_an_ambiguous_header_raises_an_error_that_suggests_columns(write, header):
    with pytest.raises(InputError, match="--columns"):
        read_pairs(write("a.en-fr.tsv", make_table(header)))


@pytest.mark.parametrize(
    "first_row", ["Source file\tFichier source", "is\test", "Chapter one\tChapitre un", "Speak German\tParle bien"]
)
@pytest.mark.parametrize("body", ["Save\tEnregistrer\nOpen file\tOuvrir le fichier\n", TSV])
def test_a_first_row_with_a_word_of_headings_is_data(write, first_row, body):
    assert len(read_pairs(write("a.en-fr.tsv", f"{first_row}\n{body}"))) == 3


def test_a_column_of_repeated_labels_is_not_the_source(write):
    rows = [f"It is the {day}th day.\t{label}\tJour {day}.\n" for day, label in enumerate(["web", "news"] * 5)]
    pairs = read_pairs(write("a.en-fr.tsv", "text\tsource\ttranslation\n" + "".join(rows)))
    assert pairs[0] == ("It is the 0th day.", "Jour 0.", "fr")


@pytest.mark.parametrize("header", ["en\tid", "English\tIndonesian", "en\tid\tfr"])
def test_id_is_indonesian_in_a_header_of_languages(write, header):
    column_count = header.count("\t") + 1
    row = "\t".join(["The house is big.", "Rumah itu besar.", "Elle est grande."][:column_count])
    assert read_pairs(write("a.tsv", f"{header}\n{row}\n"))[0] == ("The house is big.", "Rumah itu besar.", "id")


def test_the_summary_names_the_columns(cli, write):
    _, _, summary = cli("align", write("a.en-fr.tsv", make_table("<Source,Translated by,>Translation")))
    assert "a.en-fr.tsv: en from column 1 (Source), fr from column 3 (Translation)" in summary
