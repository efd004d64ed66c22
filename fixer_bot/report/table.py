"""Several issues' endings, one row each."""

from collections.abc import Sequence

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fixer_bot.errors import FixerBotError
from fixer_bot.report.terminal import duration, show
from fixer_bot.results import FixResult
from fixer_bot.secrets.masking import mask
from fixer_bot.text import plural, printable

_PIPE_WIDTH = 1000


def print_table(rows: Sequence[tuple[str, FixResult | FixerBotError]]) -> None:
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in ("Issue", "Outcome", "Evidence", "Attempts", "Time", "Run", "Detail"):
        table.add_column(title, overflow="fold")
    for source, end in rows:
        issue, outcome, *rest = (Text(printable(mask(cell))) for cell in (source, *_cells(end)))
        outcome.stylize("red" if end.exit_code else "green")
        table.add_row(issue, outcome, *rest)
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH  # so that a row stays one line, for grep
    with console.capture() as captured:
        console.print(table)
    passed = sum(end.exit_code == 0 for _, end in rows)
    written = sum(isinstance(end, FixResult) and end.written for _, end in rows)
    for line in captured.get().splitlines():
        show(line.rstrip())
    show(f"\n{plural(len(rows), 'issue')}: {passed} passed, {written} written.")


def _cells(end: FixResult | FixerBotError) -> tuple[str, ...]:
    if isinstance(end, FixerBotError):
        return "error", "none", "0", "", "", " ".join(str(end).split())
    best = end.best
    if best and end.exit_code == 0:
        detail = ", ".join(best.paths)
    else:
        rules = best.review.blocked_by if best else ()
        detail = end.reason.partition("\n")[0] + (f" ({', '.join(rules)})" if rules else "")
    return end.outcome, end.evidence, str(len(end.attempts)), duration(end.cost.seconds), end.run, detail
