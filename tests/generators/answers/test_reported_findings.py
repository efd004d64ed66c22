"""An issue that reports a checker's finding is fixed directly."""

from dataclasses import replace

import pytest

from fixer_bot.commands.rule_examples import empty_project
from fixer_bot.context import Declined, Draft
from fixer_bot.generators.answers import answer_issue
from fixer_bot.issue.reading import parse_issue
from fixer_bot.secrets.masking import MASK, mask


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    """One repository for all cases, so that mypy's cache stays warm."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        with empty_project() as context:
            yield context


def answered(empty, files, issue):
    base = empty.base.edited({path: content.encode() for path, content in files.items()})
    context = replace(empty, base=base, issue=parse_issue(issue))
    context.start_from(base)
    return answer_issue(context), context.draft()


LINT = {
    "unused import": ("F401", "import os\nimport re\n\nx = re.I\n", "import re\n\nx = re.I\n"),
    "module": (
        "F821",
        "import sys\n\nx = os.sep, sys.path\n",
        "import os\nimport sys\n\nx = os.sep, sys.path\n",
    ),
    "class, not module": (
        "F821",
        '"""Time."""\n\nx = datetime.now()\n',
        '"""Time."""\n\nfrom datetime import datetime\n\nx = datetime.now()\n',
    ),
    "joins an import": (
        "F821",
        "from collections import deque\n\nx = Counter(deque())\n",
        "from collections import Counter, deque\n\nx = Counter(deque())\n",
    ),
    "project's own": ("F821", "x = gross(1)\n", "from prices import gross\n\nx = gross(1)\n"),
    "misspelt": ("F821", "def f(counts):\n    return count\n", "def f(counts):\n    return counts\n"),
    "bare except": (
        "E722",
        "try:\n    x = 1\nexcept:\n    x = 2\n",
        "try:\n    x = 1\nexcept Exception:\n    x = 2\n",
    ),
    "no cause": (
        "B904",
        "try:\n    x = 1\nexcept OSError:\n    raise KeyError(1)\n",
        "try:\n    x = 1\nexcept OSError as error:\n    raise KeyError(1) from error\n",
    ),
    "annotated mutable default": (
        "B006",
        "def f(a: list[int] = []):\n    return a\n",
        "def f(a: list[int] | None = None):\n    if a is None:\n        a = []\n    return a\n",
    ),
    "mutable default": (
        "B006",
        "def f(a=[]):\n    return a\n",
        "def f(a=None):\n    if a is None:\n        a = []\n    return a\n",
    ),
    "ambiguous": (
        "E741",
        "def f(a):\n    return [l for l in a]\n",
        "def f(a):\n    return [item for item in a]\n",
    ),
    "assert on tuple": ("F631", 'x = 1\nassert (x, "unset")\n', 'x = 1\nassert x, "unset"\n'),
}


@pytest.mark.parametrize(("code", "before", "after"), LINT.values(), ids=LINT)
def test_a_ruff_finding_is_fixed(empty, code, before, after):
    files = {"app.py": before, "prices.py": "def gross(net):\n    return net\n"}
    draft, tree = answered(empty, files, f"ruff reports {code} in app.py")
    assert isinstance(draft, Draft)
    assert tree.text("app.py") == after


TYPES = {
    "guard returns None": (
        "union-attr",
        "def f(a: str | None) -> str | None:\n    return a.upper()\n",
        "def f(a: str | None) -> str | None:\n    if a is None:\n        return None\n    return a.upper()\n",
    ),
    "guard names a match": (
        "union-attr",
        'import re\ndef f(a: str) -> str:\n\treturn re.match("x", a).group()\n',
        'import re\ndef f(a: str) -> str:\n\tmatch = re.match("x", a)\n\tif match is None:\n'
        '\t\traise ValueError("re.match() returned None")\n\treturn match.group()\n',
    ),
    "None default": (
        "assignment",
        "from typing import List\ndef f(a: List[int] = None) -> None: ...\n",
        "from typing import List, Optional\ndef f(a: Optional[List[int]] = None) -> None: ...\n",
    ),
    "number as text": ("assignment", 'PORT: int = "80"\n', "PORT: int = 80\n"),
    "converted result": (
        "return-value",
        "def f(a: int) -> str:\n    return a + 1\n",
        "def f(a: int) -> str:\n    return str(a + 1)\n",
    ),
    "no rounding": (
        "return-value",
        "def f(a: int) -> int:\n    return a / 2\n",
        "def f(a: int) -> float:\n    return a / 2\n",
    ),
    "dropped result": (
        "return",
        "def f(a: int) -> int:\n    a + 1\n",
        "def f(a: int) -> int:\n    return a + 1\n",
    ),
    "text plus number": (
        "operator",
        'def f(a: int) -> str:\n    return "é" + a\n',
        'def f(a: int) -> str:\n    return "é" + str(a)\n',
    ),
    "swapped": (
        "arg-type",
        'def f(a: int, b: str) -> None: ...\nf("3", 4)\n',
        'def f(a: int, b: str) -> None: ...\nf(4, "3")\n',
    ),
    "misspelt method": ("attr-defined", 'x = "a".startwith("b")\n', 'x = "a".startswith("b")\n'),
    "misspelt keyword": (
        "call-arg",
        "def f(colour: int = 0) -> None: ...\nf(color=1)\n",
        "def f(colour: int = 0) -> None: ...\nf(colour=1)\n",
    ),
    "empty collection": (
        "var-annotated",
        "# mypy: local-partial-types\nseen = {}\ndef f(a: str):\n    seen[a] = 1.5\n",
        "# mypy: local-partial-types\nseen: dict[str, float] = {}\ndef f(a: str):\n    seen[a] = 1.5\n",
    ),
    "no return type": (
        "no-untyped-def",
        "def f(a: int):\n    return [a]\n",
        "def f(a: int) -> list[int]:\n    return [a]\n",
    ),
}


@pytest.mark.parametrize(("code", "before", "after"), TYPES.values(), ids=TYPES)
def test_a_mypy_error_is_fixed(empty, code, before, after):
    draft, tree = answered(empty, {"app.py": before}, f"CI fails with types/{code} in app.py")
    assert isinstance(draft, Draft), draft
    assert tree.text("app.py") == after


def test_a_guard_gives_what_the_issue_asks_for(empty):
    source = "def size(a: str | None) -> int:\n    return len(a)\n"
    _, tree = answered(
        empty, {"app.py": source}, "mypy: [arg-type] in app.py. With no text it should return 0."
    )
    assert "    if a is None:\n        return 0\n" in tree.text("app.py")


def test_a_value_that_is_only_sometimes_used_gets_no_guard(empty):
    source = "def f(a: str | None, on: bool) -> str:\n    return a.upper() if on else ''\n"
    declined, tree = answered(empty, {"app.py": source}, "mypy reports [union-attr] in app.py")
    assert "types/union-attr at app.py:2" in declined.reason
    assert tree.text("app.py") == source


def test_only_the_reported_finding_is_fixed_and_line_endings_stay(empty):
    issue = "app.py:2:8: F401 [*] `re` imported but unused"
    _, tree = answered(empty, {"app.py": "import os\r\nimport re\r\nx = 1"}, issue)
    assert tree.read("app.py") == b"import os\r\nx = 1"


def test_a_finding_that_is_not_there_is_declined(empty):
    declined, _ = answered(empty, {"app.py": "x = 1\n"}, "ruff reports F401 in app.py")
    assert isinstance(declined, Declined)
    assert declined.stop_reason == "nothing_to_try"


def test_an_issue_with_no_finding_is_left_to_the_search(empty):
    assert answered(empty, {"app.py": "x = 1\n"}, "x should be 2")[0] is None


KEY = "q7Zk2" + "Lm9Xw4Rt8" * 2
SECRETS = {
    "constant": ('API_KEY = "@"\n', 'API_KEY = os.environ.get("API_KEY", "")\n'),
    "signing key": ("SECRET_KEY = b'@'\n", "SECRET_KEY = os.environ['SECRET_KEY'].encode()\n"),
    "compared": (
        'API_KEY = "@"\nok = given == API_KEY\n',
        'API_KEY = os.environ["API_KEY"]\nok = given == API_KEY\n',
    ),
    "argument": ('\ndef f():\n    g(api_key="@")\n', '\ndef f():\n    g(api_key=os.environ["API_KEY"])\n'),
    "fallback": ('key = os.getenv("SHOP_TOKEN", "@")\n', 'key = os.environ.get("SHOP_TOKEN", "")\n'),
    "header": (
        'H = {"Authorization": "Bearer @"}\n',
        'H = {"Authorization": "Bearer " + os.environ.get("API_TOKEN", "")}\n',
    ),
    "whole URL": ('DB_URL = "mysql://shop:@@db/x"\n', 'DB_URL = os.environ.get("DB_URL", "")\n'),
    "f-string": ('u = f"{host}?api_key=@"\n', "u = f\"{host}?api_key={os.environ.get('API_KEY', '')}\"\n"),
}


@pytest.mark.parametrize(("before", "after"), SECRETS.values(), ids=SECRETS)
def test_a_secret_moves_to_the_environment(empty, before, after):
    files = {"app.py": before.replace("@", KEY, 1).lstrip()}
    draft, tree = answered(empty, files, "Someone left a hard-coded credential in the code.")
    assert tree.text("app.py") == f"import os\n\n{after}"
    assert "revoke" in draft.summary


@pytest.mark.parametrize(
    "issue",
    [
        "DB_PASSWORD is hard-coded in app.py",
        'app.py:1:15: S105 Possible hardcoded password assigned to: "DB_PASSWORD"',
    ],
)
def test_a_plain_word_is_a_credential_if_the_issue_says_so(empty, issue):
    rest = 'LOGIN = {"password": DB_PASSWORD}\n'
    _, tree = answered(empty, {"app.py": f'DB_PASSWORD = "password"\n{rest}'}, issue)
    assert tree.text("app.py") == f'import os\n\nDB_PASSWORD = os.environ.get("DB_PASSWORD", "")\n{rest}'


def test_a_reported_word_is_masked_from_then_on(empty):
    word = "secret" + "rootpassword"
    answered(empty, {"app.py": f'DB_PASSWORD = "{word}"\n'}, "DB_PASSWORD is hard-coded in app.py")
    assert mask(f"-{word}") == f"-{MASK}"


def test_the_issue_chooses_the_secret_and_the_variable(empty):
    source = f'import os\n\nMAIL_PASSWORD = "{KEY}"\nSHOP_API_KEY = "{KEY[::-1]}"\n'
    issue = "The mail password is hard-coded in app.py. Read it from the environment variable SMTP_PASSWORD."
    _, tree = answered(empty, {"app.py": source}, issue)
    assert tree.text("app.py") == source.replace(f'"{KEY}"', 'os.environ.get("SMTP_PASSWORD", "")')


def test_a_secret_outside_python_is_declined_without_being_repeated(empty):
    declined, _ = answered(empty, {"app.yaml": f"password: {KEY}\n"}, "A password is hard-coded in app.yaml")
    assert "app.yaml:1" in declined.reason
    assert KEY not in declined.reason


def test_a_password_that_another_file_compares_may_not_be_empty(empty):
    files = {"conf.py": f'ADMIN_PASSWORD = "{KEY}"\n', "auth.py": "ok = given == conf.ADMIN_PASSWORD\n"}
    _, tree = answered(empty, files, "ADMIN_PASSWORD is hard-coded in conf.py")
    assert 'os.environ["ADMIN_PASSWORD"]' in tree.text("conf.py")


def test_a_request_to_use_the_environment_is_a_report(empty):
    issue = "Our API key sits in the source. It should come from `SHOP_API_KEY`, in the environment."
    _, tree = answered(empty, {"app.py": f'API_KEY = "{KEY}"\n'}, issue)
    assert tree.text("app.py").endswith('API_KEY = os.environ.get("SHOP_API_KEY", "")\n')


def test_an_issue_about_something_else_that_is_hard_coded_moves_no_secret(empty):
    files = {"app.py": f'API_KEY = "{KEY}"\nLIMIT = 5\n'}
    declined, tree = answered(empty, files, "The hard-coded token limit in app.py is too low.")
    assert isinstance(declined, Declined)
    assert tree.text("app.py") == files["app.py"]
