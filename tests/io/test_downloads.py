"""Downloads, from an HTTP server that each test starts on the loopback interface."""

import gzip
import hashlib
import http.server
import io
import tarfile
import threading
import urllib.parse
import zipfile
from typing import NamedTuple

import pytest

import lexsem
from lexsem.io import downloads
from tests.helpers import format_ppdb_row

COMPRESSED_RULES = gzip.compress(format_ppdb_row("NN", "bug", "glitch").encode() * 50)


class Response(NamedTuple):
    """A response of the mirror. `content_length` overrides the true length of `body` in the header."""

    body: bytes
    content_length: int | None = None


class MirrorHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = urllib.parse.unquote(self.path.removeprefix("/"))
        self.server.requested_paths.append(path)
        if path not in self.server.responses:
            self.send_error(404)
            return
        response = self.server.responses[path]
        self.send_response(200)
        self.send_header("Content-Length", str(response.content_length or len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server at `url` that returns `responses` by path, and records `requested_paths`."""
    monkeypatch.setenv("LEXSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LEXSEM_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), MirrorHandler) as server:
        server.responses = {}
        server.requested_paths = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield server
        server.shutdown()


def make_tar_gz(member_name):
    """Return a .tar.gz archive that holds one empty file."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo(member_name))
    return buffer.getvalue()


def read_gold_files(data_directory):
    """Return the decompressed content of each gold file and archive member, keyed as `iterate_gold_files` names it."""
    contents = {}
    for file_name in {destination.partition(":")[0] for destination, _ in downloads.iterate_gold_files()}:
        path = data_directory / file_name
        if file_name.endswith(".tar.xz"):
            with tarfile.open(path) as archive:
                for member in filter(tarfile.TarInfo.isfile, archive):
                    contents[f"{file_name}:{member.name.removeprefix('./')}"] = archive.extractfile(member).read()
        elif file_name.endswith(".gz"):
            contents[file_name] = gzip.decompress(path.read_bytes())
        else:
            contents[file_name] = path.read_bytes()
    return contents


def test_a_file_is_downloaded_once_and_can_be_imported(mirror, cli, tmp_path):
    mirror.responses["ppdb-2.0-s-all.gz"] = Response(COMPRESSED_RULES)
    cached_path = tmp_path / "cache" / "ppdb-2.0-s-all.gz"
    for _ in range(2):
        assert cli("fetch", "ppdb-s-all", "--mirror", mirror.url) == (0, f"{cached_path}\n", "")
    assert len(mirror.requested_paths) == 1
    assert lexsem.import_ppdb(cached_path, tmp_path / "pack").rules == 1


@pytest.mark.parametrize(
    ("name", "response", "cause"),
    [
        ("ppdb-s-all", None, "404"),
        ("ppdb-s-all", Response(COMPRESSED_RULES[:40], len(COMPRESSED_RULES)), "truncated after 40"),
        ("ppdb-s-all", Response(COMPRESSED_RULES[:40]), "truncated or damaged"),
        ("ppdb-s-all", Response(b"<!DOCTYPE html><p>Moved</p>"), "an HTML page"),
        ("ppdb-s-all", Response(b"Service unavailable"), "damaged"),
        ("tatoeba-de", Response(b"<html>Log in</html>"), "an HTML page"),
        ("socal", Response(b"<html>Log in</html>"), "an HTML page"),
        ("socal", Response(b"good\t3\n"), "does not match its checksum"),
    ],
)
def test_a_failed_download_names_its_cause_and_caches_nothing(mirror, cli, tmp_path, name, response, cause):
    if response:
        mirror.responses[downloads._resolve_resource_name(name).relative_path] = response
    status, _, stderr = cli("fetch", name, "--mirror", mirror.url)
    assert status == 1
    assert cause in stderr
    assert stderr.count("\n") == 1
    assert not list((tmp_path / "cache").iterdir())


def test_the_next_url_is_tried_and_a_damaged_cached_file_is_replaced(mirror):
    content = b"good\t3\n"
    mirror.responses["second"] = Response(content)
    urls = [f"{mirror.url}/first", f"{mirror.url}/second"]
    remote_file = downloads.RemoteFile("a.txt", urls, hashlib.sha256(content).hexdigest())
    downloads._fetch_file(remote_file, mirror=None, show_progress=False).write_text("damaged")
    assert downloads._fetch_file(remote_file, mirror=None, show_progress=False).read_bytes() == content
    assert mirror.requested_paths == ["first", "second"] * 2


def test_a_downloaded_zip_archive_can_be_built_into_a_pack(mirror, demo_pairs, tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("Tatoeba.de-en.en", "\n".join(english for english, _ in demo_pairs))
        archive.writestr("Tatoeba.de-en.de", "\n".join(german for _, german in demo_pairs))
    mirror.responses["tatoeba.de-en.zip"] = Response(buffer.getvalue())
    assert lexsem.build(lexsem.fetch("tatoeba-de", mirror=mirror.url), tmp_path / "pack").languages == {"de"}


def test_a_downloaded_tar_archive_is_extracted(mirror):
    mirror.responses["wordnet-3.0.tar.gz"] = Response(make_tar_gz("dict/data.noun"))
    assert (lexsem.fetch("wordnet", mirror=mirror.url) / "dict" / "data.noun").exists()


def test_a_tar_archive_writes_nothing_outside_its_directory(mirror, tmp_path):
    mirror.responses["wordnet-3.0.tar.gz"] = Response(make_tar_gz("../../outside"))
    with pytest.raises(lexsem.DownloadError, match="not a valid tar archive"):
        lexsem.fetch("wordnet", mirror=mirror.url)
    assert not (tmp_path / "outside").exists()


def test_the_catalogue_is_listed_and_an_unknown_name_is_rejected(cli):
    _, stdout, _ = cli("fetch")
    assert "licence: CC BY-NC-SA" in stdout
    _, _, stderr = cli("fetch", "../ppdb")
    assert "use ppdb-SIZE-KIND" in stderr


def test_fetched_gold_sets_equal_those_that_the_experiments_read(data, mirror, tmp_path):
    expected_contents = read_gold_files(data)
    for destination, remote_file in downloads.iterate_gold_files():
        is_compressed = remote_file.relative_path.endswith(".gz")
        body = (data / destination).read_bytes() if is_compressed else expected_contents[destination]
        mirror.responses[remote_file.relative_path] = Response(body)
    fetched_contents = read_gold_files(lexsem.fetch("gold", mirror=mirror.url))
    assert len(fetched_contents) > 350
    assert len(mirror.requested_paths) == len(fetched_contents)
    assert fetched_contents.items() <= expected_contents.items()

    edited_path = tmp_path / "data" / "similarity" / "ws353.tab"
    edited_path.write_text("edited")
    lexsem.fetch("gold", mirror=mirror.url)
    assert edited_path.read_text() == "edited"
    assert len(mirror.requested_paths) == len(fetched_contents)
