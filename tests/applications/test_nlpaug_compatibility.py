"""nlpaug can use an exported pack as its PPDB file."""

import pytest

import lexsem


def test_nlpaug_reads_an_exported_pack(demo_pack, tmp_path):
    ppdb = pytest.importorskip("nlpaug.model.word_dict.ppdb", reason="needs nlpaug, from the dev extra")
    lexsem.export_ppdb(demo_pack, tmp_path / "rules")
    assert "virus" in ppdb.Ppdb(str(tmp_path / "rules")).predict("bug")
