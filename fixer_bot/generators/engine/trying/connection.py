"""The engine's end of a conversation with a worker. `running/worker/search/records.py` has what is said."""

from typing import Any

from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish
from fixer_bot.running.launcher import Job
from fixer_bot.running.worker.search.records import SearchRequest, SearchSubject


class WorkerLost(CannotFinish):
    """The project's code ended or stalled a worker, which is no fault of fixer-bot's."""


class Connection:
    def __init__(self, job: Job, subject: SearchSubject, budget: Budget) -> None:
        self._job, self._budget = job, budget
        job.send(subject)

    def send(self, request: SearchRequest) -> None:
        self._job.send(request)

    def answer(self) -> Any:
        """To the oldest request that is still open. Raises OutOfBudget if the time limit comes first."""
        try:
            reply = self._job.receive(self._budget.timeout())
        except CannotFinish as error:
            self._budget.timeout()
            raise WorkerLost(str(error)) from None
        if reply is None:
            self._budget.timeout()
            raise WorkerLost("a worker did not answer")
        return reply[0]
