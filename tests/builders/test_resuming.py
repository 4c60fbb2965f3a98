"""Builds that are interrupted, extended, or run on a cluster."""

import logging
import os
import socket
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
from distributed import Client, LocalCluster

import lexsem
from lexsem.builders.bitext import align, runner
from lexsem.builders.bitext import build as build_module
from tests.builders.test_build import format_tsv, read_checksums
from tests.helpers import DEMO

WORKER_COUNT = 2


@pytest.fixture
def call_counts(monkeypatch):
    """The number of calls of `align_corpora` and of `count_phrases`, by name."""
    counts = Counter()

    def count_calls(module, name):
        original = getattr(module, name)

        def call_original(*arguments):
            counts[name] += 1
            return original(*arguments)

        monkeypatch.setattr(module, name, call_original)

    count_calls(align, "align_corpora")
    count_calls(build_module, "count_phrases")
    return counts


@pytest.fixture
def cluster():
    """The client of a scheduler on the loopback interface, and its worker processes."""
    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True, silence_logs=logging.CRITICAL
    ) as local_cluster:
        address = local_cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(WORKER_COUNT)]
        try:
            with Client(address) as client:
                client.wait_for_workers(WORKER_COUNT, timeout=120)
                yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def count_cached_shards(pack):
    return len(list((pack / ".lexsem-cache").iterdir()))


def test_an_interrupted_build_resumes(demo_pack, tmp_path, call_counts, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(build_module, "sum_shard_counts", raise_interrupt)
        lexsem.build(DEMO, tmp_path / "pack")
    lexsem.build(DEMO, tmp_path / "pack")
    assert call_counts == {"align_corpora": 3, "count_phrases": 3}  # once for each language
    assert read_checksums(tmp_path / "pack") == read_checksums(demo_pack)


def test_only_a_new_or_changed_language_is_aligned(write, tmp_path, call_counts, demo_pairs):
    rows = [line.split("\t") for line in DEMO.read_text(encoding="utf-8").splitlines()[1:]]
    french_path = write("a.en-fr.tsv", format_tsv((english, french) for english, french, *_ in rows))
    german_path = write("a.en-de.tsv", format_tsv(demo_pairs))
    lexsem.build(french_path, tmp_path / "pack")
    lexsem.build([german_path, french_path], tmp_path / "pack")
    assert call_counts["align_corpora"] == 2

    german_path.write_text(format_tsv(demo_pairs[1:]), encoding="utf-8")
    lexsem.build([german_path, french_path], tmp_path / "pack")
    assert call_counts["align_corpora"] == 3
    assert count_cached_shards(tmp_path / "pack") == 2

    lexsem.build([german_path, french_path], tmp_path / "uncached", cache=False)
    assert read_checksums(tmp_path / "pack") == read_checksums(tmp_path / "uncached")
    assert not (tmp_path / "uncached" / ".lexsem-cache").exists()


@pytest.mark.parametrize(
    "corrupt",
    [lambda content: content[:-9], lambda content: content[:-9] + bytes(9), lambda _: b""],
    ids=["truncated", "zeroed", "empty"],
)
def test_corrupt_cached_links_are_recomputed(demo_pack, tmp_path, corrupt):
    lexsem.build(DEMO, tmp_path / "pack")
    link_paths = list((tmp_path / "pack").rglob("links.npy"))
    assert link_paths
    for path in link_paths:
        path.write_bytes(corrupt(path.read_bytes()))
    lexsem.build(DEMO, tmp_path / "pack")
    assert read_checksums(tmp_path / "pack") == read_checksums(demo_pack)


@pytest.mark.parametrize("kill_worker", [False, True])
def test_a_cluster_builds_the_same_pack(cluster, tmp_path, kill_worker):
    client, workers = cluster
    pack = tmp_path / "pack"
    lexsem.build(DEMO, tmp_path / "local", shard_size=1200)
    pid_by_address = client.run(os.getpid)

    def kill_busy_worker():
        """Wait until a shard is aligned, and kill a worker that has a task."""
        busy_pids = []
        while not busy_pids and not (pack / "manifest.json").exists():
            if any(pack.glob(".lexsem-cache/*/align.done")):
                busy_pids = [pid_by_address[address] for address, tasks in client.processing().items() if tasks]
            time.sleep(0.005)
        next(worker for worker in workers if worker.pid == busy_pids[0]).kill()

    kill_thread = threading.Thread(target=kill_busy_worker if kill_worker else None, daemon=True)
    kill_thread.start()
    lexsem.build(DEMO, pack, shard_size=1200, scheduler=client.scheduler.address)
    kill_thread.join()
    assert read_checksums(pack) == read_checksums(tmp_path / "local")
    assert len(client.nthreads()) == (WORKER_COUNT - 1 if kill_worker else WORKER_COUNT)
    assert count_cached_shards(pack) > 6


def test_a_cluster_reports_task_errors_and_version_mismatches(cluster, tmp_path, write, monkeypatch):
    client, _ = cluster
    address = client.scheduler.address
    with pytest.raises(lexsem.InputError, match="line 1: a link points outside"):
        lexsem.build(write("a.en-fr.tsv", "a\tb\n"), tmp_path / "pack", links=write("links", "5-5"), scheduler=address)
    monkeypatch.setattr("lexsem.io.version.__version__", "0")
    with pytest.raises(lexsem.ClusterError, match="needs lexsem 0"):
        lexsem.build(DEMO, tmp_path / "pack", scheduler=address)
    assert not (tmp_path / "pack").exists()


def test_an_unreachable_scheduler_is_a_cluster_error(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        _, port = unlistening_socket.getsockname()
        with pytest.raises(lexsem.ClusterError, match="no Dask scheduler answers"):
            lexsem.build(DEMO, tmp_path / "pack", scheduler=f"127.0.0.1:{port}")
