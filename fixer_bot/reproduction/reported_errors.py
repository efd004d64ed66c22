"""Which of the errors that an example meets are the ones that its issue reports."""

import ast
import re
from typing import Any

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import bound_names, nodes_of
from fixer_bot.issue.model import Example

_SLIPS = ("NameError", "ImportError", "ModuleNotFoundError", "SyntaxError")
_NOT_PROSE = re.compile(r"(?ms)^```.*?^```|^ {2,}[^\n]*|^[\w.]+(?:Error|Exception):[^\n]*")
_ANOTHER_SYMPTOM = re.compile(r"(?i)\b(also|too|similar\w*|sometimes|likewise|same|related|other inputs?)\b")


def asserts(source: str) -> bool:
    return re.search(r"\bassert|\braises\(", source) is not None and not source.startswith(("def ", "class "))


class ReportedErrors:
    """`unreported` steps fail for reasons of their own; `blocked` ones, because an earlier step did."""

    def __init__(self, example: Example, seen: list[dict[str, Any]], text: str) -> None:
        self._example, self._text = example, text
        self._errors = {index: step["error"] for index, step in enumerate(seen) if step["error"]}
        pasted = [text for block, text in example.outputs if block >= 0]
        pasted += [step.shown for step in example.steps if step.shown and not step.in_prose]
        self._pasted = set(phrases.EXCEPTION.findall("\n".join(pasted)))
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
        unset = {name for earlier in failed for name in bound_names(steps[earlier].source)}
        if kind == "NameError":
            return any(
                isinstance(node, ast.Name) and node.id in unset for node in nodes_of(steps[index].source)
            )
        # The reporter's script stopped at its first error, so nobody has seen this one.
        is_unseen = not steps[index].echoes and any(
            steps[each].block == steps[index].block for each in failed
        )
        return is_unseen and kind not in _SLIPS

    def _is_reported(self, index: int) -> bool:
        error, step = self._errors[index], self._example.steps[index]
        if self._example.supplied:
            return bool(error["frames"]) or error["type"] not in ("ModuleNotFoundError", "SyntaxError")
        if asserts(step.source) and error["type"] in ("AssertionError", "Failed"):
            return True
        if error["type"] in ("Hang", "MemoryError"):
            return asserts(step.source) or phrases.HANGS.search(self._text) is not None
        if len(error["message"]) > 8 and error["message"][:60] in self._text:
            return True
        is_named = re.search(rf"\b{re.escape(error['type'])}\b", self._text) is not None
        if not error["frames"]:  # it may well be the snippet's own mistake
            return is_named and error["type"] not in _SLIPS and not step.in_prose
        wanted = {wish.value for wish in self._example.wishes if wish.relation == "raises"}
        if is_named or wanted & set(error["kinds"]):
            return True
        names_another = bool(set(phrases.EXCEPTION.findall(self._text)) - wanted - {"AssertionError"})
        is_meant = asserts(step.source) or phrases.FAILS.search(self._text) is not None
        return is_meant and not names_another and error["type"] != "ModuleNotFoundError"

    def is_not_the_pasted_one(self, index: int) -> bool:
        """Whether the traceback shows another error, and only the prose speaks of this one."""
        error = self._errors[index]
        named = error["type"] in phrases.EXCEPTION.findall(self._text)
        return named and bool(self._pasted) and not self._pasted & set(error["kinds"])

    def hoped_for(self) -> str:
        """Exceptions that the prose names, though nothing raises them and no traceback shows them."""
        known = self._pasted | {kind for error in self._errors.values() for kind in error["kinds"]}
        known |= {wish.value for wish in self._example.wishes if wish.relation == "completes"}
        known |= set(phrases.EXCEPTION.findall(self._text)[:1] if not self._pasted else ())
        sentences = re.split(r"[.?!]\s", _NOT_PROSE.sub("", self._text))
        plain = " ".join(sentence for sentence in sentences if not _ANOTHER_SYMPTOM.search(sentence))
        return "|".join(name for name in dict.fromkeys(phrases.EXCEPTION.findall(plain)) if name not in known)


def guarded_body(source: str) -> tuple[str, list[str]] | None:
    """What a `try` statement tries, and the exceptions that it catches by name."""
    node = next((node for node in nodes_of(source) if isinstance(node, ast.stmt)), None)
    if not isinstance(node, ast.Try):
        return None
    caught = re.findall(r"[\w.]+", " ".join(ast.unparse(each.type) for each in node.handlers if each.type))
    return ("\n".join(map(ast.unparse, node.body)), caught) if caught else None
