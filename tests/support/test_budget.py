import threading

import pytest

import symbound
from symbound.support.budget import Budget, Cancelled, GaveUpError, with_processor_time


def test_work_runs_out():
    budget = Budget(work=3)
    budget.spend(3)
    with pytest.raises(GaveUpError, match="its limit"):
        budget.spend(1)


def test_time_runs_out():
    with pytest.raises(GaveUpError, match="out of time"):
        Budget(seconds=0).spend()


def test_a_limit_keeps_the_rest_back():
    budget = Budget(work=10)
    with pytest.raises(GaveUpError), budget.limited(work=4, seconds=0):
        budget.spend(9)
    assert budget.work == 6
    assert not budget.is_late()


def test_a_grant_leaves_the_rest_untouched():
    budget = Budget(work=1)
    with budget.granted(50):
        budget.spend(40)
    assert (budget.work, budget.spent) == (1, 40)


SLOW = "lemma slow: fix x: real  assume x > 0  show ln(x) <= 0.7358 * sqrt(x)"
CALLS = {
    "check": lambda: symbound.check(SLOW, cache=False),
    "prove": lambda: symbound.prove("ln(x) <= 0.7358 * sqrt(x)", "x > 0"),
    "derive": lambda: symbound.derive("svm", cache=False),
    "verify": lambda: symbound.verify("massart", seconds=20, models=10**9),
}


@pytest.mark.parametrize("name", CALLS)
def test_another_thread_can_cancel_a_call_and_it_gives_no_verdict(name):
    job = Budget()
    canceller = threading.Thread(target=job.cancel)
    with pytest.raises(Cancelled), job.running():
        canceller.start()
        canceller.join()
        CALLS[name]()
    assert symbound.prove("x^2 >= 0")


def test_an_attempt_that_a_busy_machine_starved_gets_longer():
    limits = []

    def starved(seconds):
        limits.append(seconds)
        threading.Event().wait(1.1 * seconds)  # as if other work had the processor
        return "found" if len(limits) > 1 else None

    assert with_processor_time(starved, 0.02, Budget()) == ("found", False)
    assert limits[1] > limits[0]
    clock = Budget(seconds=0.01)
    threading.Event().wait(0.05)
    assert clock.was_starved()
    assert not Budget().was_starved()
    assert with_processor_time(lambda _: None, 0.02, Budget(seconds=0)) == (None, True)
