"""The ways a command ends early. Each message says what happened, where, and what to do next."""


class FixerBotError(Exception):
    """A failure that is reported as a message and an exit code, never as a traceback."""

    exit_code = 3


class BadInput(FixerBotError):
    """The user's input or usage is wrong."""

    exit_code = 2


class CannotFinish(FixerBotError):
    """A tool crashed, a service is down, or the repository moved under the run."""


class OutOfBudget(CannotFinish):
    """The run's time, cost or token limit is spent."""


class CannotRun(CannotFinish):
    """The code could not be run on this tree; the message says why."""
