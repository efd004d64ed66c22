"""An issue's text cut into blocks. Fences say where code is; without them, the code has to be found.

Given this model:                  prose
class Item(models.Model):          script: these lines parse
    price = models.IntegerField()
the query is wrong:                prose
>>> print(Item.objects.query)      transcript
SELECT "id" FROM "item"
It should have a second column.    prose: a line of ordinary words ends a transcript
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import PROMPT, is_script, script_end
from fixer_bot.issue.example.terminals import SHELL_PROMPT, added_test, failed_test, is_session, shell_entries
from fixer_bot.issue.sentences import is_sentence

Kind = Literal["heading", "prose", "script", "transcript", "output", "command", "file"]
Role = Literal["wanted", "older", "actual", "aside", ""]

TRACEBACK = re.compile(r"(?m)^[ \t]*(?:Traceback \(most|-{20,}\n\w+ +Traceback)")
FILE_NAME = r"(?:[\w.-]+/)*\.?[\w-]+(?:\.[\w-]+)*\.[a-z]{1,5}"
_FENCE = re.compile(r"([ \t>]*+)(`{3,}+|~{3,}+)[ \t]*+([\w+-]*+)([^`]*+)$")
_JIRA_FENCE = re.compile(r"(?m)^\{(?:code|noformat)(?::(\w+)[^}\n]*)?\}[ \t]*$")
_HEADING = re.compile(
    r"#{1,6} +\S.*|\*\*[^*`]{1,60}\*\*:?|__[^_`]{1,60}__:?|[A-Za-z][\w ()/']{1,40}:|[A-Za-z ()/']{2,41}\?"
    r"|(?i:(expected|actual|observed|current)( \w+)?)"
)
_DECORATION = re.compile(r"\s*(={3,}|-{3,10}|</?(details|summary).*|)")
_NAME_COMMENT = re.compile(
    rf"(?m)^(?:#|;|//|\.\.) *(?:-+ *)?(?i:file(?:name)?:? *|content of )?({FILE_NAME})[ :-]*$"
)
_COMMENT_LABEL = re.compile(r"(?m)^# ?([A-Za-z][A-Za-z ']{2,30}|[^\n\d]{0,20}\d[\d.]+):? *\n(?=>>> |In \[)")
_NUMBERED_CODE = re.compile(r"(?m)^ {0,3}\d+[.)] [^`\n]*+`([^`\n]++)`")
_LABELLED = re.compile(r"(?im)^[#* \t]*((?:expected|actual|got|observed)(?: \w+)?)\**:\**[ \t]*\n?")
_FRAME = re.compile(r'\s*File "[^"]+", line \d')
_INDENTED = re.compile(r" {4}|\t")
_OTHER_LANGUAGES = ("diff", "patch", "toml", "ini", "yaml", "yml", "js", "javascript", "c", "sql", "html")
_LONG_SENTENCE = 6  # words; fewer, right under a prompt, are more often output


@dataclass(frozen=True)
class Block:
    kind: Kind
    text: str
    role: Role = ""
    language: str = ""
    path: str = ""  # the name of the file that it is the content of


def raw_blocks(text: str) -> Iterator[Block]:
    """With headings among them, and no role yet."""
    lines = iter(_JIRA_FENCE.sub(r"```\1", text).split("\n"))
    loose: list[str] = []
    for line in lines:
        fence = _FENCE.match(line)
        if not fence:
            loose.append(re.sub(r"^>(?: |$)", "", line.rstrip()))
            continue
        yield from _unfenced(loose)
        loose = []
        if title := re.search(FILE_NAME, fence[3] + fence[4].replace(":", " ")):
            yield Block("heading", f"{title[0]}:")
        yield from _code(_up_to_the_end_of(fence, lines), fence[3].lower())
    yield from _unfenced(loose)


def _up_to_the_end_of(fence: re.Match[str], lines: Iterator[str]) -> str:
    margin, mark = fence[1], fence[2]
    inside = []
    for line in lines:
        inside.append(re.sub(r"^[ \t]*> ?", "", line) if ">" in margin else line)
        if line.rstrip().endswith(mark):
            inside[-1] = inside[-1].rstrip().rstrip(mark[0])
            break
    return textwrap.dedent("\n".join(inside)).strip("\n")


def _code(code: str, language: str = "") -> Iterator[Block]:
    """What stands in a fence. It may be several files, each under a comment with its name."""
    unnamed, *named = _NAME_COMMENT.split(code) if not _has_prompt(code) else [code]
    if unnamed.strip():
        yield from _unnamed_code(unnamed.strip("\n"), language)
    for path, content in zip(named[::2], named[1::2], strict=True):
        yield _file(path, content.strip("\n"))


def _file(path: str, content: str) -> Block:
    is_code = path.endswith(".py") and is_script(content)
    return Block("script" if is_code else "file", content, language="python" if is_code else "", path=path)


def _has_prompt(code: str) -> bool:
    return any(PROMPT.match(line) or SHELL_PROMPT.match(line) for line in code.split("\n"))


def _unnamed_code(code: str, language: str) -> Iterator[Block]:
    lines = code.split("\n")
    prompt = next((number for number, line in enumerate(lines) if PROMPT.match(line)), None)
    if prompt is not None and not is_script(code):
        yield from _script_if_any("\n".join(lines[:prompt]))
        yield from _transcripts("\n".join(lines[max(0, prompt - 1) :]))
    elif is_session(code, language):
        yield from _shell(code)
    elif language in ("diff", "patch"):
        yield from _script_if_any(added_test(code))
    elif language in _OTHER_LANGUAGES:
        yield from outputs_in(code)
    elif is_script(code):
        yield Block("script", code, language=language)
    elif test := failed_test(code):
        yield from _script_if_any(test)
        yield from outputs_in(code)
    else:
        yield from _script_then_output(lines, language)


def _script_then_output(lines: list[str], language: str) -> Iterator[Block]:
    end = script_end(lines, 0)
    script, output = "\n".join(lines[:end]), "\n".join(lines[end:]).strip("\n")
    is_marked = TRACEBACK.match(output) or _LABELLED.match(output) or output.startswith(("Out", "=> "))
    if end and (is_marked or re.search(r"(?m)^(import|from|print)\b", script)):
        yield Block("script", script, language=language)
        yield from outputs_in(re.sub(r"\A(Out ?\[\d*\]:|Output:|=>)\s*", "", output))
    else:
        yield from outputs_in("\n".join(lines))


def _shell(session: str) -> Iterator[Block]:
    for entry in shell_entries(session):
        if entry.path:
            yield _file(entry.path, entry.code)
        elif entry.code:
            yield from _script_if_any(entry.code)
        else:
            yield Block("command", entry.command)
        if entry.output.strip():
            yield Block("output", entry.output.strip("\n"))


def _transcripts(text: str) -> Iterator[Block]:
    """One session, or several under comments such as `# expected` or `# 1.3`, which become their headings."""
    start = 0
    for label in _COMMENT_LABEL.finditer(text):
        words = label[1]
        labels = (phrases.WANTED_LABEL, phrases.ACTUAL_LABEL, phrases.OLDER_LABEL, re.compile(r"\d\.\d"))
        if any(pattern.search(words) for pattern in labels) and not phrases.REMARK.search(words):
            if _has_prompt(text[start : label.start()]):
                yield Block("transcript", text[start : label.start()])
            yield Block("heading", f"{words}:")
            start = label.end()
    yield Block("transcript", text[start:])


def _script_if_any(code: str) -> list[Block]:
    return [Block("script", code, language="python")] if is_script(code) else []


def outputs_in(text: str) -> Iterator[Block]:
    """One output, or several under labels of their own, as doctest prints them."""
    first, *labelled = _LABELLED.split(text)
    if first.strip():
        yield Block("output", first)
    for label, output in zip(labelled[::2], labelled[1::2], strict=True):
        output = re.split(r"\n\*{20}", output)[0]
        role: Role = "wanted" if label.lower().startswith("expected") else "actual"
        yield Block("output", textwrap.dedent(output).strip("\n"), role)


def _unfenced(lines: list[str]) -> Iterator[Block]:
    start = 0
    announces = False  # whether the last block was code, or ended with a colon
    while start < len(lines):
        if _DECORATION.fullmatch(lines[start]):
            start += 1
            continue
        if end := _code_end(lines, start):
            blocks = list(_code(textwrap.dedent("\n".join(lines[start:end])).strip("\n")))
        elif _HEADING.fullmatch(lines[start].strip()):
            end = start + 1
            blocks = [Block("heading", lines[start].strip())]
        else:
            is_output = announces and _is_data(lines[start])
            end = _output_end(lines, start) if is_output else _paragraph_end(lines, start)
            blocks = _paragraph("\n".join(lines[start:end]), is_output=is_output)
        yield from blocks
        announces = bool(blocks) and (blocks[-1].kind == "script" or blocks[-1].text.endswith(":"))
        start = end


def _code_end(lines: list[str], start: int) -> int | None:
    """Where the code or traceback that starts on a line ends, if any does start there."""
    line = lines[start]
    if PROMPT.match(line) or line.lstrip().startswith("$ ") or TRACEBACK.match(line) or _FRAME.match(line):
        return _session_end(lines, start)
    if _INDENTED.match(line) and (start == 0 or lines[start - 1][-1:] in ("", ":")):
        ends = (n for n in range(start, len(lines)) if lines[n] and not _INDENTED.match(lines[n]))
        return next(ends, len(lines))
    end = script_end(lines, start)
    return end if end > start else None


def _session_end(lines: list[str], start: int) -> int:
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if not line:
            return number
        is_marked = line[0] in " \t." or PROMPT.match(line) or re.match(r"[\w.]+: |Traceback |\$ ", line)
        is_long = len(line.split()) >= _LONG_SENTENCE or line.endswith(":")
        is_in_a_frame = _FRAME.match(line) or _FRAME.match(lines[number - 1])  # some trackers drop the indent
        if is_long and not (is_marked or is_in_a_frame) and is_sentence(line):
            return number
    return len(lines)


def _is_data(line: str) -> bool:
    is_markup = re.match(r"\s*([-*+|<]|\d+[.)]) |.*(`|\||https?:)", line)
    return not (is_markup or is_sentence(line) or phrases.WANTS.search(line) or _LABELLED.match(line))


def _output_end(lines: list[str], start: int) -> int:
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if not line or not (line[0] in " \t" or _is_data(line)) or PROMPT.match(line):
            return number
    return len(lines)


def _paragraph_end(lines: list[str], start: int) -> int:
    for number in range(start + 1, len(lines)):
        line = lines[number]
        is_label = _HEADING.fullmatch(line) or _LABELLED.match(line) or lines[number - 1].endswith(":")
        if is_label or _DECORATION.fullmatch(line) or _code_end(lines, number):
            return number
    return len(lines)


def _paragraph(text: str, *, is_output: bool) -> list[Block]:
    if is_output or _is_bare_value(text.strip()):
        return [Block("output", text.strip())]
    return [*_steps_listed_in(text), Block("prose", text)]


def _is_bare_value(paragraph: str) -> bool:
    is_one_piece = re.fullmatch(r"[^\s`]*[^\s`.:_*=-]|[\[{(].*[\]})]", paragraph) is not None
    is_remark = paragraph.startswith("(") and phrases.WANTS.search(paragraph) is not None
    joins_blocks = phrases.HAPPENS.fullmatch(paragraph) or paragraph.lower() in ("and", "or", "then", "but")
    return is_one_piece and not (is_remark or joins_blocks) and "<" not in paragraph


def _steps_listed_in(prose: str) -> list[Block]:
    """A numbered list whose items each hold a line of one script."""
    code = "\n".join(line for line in _NUMBERED_CODE.findall(prose) if is_script(line))
    return _script_if_any(code) if re.search(r"(?m)^(\w+ = .*\(|import |from ).*\n", code) else []
