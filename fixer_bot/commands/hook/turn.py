"""An agent's turn: its files are noted at the prompt, and reviewed when it stops.

    prompt ─► note the files ─► the agent works ─► stop ─► review ─► tell the person what is left
                                      ▲                       │ a fault, at most 3 times
                                      └────── findings ◄──────┘

Every event is a process of its own, and most turns change nothing, so the review's imports come late.
"""

import os
import time
from contextlib import suppress
from dataclasses import dataclass

from fixer_bot.budget import Budget
from fixer_bot.commands.hook import entries, messages
from fixer_bot.commands.hook.agents import Answer, CodingAgent, Event
from fixer_bot.commands.hook.base import base_of, start_turn
from fixer_bot.commands.hook.conversation import Conversation, Notes, Turn, open_notes
from fixer_bot.errors import BadInput, FixerBotError
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import Location, Repository, open_repository
from fixer_bot.secrets.lookup import looking_in
from fixer_bot.settings.options import ReviewOptions

# Seconds. After a longer pause, what has changed is likelier the person's work than the agent's.
_LONGEST_INTERRUPTION = 3600
_TO_WIND_UP = 15  # seconds of the agent's timeout: reviewers get 5 to stop, and the run is then stored
_PROMPTS_KEPT = 10
_PROMPT_LENGTH = 10_000  # characters; past this a prompt is a pasted log
_NO_START = "The turn's start was not noted, so this covers all uncommitted edits, your own too."
_ABANDONED = "fixer-bot: the agent's last turn was cut off, so what it changed is not reviewed."


def answer(event: Event, agent: CodingAgent, python: str | None) -> Answer:
    # Under `fix --agent` the agent works in a scratch copy, and that run does the review.
    if event.moment is None or "FIXER_BOT_ATTEMPT" in os.environ:
        return Answer()
    budget = Budget()
    with open_repository(_checkout(event), budget) as repo, open_notes(repo.location, event.session) as notes:
        budget.time_limit = _time_limit(entries.timeout(repo.root, agent, event.moment))
        gate = _Gate(agent, python, repo, notes, notes.load(), budget)
        if gate.belongs_to_another_entry():
            return Answer()
        said = gate.take(event)
        notes.save(gate.conversation)
        return said


def _time_limit(timeout: float) -> float:
    """An agent that waits in vain goes on without a word, so the answer must come before its timeout."""
    return max(timeout - _TO_WIND_UP, timeout / 3)


def _checkout(event: Event) -> str:
    """The agent may have left the project with `cd`, or have several folders open."""
    folders = list(event.folders)
    if os.getcwd() in folders:
        folders.insert(0, os.getcwd())
    if project := os.environ.get("CLAUDE_PROJECT_DIR"):
        folders.append(project)
    *likelier, last = folders or ["."]
    for folder in likelier:
        with suppress(BadInput):
            return str(Location.find(folder).root)
    return last


@dataclass
class _Gate:
    agent: CodingAgent
    python: str | None
    repo: Repository
    notes: Notes
    conversation: Conversation
    budget: Budget

    def belongs_to_another_entry(self) -> bool:
        """Copilot and Cursor run Claude Code's entries beside their own. The first to note a turn has it."""
        turn = self.conversation.turn
        return turn is not None and turn.agent != self.agent.name and not self._is_stale()

    def _is_stale(self) -> bool:
        return time.time() - self.conversation.last_event > _LONGEST_INTERRUPTION

    def take(self, event: Event) -> Answer:
        if event.moment == "session":
            return Answer(background=self._recall(event.prompt))
        if event.moment == "stop":
            return self._stop(aborted=event.aborted)
        if messages.OPENING in event.prompt and self._unfinished_turn():
            return Answer()  # our own findings, handed to the agent as a prompt
        warning = self._start(event.prompt)
        # The others drop what a hook says at a prompt, and were given memory as the session started.
        background = self._recall(event.prompt) if event.dialect == "claude" else ""
        return Answer(background=background, for_person=warning)

    def _unfinished_turn(self) -> Turn | None:
        turn = self.conversation.turn
        return turn if turn and turn.ended_on is None else None

    def _start(self, prompt: str) -> str:
        """A turn that was interrupted goes on, or what the agent did in it would never be reviewed."""
        from fixer_bot.secrets.masking import mask

        conversation, files = self.conversation, self.repo.working()
        turn = self._unfinished_turn()
        unreviewed = turn is not None and turn.tree != files.id
        if turn and turn.was_noted and unreviewed and not self._is_stale():
            turn.interrupted, turn.sent_back, unreviewed = True, 0, False
        else:
            if turn:
                self._end_run(turn, "the turn was cut off")
            if conversation.turn:
                said = [*conversation.earlier_prompts, *conversation.turn.prompts]
                conversation.earlier_prompts = said[-_PROMPTS_KEPT:]
            turn = conversation.turn = start_turn(self.repo, self.agent.name, files)
            self.notes.keep_objects(self.repo)
        with looking_in(files):
            turn.prompts = [*turn.prompts, mask(prompt)[:_PROMPT_LENGTH]][-_PROMPTS_KEPT:]
        return _ABANDONED if unreviewed else ""

    def _recall(self, prompt: str) -> str:
        """The lines of memory that bear on the prompt, and that the agent hasn't been given yet."""
        from fixer_bot.memory.store import Store

        store = Store(self.repo.location)
        if not store.file.exists():
            return ""
        from fixer_bot.commands.hook.prompts import as_issue
        from fixer_bot.memory.topics import recall_outside_a_run

        try:
            known = recall_outside_a_run(store, as_issue([prompt[:_PROMPT_LENGTH]]), ())
        except FixerBotError:  # memory never stops a turn
            return ""
        recalled = self.conversation.recalled
        lines = [line for line in known.text.split("\n") if line and line not in recalled]
        recalled += lines
        return "\n".join(lines)

    def _stop(self, *, aborted: bool) -> Answer:
        repo, turn = self.repo, self.conversation.turn
        files = repo.working()
        if turn and files.id == turn.ended_on:
            return Answer()
        if turn is None or (turn.ended_on and not turn.was_noted):
            turn = self.conversation.turn = start_turn(repo, self.agent.name, repo.tree("HEAD"))
        if turn.ended_on is not None:  # another hook kept the agent working, after its run had ended
            turn.run = ""
        turn.ended_on = files.id
        self.notes.save(self.conversation)  # however the review ends, the next prompt starts a new turn
        self.notes.lend_objects(repo)
        change = Change.between(base_of(turn, repo), files)
        if not change.files:
            self._end_run(turn, "the agent took its change back")
            return Answer()
        if aborted:
            self._end_run(turn, "the turn was cut off")
            return Answer(for_person=_ABANDONED)
        return self._review(change, turn)

    def _end_run(self, turn: Turn, reason: str) -> None:
        if turn.run:
            from fixer_bot.commands.hook.reviewing import end_unreviewed

            end_unreviewed(self.repo, turn.run, reason)

    def _review(self, change: Change, turn: Turn) -> Answer:
        from fixer_bot.commands.hook.reviewing import goes_back, review_turn

        options = ReviewOptions(python=self.python, author="agent", run=True)
        review = review_turn(change, turn, self.conversation, self.repo, options, self.budget)
        if not goes_back(review, turn):
            return Answer(for_person=messages.for_person(review, self._remarks(change, turn), turn.run))
        turn.sent_back += 1
        turn.ended_on = None
        return Answer(send_back=messages.for_agent(review, turn))

    def _remarks(self, change: Change, turn: Turn) -> list[str]:
        remarks = [] if turn.was_noted else [_NO_START]
        if self.agent.file in change.paths and entries.find_entry(self.repo.root, self.agent, "stop") is None:
            remarks.append(f"{self.agent.file} was changed, and doesn't start this review.")
        return remarks
