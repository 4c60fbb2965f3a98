"""Each failure to load a pretrained model gives a one-line error."""

import http.server
import os
import shutil
import subprocess
import sys
import threading

import pytest

import lexsem

pytest.importorskip("torch", reason="needs the neural extra")
transformers = pytest.importorskip("transformers", reason="needs the neural extra")


class NotFoundHandler(http.server.BaseHTTPRequestHandler):
    """A mock model hub that answers every request with 404."""

    def do_GET(self):
        self.send_error(404)

    do_HEAD = do_GET


@pytest.mark.parametrize("filename", ["config.json", "model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize("fault", ["missing", "truncated"])
def test_a_damaged_model_directory_gives_a_one_line_error(tiny_model, tmp_path, filename, fault):
    path = shutil.copytree(tiny_model(), tmp_path / "model") / filename
    if fault == "truncated":
        path.write_bytes(path.read_bytes()[:40])
    else:
        path.unlink()
    with pytest.raises(lexsem.ModelError, match=r"^cannot load the model [^\n]+$"):
        lexsem.Encoder(path.parent)


def test_an_unsupported_architecture_is_rejected(tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(lexsem.ModelError, match="gpt2 model"):
        lexsem.Encoder(tmp_path)


def test_a_missing_directory_is_rejected(tmp_path):
    with pytest.raises(lexsem.ModelError, match="neither a directory nor a model name"):
        lexsem.Encoder(tmp_path / "missing")


def test_an_unknown_device_is_rejected(tiny_model):
    with pytest.raises(lexsem.UsageError, match="no device"):
        lexsem.Encoder(tiny_model(), device="abacus")


def test_a_failed_download_gives_a_one_line_error(tmp_path):
    command = [sys.executable, "-m", "lexsem", "substitute", "--encoder", "He was a bright boy.", "bright"]
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), NotFoundHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        variables = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        process = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
        server.shutdown()
    assert process.returncode == 1
    assert process.stderr.startswith("lexsem: cannot fetch the model FacebookAI/roberta-base")
    assert process.stderr.count("\n") == 1
