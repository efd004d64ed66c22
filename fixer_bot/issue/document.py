"""An issue's blocks, each with what the words around it say that it is.

Save this as `cart.py`:     ─► the next block is that file
With 1.3:                   ─► "older", if another block is labelled with a later version
Expected:                   ─► "wanted"
Workaround:                 ─► "aside", which is never run
"""

import ast
import re
import textwrap
from dataclasses import replace
from itertools import pairwise

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import callees, parsed
from fixer_bot.issue.layout import FILE_NAME, Block, Role, raw_blocks
from fixer_bot.issue.sentences import sentences_of

_VERSION = re.compile(r"(?<![\w.])v?(\d{1,4}(?:\.\d{1,4}){1,3})(?!\.?\w)")
_LABEL_LENGTH = 80  # a longer sentence with a version in it is no label
_LEAD_LENGTH = 300
_LOOK_BACK = 20  # blocks
_WORDS = ("heading", "prose")
_CODE = ("script", "transcript", "command")


def blocks_of(text: str) -> list[Block]:
    blocks = _with_files_named(list(raw_blocks(text)))
    blocks = _with_roles(_with_older_marked(blocks))
    return [block for block in _with_documented_wanted(blocks) if block.kind != "heading"]


def lead_of(blocks: list[Block], number: int) -> str:
    """The sentence or the heading right before a block."""
    if number == 0 or blocks[number - 1].kind not in _WORDS:
        return ""
    return _last_sentence(blocks[number - 1].text)


def _last_sentence(prose: str) -> str:
    return "".join(sentences_of(prose[-_LEAD_LENGTH:])[-1:])


def _with_files_named(blocks: list[Block]) -> list[Block]:
    named = list(blocks)
    for number, block in enumerate(blocks):
        lead = lead_of(blocks, number)
        names = re.findall(rf"(?<![\w./:-]){FILE_NAME}(?![\w(/])", lead.replace("e.g", "").replace("i.e", ""))
        points_here = lead.rstrip("*_ ").endswith((":", "`", *names))
        if block.path or len(names) != 1 or not points_here:
            continue
        if block.kind == "script" and names[0].endswith(".py"):
            named[number] = replace(block, path=names[0], language="python")
        elif block.kind in ("script", "output") and _is_data_file(names[0], lead):
            named[number] = replace(block, kind="file", path=names[0])
    return named


def _is_data_file(name: str, lead: str) -> bool:
    extensions = "toml ini cfg conf yaml yml json txt csv tsv md rst html xml env sql in j2"
    is_output = _role(lead) or phrases.DOES.search(lead) or re.search(r"(?i)\b(run|output|error)", lead)
    return name.rpartition(".")[2] in extensions.split() and not is_output


def _with_older_marked(blocks: list[Block]) -> list[Block]:
    """Where results are shown under two versions, or as old and new, those of the older."""
    versions: dict[int, tuple[int, ...]] = {}
    older = set()
    label = ""
    for number, block in enumerate(blocks):
        lead = lead_of(blocks, number)
        if _VERSION.search(lead) or phrases.OLDER_LABEL.search(lead):
            label = lead if len(lead) <= _LABEL_LENGTH and "`" not in lead else ""
        is_result = block.kind in ("transcript", "output") or (
            block.kind == "script" and _may_be_output(block)
        )
        if not (label and is_result):
            continue
        if named := _VERSION.findall(label):
            versions[number] = tuple(map(int, named[-1].split(".")))
        elif not phrases.ACTUAL_LABEL.search(label):
            older.add(number)
        label = ""
    if len(set(versions.values())) == 2:
        oldest = min(versions.values())
        older |= {number for number, version in versions.items() if version == oldest}
    return [replace(block, role="older") if number in older else block for number, block in enumerate(blocks)]


def _with_roles(blocks: list[Block]) -> list[Block]:
    found: list[Block] = []
    section: Role = ""  # what the last heading says of all below it
    lead: Role = ""  # what the last words say of the next block alone
    has_code = False
    for block in blocks:
        if block.kind == "heading":
            lead = _role(block.text)
            is_label = block.text.endswith(":")
            opens_the_section = bool(found) and found[-1].kind == "heading" and not lead
            if is_label and block.text[0].isalpha():  # such as "Expected:"
                section = section if opens_the_section else ""
            elif lead or not is_label:
                section = lead
            found.append(block)
            continue
        role = block.role or lead or section
        if block.role == "older" and lead == "wanted":  # "In 1.3 it used to give:"
            role = "wanted"
        if block.kind == "script" and has_code and _may_be_output(block) and not _runs_again(block, found):
            follows_code = found[-1].kind in _CODE and not block.language.startswith("py")
            if follows_code or role in ("wanted", "older", "actual"):
                block = replace(block, kind="output")
        has_code = has_code or block.kind in _CODE
        found.append(replace(block, role=role))
        if block.kind != "command":  # its output is labelled with it
            lead = _role_after(block.text) if block.kind == "prose" else ""
    return found


def _with_documented_wanted(blocks: list[Block]) -> list[Block]:
    """A session quoted from the docs is the right one, if the next shows what really happens."""
    sessions = [number for number, block in enumerate(blocks) if block.kind == "transcript"]
    for quoted, real in pairwise(sessions):
        lead = blocks[quoted - 1].text if quoted else ""
        if blocks[real].role == "actual" and not blocks[quoted].role and phrases.DOCS_LABEL.search(lead):
            blocks[quoted] = replace(blocks[quoted], role="wanted")
    return blocks


def _role(label: str) -> Role:
    """By the last telling word: "I expected a list, but got:" introduces what is actual."""
    if phrases.ASIDE_LABEL.search(label):
        return "aside"
    wanted = [found.end() for found in phrases.WANTED_LABEL.finditer(label)]
    actual = [found.start() for found in phrases.ACTUAL_LABEL.finditer(label)]
    if not wanted:
        return "actual" if actual else ""
    turns = bool(actual) and actual[-1] >= wanted[-1] and phrases.TURNS.search(label, wanted[-1])
    return "actual" if turns or phrases.DENIES_LABEL.search(label) else "wanted"


def _role_after(prose: str) -> Role:
    """What the last sentence says of the block that follows it, if it points there."""
    sentence = _last_sentence(prose)
    if sentence.endswith((".", "?", "!")) and not re.search(r"(?i)\b(following|below)\b", sentence):
        return ""
    role = _role(re.sub(r"`[^`]*`", "", sentence))
    # "It should be 5:" has said what is wanted; what follows shows the bug.
    states_value = re.search(r"(?i)(should|expect)[^`\d]*(`[^`]*`|\d|True|False|None)\W*(:|$)", sentence)
    return "" if role == "wanted" and states_value else role


def _runs_again(block: Block, earlier: list[Block]) -> bool:
    """Whether a block calls the function that an earlier script ended with, and so is no repr."""
    function = callees(block.text)[:1]
    scripts = [other.text for other in earlier[-_LOOK_BACK:] if other.kind == "script"]
    endings = [callees(script.rstrip().rpartition("\n")[2])[:1] for script in scripts]
    return function in endings and "".join(function).islower()


def _may_be_output(block: Block) -> bool:
    """`Point(1, 2)` and `MODE=dev` are Python, and are also what programs print."""
    module = parsed(textwrap.dedent(block.text))
    if (
        module is None
        or block.path
        or re.search(r"(?m)\bprint\(|^assert |\bimport .*\n(?s:.*)\(", block.text)
    ):
        return False
    if all(isinstance(statement, ast.Expr) for statement in module.body):
        return True
    builds_and_uses = re.search(r"(?m)^\w+ = .*\)\n.*[(.]|^(class|def) ", block.text)
    return not block.language.startswith("py") and not builds_and_uses
