"""A real Dask cluster, started here on the loopback address."""

import operator
import os
import signal
import socket
import sys

import numpy as np
import pytest

from symbound import InputError, rademacher
from symbound.support import cluster as cluster_module
from symbound.support.cluster import connect

distributed = pytest.importorskip("distributed")

MATRIX = np.random.default_rng(0).normal(size=(300, 600))


def local_cluster(workers, **options):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **options,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as started:
        yield started


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 60)


def test_results_come_in_order(cluster):
    seen = []
    with connect(cluster.scheduler_address) as connection:
        results = connection.map(
            operator.add,
            [(n,) for n in range(30)],
            shared=((len, "x"),),
            progress=lambda *counts: seen.append(counts),
        )
        assert list(results) == [(len, "x", n) for n in range(30)]
        assert seen == [(n, 30) for n in range(1, 31)]
        with pytest.raises(ZeroDivisionError):
            list(connection.map(operator.truediv, [0], shared=(1,)))


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (MATRIX[:, :21], {}),
        (MATRIX, {"family": "stumps", "draws": 1500}),
        (MATRIX, {"family": "rbf", "gamma": 0.001, "draws": 1500}),
    ],
)
def test_a_cluster_gives_the_same_report(cluster, data, options):
    remote = rademacher(data, scheduler=cluster.scheduler_address, **options)
    assert remote == rademacher(data, **options)


def test_a_worker_killed_midway_changes_nothing(cluster):
    victim = next(iter(cluster.workers.values())).pid
    killed = []

    def kill_once(label, done, total):
        if not killed:
            killed.append(done / total)
            os.kill(victim, signal.SIGKILL)

    options = {"draws": 150_000, "seed": 3}
    remote = rademacher(MATRIX, scheduler=cluster.scheduler_address, progress=kill_once, **options)
    assert killed[0] < 0.5
    assert remote == rademacher(MATRIX, **options)


def test_a_scheduler_without_workers(monkeypatch):
    monkeypatch.setattr(cluster_module, "NO_WORKER_SECONDS", 0)
    with local_cluster(0) as empty, pytest.raises(InputError, match="has had no worker"):
        rademacher(MATRIX, scheduler=empty.scheduler_address)


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    with pytest.raises(InputError, match=f"no Dask scheduler answered at {address}"):
        rademacher(MATRIX, scheduler=address)


def test_a_port_that_never_answers(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answered"):
            rademacher(MATRIX, scheduler=address)


def test_no_address_and_no_dask(cluster, monkeypatch):
    with pytest.raises(InputError, match="needs an address"):
        rademacher(MATRIX, scheduler="")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"symbound\[cluster\]"):
        rademacher(MATRIX, scheduler=cluster.scheduler_address)
