"""Which of the errors that an example meets are the ones that its issue reports.

import numpy            ModuleNotFoundError    unreported: the issue doesn't name it, so the step is dropped
total = mean([])        ZeroDivisionError      reported
print(total)            NameError              blocked: it fails only because the step before it did
"""

import ast
import re

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import bound_names, is_import, nodes_of
from fixer_bot.issue.model import IN_A_SENTENCE, Example
from fixer_bot.issue.sentences import sentences_of
from fixer_bot.reproduction.shown import likeness
from fixer_bot.running.worker.records import EXIT, HANG, Failure, StepResult

SLIPS = ("NameError", "ImportError", "ModuleNotFoundError", "SyntaxError")  # usually the snippet's own
_NOT_PROSE = re.compile(r"(?ms)^```.*?^```|^(?: {2,}|\t|>>> |# )[^\n]*|^[\w.]+(?:Error|Exception):[^\n]*")
_ANOTHER_SYMPTOM = re.compile(r"(?i)\b(sometimes|related|other inputs?|earlier|previous\w*|was)\b")
_ERROR_LINE = re.compile(r"(?m)^(?:E +)?[\w.]*(?:Error|Exception|Warning): .*")
_REWORDED = 0.65  # the likeness that a message keeps under another Python, or with other names in it
_TELLING_MESSAGE = 9  # characters; a shorter one may be in the issue by chance
_QUOTED_MESSAGE = 60  # and no more than these need be, as the end of a long one is often cut


def asserts(source: str) -> bool:
    return re.search(r"\bassert|\braises\(", source) is not None and not source.startswith(("def ", "class "))


def raises_as_wished(name: str, error: Failure) -> bool:
    if name:
        return name.rpartition(".")[2] in error["kinds"]
    return error["deliberate"] or error["type"] == EXIT


class ReportedErrors:
    def __init__(self, example: Example, results: list[StepResult], text: str) -> None:
        self._example, self._results, self._text = example, results, text
        self._errors = {index: result["error"] for index, result in enumerate(results) if result["error"]}
        pasted = [text for block, text in example.outputs if block != IN_A_SENTENCE]
        pasted += [step.shown for step in example.steps if step.shown and not step.in_prose]
        self.pasted = set(phrases.EXCEPTION.findall("\n".join(pasted)))
        self.unreported: set[int] = set()
        self.blocked: set[int] = set()
        failed: list[int] = []
        for index in self._errors:
            if self._follows_from(index, failed):
                self.blocked.add(index)
            elif not self._is_reported(index):
                self.unreported.add(index)
                continue
            failed.append(index)

    def _follows_from(self, index: int, failed: list[int]) -> bool:
        steps, kind = self._example.steps, self._errors[index]["type"]
        if steps[index].prepares:
            return False
        if kind == "NameError":
            unset = {name for earlier in failed for name in bound_names(steps[earlier].source)}
            used = {node.id for node in nodes_of(steps[index].source) if isinstance(node, ast.Name)}
            return bool(used & unset)
        # The reporter's script stopped at its first error, so nobody has seen this one.
        is_after_one = any(steps[earlier].block == steps[index].block for earlier in failed)
        return is_after_one and not steps[index].echoes and kind not in SLIPS

    def _is_reported(self, index: int) -> bool:
        error, step = self._errors[index], self._example.steps[index]
        kind = error["type"]
        if step.prepares:
            return False
        if self._example.supplied:
            return bool(error["frames"]) or kind not in ("ModuleNotFoundError", "SyntaxError")
        if kind == EXIT:
            return True  # many a command ends so on purpose; its output decides
        if asserts(step.source) and kind in ("AssertionError", "Failed"):
            return not self._lacks_set_up(index)
        if kind in (HANG, "MemoryError"):
            return asserts(step.source) or phrases.HANGS.search(self._text) is not None
        if self._is_quoted(error["message"]):
            return bool(error["frames"]) or kind != "NameError"
        is_named = re.search(rf"\b{re.escape(kind)}\b", self._text) is not None
        if not error["frames"]:  # it may well be the snippet's own mistake
            return is_named and kind not in SLIPS and not step.in_prose and self._may_be_the_pasted(error)
        wanted = {it.value for it in self._example.expectations if it.relation == "raises"}
        if is_named or wanted & set(error["kinds"]):
            return True
        names_another = bool(set(phrases.EXCEPTION.findall(self._text)) - wanted - {"AssertionError"})
        is_meant = asserts(step.source) or phrases.FAILS.search(self._text) is not None
        return is_meant and not names_another and not _is_the_surroundings(error)

    def _lacks_set_up(self, index: int) -> bool:
        """Whether an earlier line of the same block, which may have made the data, could not run."""
        steps = self._example.steps
        lost = (steps[earlier] for earlier in self.unreported if not steps[earlier].prepares)
        return any(step.block == steps[index].block and not is_import(step.source) for step in lost)

    def _is_quoted(self, message: str) -> bool:
        return len(message) >= _TELLING_MESSAGE and message[:_QUOTED_MESSAGE] in self._text

    def _may_be_the_pasted(self, error: Failure) -> bool:
        """Not where the issue shows errors of its kind, and each says something else."""
        messages = re.findall(rf"(?m)^(?:E +)?[\w.]*\b{re.escape(error['type'])}: (.+)", self._text)
        return not messages or any(likeness(said, error["message"]) >= _REWORDED for said in messages)

    def is_in_the_output(self, index: int) -> bool:
        """Whether a command that failed printed an error which the issue quotes or names."""
        lines = _ERROR_LINE.findall(self._results[index]["printed"])
        return any(line.partition(":")[0].split()[-1] in self._text for line in lines)

    def is_not_the_pasted_one(self, index: int) -> bool:
        """Whether the traceback shows another error, and only the prose speaks of this one."""
        error = self._errors[index]
        is_named = error["type"] in phrases.EXCEPTION.findall(self._text)
        return is_named and bool(self.pasted) and not self.pasted & set(error["kinds"])

    def hoped_for(self) -> str:
        """Exceptions that the prose names, though nothing raises them and no traceback shows them."""
        known = self.pasted | {kind for error in self._errors.values() for kind in error["kinds"]}
        known |= {it.value for it in self._example.expectations if it.relation == "completes"}
        if not self.pasted:
            known.update(phrases.EXCEPTION.findall(self._text)[:1])
        names: list[str] = []
        for sentence in sentences_of(_NOT_PROSE.sub("", self._text)):
            if not (_ANOTHER_SYMPTOM.search(sentence) or phrases.ALSO.search(sentence)):
                names += phrases.EXCEPTION.findall(sentence)
        return "|".join(name for name in dict.fromkeys(names) if name not in known)


def _is_the_surroundings(error: Failure) -> bool:
    """Something that the reporter's machine had: a package, a file, a table, a setting or a network."""
    lacks = {"ImportError", "OSError", "OperationalError", "ImproperlyConfigured", "ObjectDoesNotExist"}
    return not lacks.isdisjoint(error["kinds"])


def guarded_body(source: str) -> tuple[str, list[str]] | None:
    """What a `try` statement tries, and the exceptions that it catches by name."""
    node = next((node for node in nodes_of(source) if isinstance(node, ast.stmt)), None)
    if not isinstance(node, ast.Try):
        return None
    caught = " ".join(ast.unparse(handler.type) for handler in node.handlers if handler.type)
    names = re.findall(r"[\w.]+", caught)
    return ("\n".join(map(ast.unparse, node.body)), names) if names else None
