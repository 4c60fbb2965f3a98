import pytest

from lexsem import UsageError
from lexsem.text.data_files import load_data_file
from lexsem.text.languages import normalize_language_code, recognize_language


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fr", "fr"),
        ("deu", "de"),
        ("ger", "de"),
        ("cmn_Hans", "zh"),
        ("nb_NO", "no"),
        ("tgl", "tl"),
        ("es-419", "es"),
        ("zh-Hant-TW", "zh"),
        ("sr@latin", "sr"),
        (" French (Canada) ", "fr"),
        ("english_US", "en"),
        ("Français", "fr"),
    ],
)
def test_codes_tags_and_names_are_recognized(name, expected):
    assert recognize_language(name) == expected


@pytest.mark.parametrize("word", ["", "txt", "src", "new", "in", "to", "may", "per", "mac", "no_items", "en-", "语言"])
def test_ordinary_words_are_not_languages(word):
    assert recognize_language(word) is None


def test_every_listed_code_and_name_gives_its_code():
    for code, names in load_data_file("languages.toml")["names"].items():
        assert {recognize_language(name) for name in [code, *names]} == {code}


@pytest.mark.parametrize(("name", "expected"), [("pt_BR", "pt"), ("wo-SN", "wo"), ("fil", "fil"), ("Wolof", "wolof")])
def test_normalize_language_code_accepts_unlisted_languages(name, expected):
    assert normalize_language_code(name) == expected


@pytest.mark.parametrize("name", ["", "419", "en/fr"])
def test_normalize_language_code_rejects_other_text(name):
    with pytest.raises(UsageError, match="is not a language code"):
        normalize_language_code(name)
