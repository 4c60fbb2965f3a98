"""The targets of the fuzzer: for each input format, a small valid file and a function that reads such a file."""

import gzip
import io
import json
import struct
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import lexsem
from lexsem.applications.augmentation.documents import Document
from lexsem.applications.augmentation.files import augment_file
from lexsem.builders.bitext.links import Links
from lexsem.builders.bitext.readers import ReaderOptions, open_bitexts
from lexsem.builders.bitext.shards import split_into_shards
from lexsem.builders.example_ranker import read_ratings
from lexsem.builders.patterns.mining import count_ngrams, count_text
from lexsem.intensity.word_scores import load_word_scores
from lexsem.io.discovery import find_sources
from lexsem.io.source import Source
from lexsem.io.word_lists import read_word_list
from lexsem.io.wordnet import WordNet
from lexsem.vectors.pairs import WordContextPairs
from lexsem.vectors.reading import CorpusReader

ADJECTIVES = ["good", "great", "hot", "warm"]


class FuzzTarget(NamedTuple):
    """A valid file to mutate. `read_file` may reject a mutation of it only with a `LexsemError`."""

    file_name: str
    content: str | bytes
    read_file: Callable[[Path], object]


def check_bitext(path: Path, link_sources: list[Source] | None = None) -> None:
    """Split a bitext into shards, and assert that the columns of each shard have consistent lengths."""
    with tempfile.TemporaryDirectory(dir=path.parent) as directory:
        bitexts = open_bitexts(path, ReaderOptions(pivot="fr"), lexsem.Report())
        for shard in split_into_shards(bitexts, Path(directory), lexsem.Report(), links=link_sources).shards:
            texts = list(shard.read_lines("text"))
            translations = list(shard.read_lines("translation"))
            link_lines = list(shard.read_lines("links"))
            assert len(texts) == len(translations) == len(link_lines)
            links = Links.from_pharaoh([line.partition(":")[2] for line in link_lines])
            assert links.offsets[-1] == len(links.english) == len(links.foreign)


def check_links(path: Path) -> None:
    """Read `path` as the word alignments of a fixed bitext."""
    bitext_path = path.with_name("linked.tsv")
    bitext_path.write_text("the cat\tle chat\nthe dog\tle chien\n", encoding="utf-8")
    check_bitext(bitext_path, find_sources(path))


def check_ppdb(path: Path) -> None:
    """Import PPDB rules into a pack, and export them again."""
    pack_path = path.with_name("pack")
    lexsem.import_ppdb(path, pack_path)
    lexsem.export_ppdb(pack_path, path.with_name("exported"))


def check_record_round_trip(path: Path) -> None:
    """Assert that a file of records has the same texts after it is rewritten without changes."""
    rewritten_path = path.with_stem("out")
    original_texts = rewrite_records(path, rewritten_path)
    rewritten_texts = rewrite_records(rewritten_path, path.with_stem("again"))
    assert original_texts == rewritten_texts


def rewrite_records(input_path: Path, output_path: Path) -> list[str]:
    """Copy a file through `augment_file` without changing its texts, and return the texts."""
    texts = []

    def apply_empty_edits(documents: Iterable[Document]) -> Iterator[lexsem.Augmented]:
        for document in documents:
            texts.append(document.text)
            # A record with an edit is formatted again; one without would be copied verbatim.
            edits = [lexsem.Edit(0, 0, "", "")] if document.text else []
            yield lexsem.Augmented(document.text, edits)

    augment_file(input_path, output_path, None, None, None, apply_empty_edits, False)
    return texts


def read_raw_text(path: Path) -> None:
    list(CorpusReader().read_corpora(find_sources(path)))


def read_tokenized_text(path: Path) -> None:
    list(CorpusReader(tokenized=True, lemmatize=True).read_corpora(find_sources(path)))


def read_context_pairs(path: Path) -> None:
    WordContextPairs(find_sources(path), path.with_name("ids"), 1)


def count_text_patterns(path: Path) -> None:
    count_text(find_sources(path), ADJECTIVES, lexsem.Report())


def count_ngram_patterns(path: Path) -> None:
    count_ngrams(find_sources(path), ADJECTIVES, lexsem.Report())


def read_all_ratings(path: Path) -> None:
    list(read_ratings(Source(path), lexsem.Report()))


def read_words(path: Path) -> None:
    read_word_list(Source(path))


def read_wordnet_nouns(path: Path) -> None:
    WordNet(path.parent).get_sense_index("n")


def create_zip_archive(contents_by_name: dict[str, str]) -> bytes:
    """Return the bytes of a zip archive. Its timestamps are fixed, so that the bytes are reproducible."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents_by_name.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


TSV_SEED = 'English\tFrench\tNotes\nThe cat.\tLe chat.\t\n"Two\nlines, ""quoted"""\tDeux lignes\tx\n'
TMX_SEED = """<?xml version="1.0" encoding="UTF-8"?><tmx><body><tu>
<tuv xml:lang="en"><seg>Press <ph>%s</ph><hi>Save</hi></seg>
</tuv><tuv xml:lang="es-419"><seg>&lt;b&gt;Pulse&lt;/b&gt; {0}</seg></tuv></tu></body></tmx>"""
PO_SEED = """msgid ""\nmsgstr "Language: fr\\n"\n\n#, fuzzy\n#| msgid "Old"\nmsgid "_Open"\nmsgstr "_Ouvrir"\n
#: a.c:1\nmsgctxt "x"\nmsgid "A page"\nmsgid_plural "%d "\n"pages"\nmsgstr[0] "Une page"\nmsgstr[1] "%d pages"\n"""
PPDB_SEED = """[NN] ||| bugs ||| small insects ||| PPDB2.0Score=3.5 Equivalence=1e-1 X=NA ||| 0-0 0-1 ||| Equivalence
[S/NP] ||| [NP,1] died ||| [NP,1] left ||| p(e|f)=2.5 p(f|e)=-0 ||| 0-0\n"""
WORD_PAIR_SEED = {
    "target_sentence": "A dog.",
    "target_span": [2, 5],
    "related_sentence": "A pet.",
    "related_span": "pet",
}
TEXT_SEED = "It isn’t good, but it’s not great &amp; very hot.\nwarm but not hot @-@ see http://a.b/c\n"

TARGETS = [
    FuzzTarget("bitext.tsv", TSV_SEED, check_bitext),
    FuzzTarget("bitext.csv", "sep=;\n" + TSV_SEED.replace("\t", ";"), check_bitext),
    FuzzTarget("bitext.en-fr", "the cat ||| le chat\nthat dog ||| ce chien\n", check_bitext),
    FuzzTarget("bitext.tsv.gz", gzip.compress(TSV_SEED.encode(), mtime=0), check_bitext),
    FuzzTarget(
        "moses.zip", create_zip_archive({"c.en": "The cat.\nA dog.\n", "c.fr": "Le chat.\nUn chien.\n"}), check_bitext
    ),
    FuzzTarget("memory.tmx", TMX_SEED, check_bitext),
    FuzzTarget("messages.po", PO_SEED, check_bitext),
    FuzzTarget("links", "0-0 1?1\n1p0 0-1\n", check_links),
    FuzzTarget("rules.ppdb", PPDB_SEED, check_ppdb),
    FuzzTarget("vectors.vec", "2 3\ncafé 0.5 -1e-3 2\n. . 1 2 3.25 \n", lexsem.Vectors.load),
    FuzzTarget("vectors.glove", "a 0.5 -1.25E+2\nb\t1\t.5\n", lexsem.Vectors.load),
    FuzzTarget(
        "vectors.bin", b"2 2\na %s\nb %s" % (struct.pack("<2f", 1, -2), struct.pack("<2f", 0.5, 0)), lexsem.Vectors.load
    ),
    FuzzTarget("train.txt", TEXT_SEED, read_raw_text),
    FuzzTarget("tokenized.txt", TEXT_SEED, read_tokenized_text),
    FuzzTarget("pairs.txt", "dog barks\nice cream\tmelts\n", read_context_pairs),
    FuzzTarget("mine.txt", TEXT_SEED, count_text_patterns),
    FuzzTarget(
        "ngrams.tsv",
        "good but not great\t12\ngood\t1999\t30\t2\nvery hot\t1999,4,1\t2000,5,2\n",
        count_ngram_patterns,
    ),
    FuzzTarget("scores.csv", '# mine\n,word,score\n0,good,3\n1,"well made",-2.5\n2,odd,NA\n', load_word_scores),
    FuzzTarget("scores.txt", "good 3,5\nwell made -2\n", load_word_scores),
    FuzzTarget(
        "ratings.tsv",
        'word\tparaphrase\tsentence\trating\tpos\tstart\nbug\tvirus\t"A\nbug."\tyes\tn\t2\n',
        read_all_ratings,
    ),
    FuzzTarget("whic.csv", 'a,b,c,d,label\n"Dogs, too.",dog,A pet.,pet,1\n', lexsem.read_word_pairs),
    FuzzTarget("tagged.tsv", "dog\tpet\tA <x>dog</x>.\tA <y>pet</y>.\tforward_entailment\n", lexsem.read_word_pairs),
    FuzzTarget("pairs.jsonl", json.dumps(WORD_PAIR_SEED | {"label": True, "split": "train"}), lexsem.read_word_pairs),
    FuzzTarget(
        "records.csv", 'sep=,\r\nid,text,more\r\n1,"A ""big""\r\nboat",x\r\n, a cat,""\r\n', check_record_round_trip
    ),
    FuzzTarget("records.tsv", 'id\ttext\tmore\n"1\tA boat\t\n2\t"Two\n""lines"""\tx\n', check_record_round_trip),
    FuzzTarget(
        "records.jsonl",
        '{"id": [1, {"text": 2}], "text": "A \\"big\\" café"}\n\n{"text": null}\n',
        check_record_round_trip,
    ),
    FuzzTarget(
        "spans.jsonl",
        '{"text": "A big boat", "entities": [[6, 10, "X"], {"start": 2, "end": 5}], "n": -1e3}\n',
        check_record_round_trip,
    ),
    FuzzTarget("spans.csv", "My title\ntext,spans,end\nA big boat,\"[(6, 10, 'X')]\",3\n", check_record_round_trip),
    FuzzTarget("prose.md", "---\na: b\n---\nA [big](boat) --flag\n```\ncode\n```\n", check_record_round_trip),
    FuzzTarget("unnamed", "text;label\nA boat;x\n", check_record_round_trip),
    FuzzTarget("words.txt", 'big\n"Paris, Texas",\n', read_words),
    FuzzTarget(
        "data.noun",
        "  1 licence\n01 03 n 01 pet 0 000 | gloss\n02 03 n 02 dog 0 old_dog(a) 0 001 @ 01 n 0101 | gloss\n",
        read_wordnet_nouns,
    ),
]
