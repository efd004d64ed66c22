import pytest

from fixer_bot import events, retries
from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish, OutOfBudget
from fixer_bot.retries import Setback, retrying


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(retries, "pause", waited.append)
    return waited


def failing(error):
    def step():
        raise error

    return step


def test_the_repair_runs_before_the_next_try(tmp_path):
    (tmp_path / "cache").mkdir()

    def step():
        if (tmp_path / "cache").exists():
            raise Setback("corrupt-cache", "unreadable")
        return "done"

    seen = []
    assert retrying(step, {"corrupt-cache": (tmp_path / "cache").rmdir}, emit=seen.append) == "done"
    assert seen == [events.Retried("a cache could not be read", "emptied it")]


def test_waits_double_until_the_table_gives_up(waits):
    with pytest.raises(CannotFinish, match="still down"):
        retrying(failing(Setback("server-error", "still down")), {"server-error": None})
    assert waits == [0.5, 1, 2, 4, 8, 16]


@pytest.mark.parametrize(
    "error",
    [CannotFinish("disk full"), Setback("corrupt-cache", "no"), Setback("rate-limit", "no", wait=3600)],
)
def test_other_failures_and_endless_waits_are_not_retried(error, waits):
    with pytest.raises(CannotFinish):
        retrying(failing(error), {"locked-index": None, "rate-limit": None})
    assert waits == []


def test_a_wait_never_overruns_the_time_limit(waits):
    with pytest.raises(OutOfBudget, match="--time-limit"):
        retrying(failing(Setback("rate-limit", "no", wait=100)), {"rate-limit": None}, Budget(time_limit=60))
    assert waits == []


def test_an_overload_is_waited_out_for_minutes(waits):
    with pytest.raises(Setback):
        retrying(failing(Setback("overloaded", "busy")), {"overloaded": None})
    assert (sum(waits) > 300, max(waits)) == (True, 120)


def test_an_outage_that_outlasts_the_time_limit_is_reported_as_the_outage():
    with pytest.raises(Setback, match="busy"):
        retrying(failing(Setback("overloaded", "busy")), {"overloaded": None}, Budget(time_limit=60))
