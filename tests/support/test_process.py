"""symbound as a guest in someone else's process. Each test has a process of its own."""

import os
import pickle
import signal
import subprocess
import sys
import time

import psutil
import pytest

import symbound


def run(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_threads_get_the_answers_of_a_single_thread():
    assert (
        run("""
from concurrent.futures import ThreadPoolExecutor
import symbound
calls = [
    lambda: symbound.prove("x^2 + y^2 >= 2*x*y").status,
    lambda: symbound.prove("ln(x) <= x - 2", "x > 0").witness,
    lambda: symbound.check("lemma a: fix x: real  show x^2 + 1 >= 2*x")._repr_markdown_(),
    lambda: str(symbound.derive("finite_class", set={"c": 1, "m": 5000}).expr),
    lambda: symbound.verify("massart", models=10).results[0].status,
    lambda: symbound.latex("scale_shift").text,
    lambda: symbound.rademacher([[1, 2, 3], [0, 1, 5]]).estimate,
]
with ThreadPoolExecutor(4) as pool:
    together = list(pool.map(lambda call: call(), calls * 3))
print(together == [call() for call in calls] * 3)
""")
        == "True\n"
    )


def test_the_hosts_settings_are_left_alone_and_do_not_matter():
    assert run("""
import sys, flint, z3
z3.set_param("timeout", 12345, "rlimit", 1)
flint.ctx.prec = 7
def settings():
    params = [z3.get_param(name) for name in ("timeout", "rlimit", "ctrl_c")]
    return params, flint.ctx.prec, sys.getrecursionlimit()
before = settings()
import symbound
print(symbound.prove("ln(2) * x^2 <= 0.6932 * x^2").status)
print(symbound.check("lemma a: fix x: real  show " + "x + " * 450 + "x = 451 * x").ok)
print(settings() == before)
""").split() == ["proved", "True", "True"]


def test_the_terms_of_finished_calls_are_freed():
    assert (
        run("""
import symbound
from symbound.kernel import interning
from symbound.support import process
process._TERMS_WORTH_FREEING = 500
sizes = []
for k in range(40):
    symbound.check(f"lemma a: fix x, y: real  show (x + {k}.5 * y + 1)^4 >= 0")
    sizes.append(interning.size())
print(max(sizes) - sizes[0] < 2000)
""")
        == "True\n"
    )


def test_the_functions_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(symbound.prove)) is symbound.prove


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="no workers are started"
)
def test_workers_end_with_a_parent_that_is_killed():
    command = [sys.executable, "-m", "symbound", "check", "analysis", "sums", "--no-cache"]
    parent = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
    try:
        while parent.poll() is None and len(psutil.Process(parent.pid).children()) < 2:
            time.sleep(0.05)
        assert parent.poll() is None
        parent.kill()
        parent.communicate(timeout=60)  # the pipe stays open for as long as a worker has it
    except subprocess.TimeoutExpired:
        os.killpg(parent.pid, signal.SIGKILL)
        raise
