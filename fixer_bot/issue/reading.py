"""From a file, standard input or a forge's text to an `Issue`."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fixer_bot import text as texts
from fixer_bot.errors import BadInput
from fixer_bot.issue.cleaning import visible, with_plain_spaces
from fixer_bot.issue.example.finding import examples_in
from fixer_bot.issue.front_matter import issue_number, split_front_matter
from fixer_bot.issue.model import Example, Issue
from fixer_bot.issue.reports import findings_in, frames_in
from fixer_bot.issue.sentences import sentences_of

SIZE_LIMIT = 2**20
_TITLE_LIMIT = 200
_HEADING = re.compile(r"(?i)^(?:#+ +|(?:title|subject): *)")
_FORM_FIELD = re.compile(
    r"(?i)\W*(describe|description|summary|problem|bug (report|description)|issue|what (happened|did you)"
    r"|(expected|actual|current)( behaviou?r| results?| output)?\W*$|steps|(how )?to reproduce|checklist"
    r"|is there an existing|environment\W*$|version\W*$)( the (bug|problem|issue)| to reproduce| do)?\W*$"
)


def read_issue(source: str | Path) -> Issue:
    """Read a file, or standard input for `-`."""
    name = "standard input" if str(source) == "-" else str(source)
    try:
        if str(source) == "-":
            data = sys.stdin.buffer.read(SIZE_LIMIT + 1)
        else:
            with open(source, "rb") as file:
                data = file.read(SIZE_LIMIT + 1)
    except FileNotFoundError:
        raise BadInput(f"no such file: {name}; give an issue's file, its URL, or - for stdin") from None
    except OSError as error:
        raise BadInput(f"can't read the issue {name}: {error.strerror}") from None
    _require_small(len(data), name)
    if texts.is_binary(data):
        raise BadInput(f"{name} is a binary file; an issue is Markdown, plain text or JSON")
    text = texts.decode_document(data)
    if name.lower().endswith(".json") or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _from_json(text, str(source), name)
    return parse_issue(text, source=str(source))


def _require_small(size: int, name: str) -> None:
    if size > SIZE_LIMIT:
        raise BadInput(f"{name} is too large, over the limit of 1 MB; keep the example and what it should do")


def _from_json(text: str, source: str, name: str) -> Issue:
    """What `gh issue view --json` prints, or a forge's API."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if not name.lower().endswith(".json") or not text.strip():
            return parse_issue(text, source=source)
        cause = f"it is {texts.TOO_DEEP}" if isinstance(error, RecursionError) else error
        raise BadInput(f"{name} is not valid JSON: {cause}") from None
    if texts.is_too_deep(document):
        raise BadInput(f"{name} is {texts.TOO_DEEP}")
    if isinstance(document, list) and len(document) == 1:
        (document,) = document
    fields = {key.lower(): value for key, value in document.items()} if isinstance(document, dict) else {}
    title, body = _field(fields, str, "title"), _field(fields, str, "body", "description")
    if not (title or body):
        raise BadInput(f"{name} must be one JSON object with a `title` or a `body` that isn't empty")
    comments = [each.get("body") for each in _field(fields, list, "comments") if isinstance(each, dict)]
    return parse_issue(
        "\n\n".join([body, *(each for each in comments if isinstance(each, str))]),
        source=source,
        title=title or None,
        number=issue_number(fields.get("number") or fields.get("iid")),
        url=_field(fields, str, "html_url", "web_url", "url"),
    )


def _field(fields: dict[str, Any], kind: type, *names: str) -> Any:
    return next((fields[name] for name in names if type(fields.get(name)) is kind), kind())


def parse_issue(
    text: str, *, source: str = "", title: str | None = None, number: int | None = None, url: str = ""
) -> Issue:
    """Understand an issue's text. With no `title`, it is the first line."""
    name = "the issue" if source in ("", "-") else source
    _require_small(len(text), name)
    text = with_plain_spaces(re.sub(r"\r\n?", "\n", text).removeprefix("\ufeff"))
    front, body = split_front_matter(text, name)
    title = title or front.title
    if not title:
        title, body = _split_title(body)
    if not visible(title + body).strip():
        raise BadInput(f"{name} is empty; say what goes wrong and what should happen")
    issue = Issue(" ".join(visible(title).split()), body.strip("\n"), source, number or front.number, url)
    issue = replace(_understood(issue), allowed_paths=front.paths)
    return supplied(issue, test=front.test, repro=front.repro, hint=front.hint)


def _split_title(text: str) -> tuple[str, str]:
    """The first line, unless that is code, a form's field or a paragraph: then the first words of prose."""
    first, _, rest = text.strip().partition("\n")
    rest = re.sub(r"\A[ \t]+\n", "\n", rest)
    if _is_prose(first) and len(first) <= _TITLE_LIMIT and (_HEADING.match(first) or rest[:1] in "\n=`"):
        return _HEADING.sub("", first).strip(), rest.lstrip("=")
    outside_code = "\n".join(visible(text).split("```")[::2])
    line = next((line for line in outside_code.split("\n") if _is_prose(line)), "Untitled issue")
    sentence = sentences_of(line.strip().lstrip("# \t")[:_TITLE_LIMIT])[0]
    if not visible(text).strip():
        return "", ""
    return sentence if len(sentence) <= 100 else sentence[:100].rpartition(" ")[0] + " ...", text


def _is_prose(line: str) -> bool:
    code = re.match(r"\s*(```|~~~|>>>|<!--|In \[|\$ |import \w|from \S+ import|def |Traceback |- \[)", line)
    return bool(re.search(r"\w", line)) and not code and not _FORM_FIELD.match(line[:_TITLE_LIMIT])


def _understood(issue: Issue) -> Issue:
    own = examples_in(issue.title, f"{issue.body}\n\n{issue.hint}")
    given = tuple(example for example in issue.examples if example.supplied)
    pasted = texts.without_trailing_spaces(issue.text)
    return replace(issue, examples=given + own, findings=findings_in(pasted), frames=frames_in(pasted))


def issue_of_failures(failing: Sequence[str]) -> Issue:
    """For tests or a command that fail, where nobody wrote an issue. They are still to be `supplied`."""
    return Issue(f"Make {', '.join(failing)} pass", "Correct the code, and leave the tests as they are.")


def supplied(
    issue: Issue, *, test: Sequence[str] = (), repro: str | None = None, hint: str | None = None
) -> Issue:
    """The issue with what it lacked: tests or a command that fail now, or more words."""
    given = [Example("pytest", target=node, supplied=True) for node in test]
    given += [Example("command", target=repro, supplied=True)] if repro else []
    issue = replace(issue, examples=(*given, *issue.examples))
    return _understood(replace(issue, hint=f"{issue.hint}\n\n{hint}".strip())) if hint else issue
