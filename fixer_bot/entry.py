"""The installed command. It hands a review to the resident process, before anything slow is imported."""

import os
import signal
import sys
from contextlib import suppress

from fixer_bot.resident.calling import Resident, Run
from fixer_bot.resident.garbage import collect_seldom

# These run other programs or ask a model, which takes far longer than starting does.
_SLOW_ANYWAY = ("--fix", "--run", "--critic", "--tester", "--test", "--repro")
_COULD_NOT_FINISH = 3


def main() -> None:
    arguments = sys.argv[1:]
    is_quick = arguments[:1] == ["review"] and not any(word.startswith(_SLOW_ANYWAY) for word in arguments)
    try:
        if is_quick and (run := _handed_over()):
            sys.exit(_followed(run))
    except KeyboardInterrupt:
        sys.exit(_could_not_finish("interrupted"))
    collect_seldom()
    from fixer_bot import cli

    cli.main()


def _handed_over() -> Run | None:
    program = os.path.join(os.path.dirname(__file__), "cli", "preloading.py")
    with suppress(OSError):
        resident = Resident([sys.executable, "-P"], program, os.environ)
        # Beyond the usual three, an argument such as `<(git diff)` is one.
        listed = os.listdir("/proc/self/fd")
        inherited = [int(name) for name in listed if os.path.lexists(f"/proc/self/fd/{name}")]
        if {0, 1, 2}.issubset(inherited):
            return resident.run(sys.argv, os.getcwd(), {number: number for number in inherited})
    return None


def _followed(run: Run) -> int:
    def pass_on(number: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(run.process, number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, pass_on)
    try:
        code = run.wait()
    except OSError:
        code = -signal.SIGKILL
    if code >= 0:
        return code
    return _could_not_finish(f"the review was ended by signal {-code}")


def _could_not_finish(reason: str) -> int:
    print(f"error: {reason}", file=sys.stderr)
    return _COULD_NOT_FINISH
