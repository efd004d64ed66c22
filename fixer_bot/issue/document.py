"""An issue's text as a row of blocks: prose, code and output, each with what its label says it is."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import PROMPT, is_script, parsed
from fixer_bot.issue.example.terminals import added_test, failed_test

Kind = Literal["heading", "prose", "script", "transcript", "output", "shell"]
Role = Literal["wanted", "actual", "aside", ""]

TRACEBACK = re.compile(r"(?m)^[ \t]*(?:Traceback \(most|-{20,}\n\w+ +Traceback)")
_FENCE = re.compile(r"([ \t>]*+)(`{3,}+|~{3,}+)[ \t]*+([\w+-]*+)[^`]*+$")
_JIRA_FENCE = re.compile(r"(?m)^\{(?:code|noformat)(?::(\w+)[^}\n]*)?\}[ \t]*$")
_VERSION_LABEL = re.compile(r"(?m)^[^\n\d`]{0,40}(\d{1,4}(?:\.\d{1,4}){1,3})[^\n\d`]{0,30}$")
_HEADING = re.compile(
    r"#{1,6} +\S.*|\*\*[^*`]{1,60}\*\*:?|__[^_`]{1,60}__:?|[A-Za-z][\w ()/']{1,40}:|[A-Za-z ()/']{2,41}\?"
)
_COMMENT_LABEL = re.compile(r"(?m)^# ?([A-Za-z][A-Za-z ']{2,30}):? *\n(?=>>> |In \[)")
_NUMBERED_CODE = re.compile(r"(?m)^ {0,3}\d+[.)] [^`\n]*+`([^`\n]++)`")
_BARE_LABEL = re.compile(r"(?i)(expected|actual|observed|current)( \w+)?")
_LABELLED = re.compile(r"(?im)^[#* \t]*((?:expected|actual|got|observed)(?: \w+)?)\**:\**[ \t]*\n?")
_COMMAND = re.compile(r"\s*(?:\$ |python[\d.]* |pytest |py\.test )")
_STARTS_CODE = re.compile(r"\s*(import|from|def|class|\w+ = )")
_OTHER_LANGUAGES = ("diff", "patch", "toml", "ini", "yaml", "yml", "js", "javascript", "c", "sql", "html")


@dataclass(frozen=True)
class Block:
    kind: Kind
    text: str
    role: Role = ""
    language: str = ""


def blocks_of(text: str, title: str) -> list[Block]:
    raw = list(_raw_blocks(_JIRA_FENCE.sub(r"```\1", text)))
    is_regression = "regress" in f"{title} {text}".lower()
    found: list[Block] = []
    section: Role = ""
    lead: Role = ""
    seen_code, last = False, ""
    for block in _with_older_wanted(raw) if is_regression else raw:
        if block.kind == "heading":
            lead = _role(block.text)
            section = section if block.text.endswith(":") and not lead else lead
            # A label such as "Expected:" is about the next block alone.
            section = "" if block.text.endswith(":") and block.text[0].isalpha() else section
            found.append(block)
            continue
        role = block.role or lead or section
        if block.kind == "script" and seen_code and _may_be_output(block):
            follows_code = last in ("script", "transcript") and not block.language.startswith("py")
            block = replace(block, kind="output") if role in ("wanted", "actual") or follows_code else block
        seen_code = seen_code or block.kind in ("script", "transcript")
        last = block.kind
        found.append(replace(block, role=role))
        lead = _lead_of(block.text) if block.kind == "prose" else ""
    return [block for block in _with_documented_wanted(found) if block.kind != "heading"]


def _with_documented_wanted(blocks: list[Block]) -> list[Block]:
    """A session quoted from the docs is the right one, if the next shows what really happens."""
    sessions = [number for number, block in enumerate(blocks) if block.kind == "transcript"]
    for quoted, real in pairwise(sessions):
        lead = blocks[quoted - 1].text if quoted else ""
        if blocks[real].role == "actual" and not blocks[quoted].role and phrases.DOCS_LABEL.search(lead):
            blocks[quoted] = replace(blocks[quoted], role="wanted")
    return blocks


def _with_older_wanted(blocks: list[Block]) -> list[Block]:
    """Where a regression is shown as one session under each of two versions, the older one is right."""
    versions = {
        tuple(map(int, label[1].split("."))): number
        for number, block in enumerate(blocks[1:], 1)
        if block.kind in ("transcript", "output") and blocks[number - 1].kind in ("heading", "prose")
        if (label := _VERSION_LABEL.fullmatch(blocks[number - 1].text))
    }
    older = versions[min(versions)] if len(versions) == 2 else None
    return [replace(block, role="wanted") if n == older else block for n, block in enumerate(blocks)]


def _role(label: str) -> Role:
    """By the last telling word: "I expected a list, but got:" introduces what is actual."""
    if phrases.ASIDE_LABEL.search(label):
        return "aside"
    wanted = [found.end() for found in phrases.WANTED_LABEL.finditer(label)]
    actual = [found.start() for found in phrases.ACTUAL_LABEL.finditer(label)]
    if wanted and (not actual or actual[-1] < wanted[-1] or not phrases.TURNS.search(label, wanted[-1])):
        return "actual" if phrases.DENIES_LABEL.search(label) else "wanted"
    return "actual" if actual else ""


def _lead_of(prose: str) -> Role:
    """What the last sentence says of the block that follows it, if it points there."""
    sentence = re.split(r"(?<=[.?!])\s", prose.strip()[-300:])[-1]
    if sentence.endswith((".", "?", "!")) and not re.search(r"(?i)\b(following|below)\b", sentence):
        return ""
    role = _role(re.sub(r"`[^`]*`", "", sentence))
    # "It should be 5:" has said what is wanted; what follows shows the bug.
    states_value = re.search(r"(?i)(should|expect)[^`\d]*(`[^`]*`|\d|True|False|None)\W*(:|$)", sentence)
    return "" if role == "wanted" and states_value else role


def _may_be_output(block: Block) -> bool:
    """`Point(1, 2)` and `MODE=dev` are Python, and are also what programs print."""
    module = parsed(textwrap.dedent(block.text))
    if module is None or re.search(r"(?m)\bprint\(|^assert |\bimport .*\n(?s:.*)\(", block.text):
        return False
    is_untagged = not block.language.startswith("py") and not re.search(r"(?m)^\w+ = .*\)\n.*\(", block.text)
    return is_untagged or all(isinstance(each, ast.Expr) for each in module.body)


def _raw_blocks(text: str) -> Iterator[Block]:
    lines = iter(text.split("\n"))
    loose: list[str] = []
    for line in lines:
        if not (fence := _FENCE.match(line)):
            loose.append(re.sub(r"^>(?: |$)", "", line.rstrip()))
            continue
        yield from _unfenced(loose)
        loose, inside = [], []
        for line in lines:
            inside.append(re.sub(r"^[ \t]*> ?", "", line) if ">" in fence[1] else line)
            if line.rstrip().endswith(fence[2]):
                inside[-1] = inside[-1].rstrip().rstrip(fence[2][0])
                break
        yield from _code(textwrap.dedent("\n".join(inside)).strip("\n"), fence[3].lower())
    yield from _unfenced(loose)


def _code(code: str, language: str = "") -> Iterator[Block]:
    lines = code.split("\n")
    prompt = next((number for number, line in enumerate(lines) if PROMPT.match(line)), None)
    if prompt is not None and not is_script(code):
        if is_script("\n".join(lines[:prompt])):
            yield Block("script", "\n".join(lines[:prompt]))
        yield from _transcripts("\n".join(lines[max(0, prompt - 1) :]))
    elif _COMMAND.match(code):
        yield Block("shell", code)
    elif language not in _OTHER_LANGUAGES and is_script(code):
        yield Block("script", code, language=language)
    elif (end := TRACEBACK.search(code) or _LABELLED.search(code)) and is_script(code[: end.start()]):
        yield Block("script", code[: end.start()], language=language)
        yield from outputs_in(code[end.start() :])
    elif language in ("diff", "patch"):
        yield from _script_if_any(added_test(code))
    else:
        yield from _script_if_any(failed_test(code))
        yield from outputs_in(code)


def _transcripts(text: str) -> Iterator[Block]:
    """One session, or several under comments such as `# expected`."""
    start = 0
    role: Role = ""
    for label in _COMMENT_LABEL.finditer(text):
        if _role(label[1]) and not phrases.REMARK.search(label[1]):
            yield Block("transcript", text[start : label.start()], role)
            start, role = label.end(), _role(label[1])
    yield Block("transcript", text[start:], role)


def _script_if_any(code: str) -> list[Block]:
    return [Block("script", code, language="python")] if is_script(code) else []


def outputs_in(text: str) -> Iterator[Block]:
    """One output, or several under labels of their own, as doctest prints them."""
    first, *labelled = _LABELLED.split(text)
    if first.strip():
        yield Block("output", first)
    for label, output in zip(labelled[::2], labelled[1::2], strict=True):
        yield Block("output", textwrap.dedent(re.split(r"\n\*{20}", output)[0]).strip("\n"), _role(label))


def _unfenced(lines: list[str]) -> Iterator[Block]:
    code = ""
    for paragraph in _paragraphs(lines):
        continues = (
            code and paragraph[0] in " \t" and len(code) < 5000 and is_script(f"{code}\n\n{paragraph}")
        )
        if continues or (is_script(paragraph) and not _LABELLED.match(paragraph)):
            code += f"\n\n{paragraph}"
            continue
        if code:
            yield Block("script", code)
        code = ""
        if _HEADING.fullmatch(paragraph.strip()) or _BARE_LABEL.fullmatch(paragraph.strip()):
            yield Block("heading", paragraph.strip())
        elif (
            PROMPT.match(paragraph) or TRACEBACK.search(paragraph) or re.match(r"( {4}|\t)|\s*\$ ", paragraph)
        ):
            yield from _code(textwrap.dedent(paragraph))
        elif _is_bare_value(paragraph.strip()):
            yield Block("output", paragraph.strip())
        else:
            yield from _steps_listed_in(paragraph)
            yield Block("prose", paragraph)
    if code:
        yield Block("script", code)


def _is_bare_value(paragraph: str) -> bool:
    is_one_piece = re.fullmatch(r"[^\s`]*[^\s`.:_*=-]|[\[{(].*[\]})]", paragraph) is not None
    is_remark = paragraph.startswith("(") and phrases.WANTS.search(paragraph) is not None
    return is_one_piece and not is_remark and "<" not in paragraph


def _steps_listed_in(prose: str) -> list[Block]:
    """A numbered list whose items each hold a line of one script."""
    code = "\n".join(line for line in _NUMBERED_CODE.findall(prose) if is_script(line))
    return _script_if_any(code) if re.search(r"(?m)^(\w+ = .*\(|import |from ).*\n", code) else []


def _paragraphs(lines: list[str]) -> Iterator[str]:
    """Cut at blank lines, around headings, and where code starts right under a sentence."""
    held: list[str] = []
    for line in lines:
        in_session = bool(held) and bool(PROMPT.match(held[0]) or TRACEBACK.match(held[0]))
        in_code = in_session or bool(held and _STARTS_CODE.match(held[0]))
        is_heading = not in_code and _HEADING.fullmatch(line.rstrip()) is not None
        opens = PROMPT.match(line) or TRACEBACK.match(line) or _LABELLED.match(line) or is_heading
        after_colon = bool(held) and held[-1].endswith(":") and not in_code
        if held and (not line.strip() or (opens and not in_session) or after_colon):
            yield "\n".join(held)
            held = []
        if is_heading:
            yield line
        elif line.strip() and not re.fullmatch(r"\s*(={3,}|-{3,10}|</?(details|summary).*)", line):
            held.append(line)
    if held:
        yield "\n".join(held)
