"""Any coding agent or script as the generator."""

from dataclasses import dataclass
from pathlib import Path

from fixer_bot import processes, text
from fixer_bot.context import DRAFT, Context, Declined, Draft
from fixer_bot.errors import BadInput, CannotFinish, OutOfBudget
from fixer_bot.events import Notice, Progress
from fixer_bot.folders import temporary_folder
from fixer_bot.generators.agent.environment import project_variables, with_users_python
from fixer_bot.generators.prompt import briefing
from fixer_bot.models.prompts import quoted
from fixer_bot.processes import Exit
from fixer_bot.secrets.masking import mask

_NOT_RUNNABLE = (126, 127)
_ELSEWHERE = "--agent runs at the top of a scratch copy, so give full paths for what is not in the repository"
_CHECKING = """\
# Checking your work

Here `python` is the project's interpreter, and it imports this copy of the code. Install nothing. This runs
the tests:

{command}

If the code should stay as it is, edit nothing and say why."""


@dataclass(frozen=True)
class Agent:
    command: str
    name: str = "agent"

    def generate(self, context: Context) -> Draft | Declined:
        start = context.starting_point
        context.workspace.make_repository(DRAFT, start)
        with temporary_folder(context.repo.private) as folder:
            done = self._run(context, folder)
            dispute = _written(folder / "dispute.md")
        if done.code is None:
            raise OutOfBudget("the agent was stopped at the time limit; raise --time-limit")
        if context.draft() != start or dispute:
            if done.code != 0:  # its output may quote a secret that only the review will recognise
                context.emit(Notice(f"The agent ended with exit {done.code}; reviewing what it left."))
            return Draft(dispute=dispute)
        if done.code == 0:
            # Agents log to stderr, and give their answer on stdout.
            explanation = _last_words(done.stdout) or _last_words(done.stderr)
            said = f", and said:\n{explanation}" if explanation else ""
            return Declined(f"the agent left the code as it was{said}", "no_progress")
        printed = _last_words(done.stdout + done.stderr)
        failure = f"the agent ended with exit {done.code}" + (f":\n{printed}" if printed else "")
        if context.attempts:
            return Declined(failure, "no_progress")
        if done.code in _NOT_RUNNABLE:
            raise BadInput(f"{failure}\n{_ELSEWHERE}")
        raise CannotFinish(f"{failure}\n{_ELSEWHERE}" if "No such file" in printed else failure)

    def _run(self, context: Context, folder: Path) -> Exit:
        variables = project_variables(context, folder)
        checking = _CHECKING.format(command=quoted(variables["FIXER_BOT_TEST"]))
        prompt = folder / "prompt.md"
        prompt.write_text(f"{briefing(context)}\n{checking}\n", encoding="utf-8", errors="replace")
        env = processes.environment(
            **variables,
            FIXER_BOT_PROMPT=str(prompt),
            FIXER_BOT_ATTEMPT=str(len(context.attempts) + 1),
            FIXER_BOT_DISPUTE=str(folder / "dispute.md"),
            PWD=str(context.directory),
        )
        context.budget.charge(0, None)  # it doesn't say what it spends
        context.emit(Progress("The agent is working"))
        argv = ["/bin/sh", "-c", with_users_python(self.command)]
        return processes.run(argv, cwd=context.directory, env=env, timeout=context.budget.timeout())


def _written(file: Path) -> str:
    return mask(text.decode_document(file.read_bytes()).strip()) if file.is_file() else ""


def _last_words(printed: str) -> str:
    return mask(processes.tail_of(text.without_colours(printed)))
