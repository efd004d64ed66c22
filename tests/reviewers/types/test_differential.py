"""`types` against mypy on the whole project, over callers that get a changed type by seeded, roundabout ways.

Each family of modules has a class that is edited, modules that pass an instance on, and a user that breaks.
No two families share a name, so one review of all the edits still judges each on its own.
"""

import random
import re
import subprocess
import sys

from fixer_bot.reviewers.types import Types

SEED, FAMILIES = 1, 42
IMPORTS = "import abc, dataclasses, enum, json, typing\n"
# The class before, what the edit replaces and with what, and a use of `it` that then breaks.
# In all of these `@` stands for the number of the family.
EDITS = [
    (
        "class C@(enum.Enum):\n    A = 1\n    B = 2\n",
        ("B = 2\n", "B = 2\n    Z = 3\n"),
        "v = it\nif v is not v.A and v is not v.B:\n    typing.assert_never(v)",
    ),
    ("class C@:\n    def m@(self) -> int: return 1\n", ("self", "self, n: int"), "it.m@()"),
    ("class C@:\n    def __len__(self) -> int: return 1\n", ("__len__", "size@"), "len(it)"),
    ("class C@:\n    def write(self, s: str) -> None: ...\n", ("s: str", "s: int"), "json.dump(1, it)"),
    ("class C@(int): ...\n", ("int", "str"), "it + 1"),
    ("class C@(typing.NamedTuple):\n    a: int\n", ("int\n", "int\n    b: int\n"), "(x,) = it"),
    ("class C@(typing.TypedDict):\n    a: int\n", ("a:", "b:"), "it['a']"),
    (
        "@dataclasses.dataclass\nclass C@:\n    a: int\n    b: str\n",
        ("a: int\n    b: str", "b: str\n    a: int"),
        "type(it)(1, '')",
    ),
    (
        "class C@(typing.Protocol):\n    def upper(self) -> str: ...\n",
        ("...\n", "...\n    def m@(self) -> str: ...\n"),
        "v = [it]\nv.append('')",
    ),
    (
        "class C@(abc.ABC):\n    x = 1\n",
        ("1\n", "1\n    @abc.abstractmethod\n    def m@(self) -> int: ...\n"),
        "class Sub(Source@): ...\nSub()",
    ),
    (
        "class C@:\n    def __init__(self) -> None:\n        n = 1\n        self.a@ = n\n",
        ("n = 1", "n = ''"),
        "it.a@ + 1",
    ),
    (
        "class B@:\n    def m@(self) -> object: ...\nclass C@(B@):\n    x = 1\n",
        ("1\n", "1\n    def m@(self) -> int: return 1\n"),
        "v = it.m@()\nv = ''",
    ),
    (
        "class C@:\n    x = 1\n",
        ("1\n", "1\n    def copy(self, n: int) -> int: return n\n"),
        "class Both(Source@, dict[int, int]): ...",
    ),
    ("Size@ = int\nclass C@:\n    a@: Size@\n", ("= int", "= str"), "it.a@ + 1"),
]
# Ways to import `name` from `module`, with how it is then written.
IMPORTINGS = [
    ("from shop.{module} import {name}", "{name}"),
    ("from .{module} import (\n    {name} as {name}_as,  # noqa\n)", "{name}_as"),
    ("from shop.{module} import *", "{name}"),
    ("import shop.{module}", "shop.{module}.{name}"),
    ("import shop.{module} as short_{module}", "short_{module}.{name}"),
    ("from . import {module}", "({module} . {name})"),
    ("from shop import {module}\nsame_{module} = {module}", "same_{module}.{name}"),
]
# Ways to hand on a value under a new name, with what gets it back.
RELAYS = [
    ("{new} = {value}", ""),
    ("{new} = [{value}]", "[0]"),
    ("{new} = lambda: {value}", "()"),
    ("class {new}:\n    held = {value}", ".held"),
    ("class {new}:\n    def __init__(self) -> None:\n        v = {value}\n        self.held = v", "().held"),
    ("class Base{new}:\n    held = {value}\nclass {new}(Base{new}): ...", ".held"),
    ("{new} = []\n{new}.append({value})", "[0]"),
    ("if json:\n    {new} = {value}", ""),
]


def family(number, chance):
    """Its files, and the one that the edit changes."""
    declared, (old, new), use = EDITS[number % len(EDITS)]
    declared += "def make@() -> 'C@': raise TypeError\n"
    files = {"m@_0": declared}
    name, getting = "make@", "()"
    hops = chance.randint(0, 3)
    for hop in range(1, hops + 2):
        importing, written = (
            form.format(module=f"m@_{hop - 1}", name=name) for form in chance.choice(IMPORTINGS)
        )
        relay, opening = chance.choice(RELAYS)
        name, value, getting = f"n@_{hop}", written + getting, opening
        files[f"m@_{hop}"] = f"{importing}\n{relay.format(new=name, value=value)}\n"
    body = "\n    ".join(f"it = {value}\n{use}".split("\n"))
    if "Source@" in use:
        importing = "from shop.alias@ import Source@"
        files["alias@"] = "from shop.m@_0 import C@ as Source@\n"
        body = use.replace("\n", "\n    ")
    files[f"m@_{hops + 1}"] = f"{importing}\ndef use() -> None:\n    {body}\n"

    def fill(text):
        return re.sub(r"(?<=\w)@", str(number), text)

    def numbered(sources):
        return {fill(f"shop/{module}.py"): IMPORTS + fill(source) for module, source in sources.items()}

    assert old in declared
    return numbered(files), numbered({"m@_0": declared.replace(old, new, 1)})


def test_no_error_of_the_whole_project_is_missed_and_none_is_invented(project, tmp_path, monkeypatch):
    monkeypatch.setattr("fixer_bot.reviewers.types.dependents.LITTLE_CODE", 0)
    chance = random.Random(SEED)
    before, after = {"shop/__init__.py": ""}, {}
    for number in range(FAMILIES):
        files, edited = family(number, chance)
        before |= files
        after |= edited
    verdict = project.commit(before).review(Types(), after)

    project.write(after)
    command = [sys.executable, "-I", "-m", "mypy", f"--cache-dir={tmp_path / 'mypy'}", "shop"]
    said = subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout
    theirs = re.findall(r"(?m)^(\S+:\d+): error: (.*)  \[", said)
    assert {int(re.search(r"\d+", place)[0]) for place, _ in theirs} == set(range(FAMILIES))
    assert sorted((finding.place, finding.message) for finding in verdict.findings) == sorted(theirs)
