"""Any coding agent or script as the generator."""

from dataclasses import dataclass

from fixer_bot import processes
from fixer_bot.context import DRAFT, Context, Declined
from fixer_bot.errors import BadInput, CannotFinish, OutOfBudget
from fixer_bot.events import Notice, Progress
from fixer_bot.generators.prompt import briefing
from fixer_bot.secrets.masking import mask

_FORGE_TOKENS = ("GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN")
_NOT_RUNNABLE = (126, 127)
_ELSEWHERE = "--agent runs at the top of a scratch copy, so give full paths for what is not in the repository"


@dataclass(frozen=True)
class Agent:
    command: str
    name: str = "agent"

    def generate(self, context: Context) -> Declined | None:
        start = context.starting_point
        context.workspace.make_repository(DRAFT, start)
        prompt = context.repo.private / "prompt.md"
        prompt.write_text(briefing(context), encoding="utf-8", errors="replace")
        env = processes.environment(
            FIXER_BOT_PROMPT=str(prompt),
            FIXER_BOT_ATTEMPT=str(len(context.attempts) + 1),
            PWD=str(context.directory),
        )
        context.budget.charge(0, None)  # it doesn't say what it spends
        context.emit(Progress("The agent is working"))
        done = processes.run(
            ["/bin/sh", "-c", self.command],
            cwd=context.directory,
            env={name: value for name, value in env.items() if name not in _FORGE_TOKENS},
            timeout=context.budget.timeout(),
        )
        if done.code is None:
            raise OutOfBudget("the agent was stopped at the time limit; raise --time-limit")
        if done.code == 0:
            return None
        failure = mask(f"the agent ended with exit {done.code}" + (f":\n{done.tail}" if done.tail else ""))
        if context.draft() != start:
            # Its output may quote a secret that only the review will recognise.
            context.emit(Notice(f"The agent ended with exit {done.code}; reviewing what it left."))
            return None
        if context.attempts:
            return Declined(failure, "no_progress")
        if done.code in _NOT_RUNNABLE:
            raise BadInput(f"{failure}\n{_ELSEWHERE}")
        raise CannotFinish(f"{failure}\n{_ELSEWHERE}" if "No such file" in done.tail else failure)
