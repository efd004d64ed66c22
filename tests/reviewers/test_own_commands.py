import pytest

from fixer_bot.reviewers.own_commands import own_commands

FILES = ["src/shop/a.py", "tests/test_a.py", "setup.py"]
ALL, SOURCE = " ".join(FILES), FILES[0]
HOOKS = ".pre-commit-config.yaml"


def hook(fields):
    return f"repos:\n- repo: somewhere\n  hooks:\n  - {{{fields}}}\n"


def commands(project, tool, path, written):
    base = project.write(dict.fromkeys(FILES, "") | {path: written}).context().base
    return own_commands(base, tool, "")


@pytest.mark.parametrize(
    ("tool", "path", "written", "wanted"),
    [
        ("mypy", "Makefile", "mypy:\n\tuv run mypy --strict \\\n  src  # not tests\n", SOURCE),
        ("mypy", "Makefile", "check:\n\tmypy src $(MORE)\n", ALL),
        ("mypy", "Makefile", "check:\n\tmypy src && pytest tests\n", SOURCE),
        ("mypy", "tox.ini", "deps = mypy\ncommands = {envpython} -m mypy -p shop {posargs}\n", SOURCE),
        (
            "mypy",
            "noxfile.py",
            "s.install('mypy', '.')\ns.run('mypy', 'src', 'setup.py')\n",
            f"{SOURCE} setup.py",
        ),
        (
            "mypy",
            ".github/workflows/ci.yml",
            "- name: mypy tests\n  run: mypy . --exclude 'tests|setup'\n",
            SOURCE,
        ),
        ("mypy", "scripts/lint.sh", "mypy . --exclude tests\r\n", f"{SOURCE} setup.py"),
        ("mypy", "pyproject.toml", 'dev = ["mypy", "tests"]\n', ALL),
        ("mypy", HOOKS, hook("id: mypy, files: ^src/"), SOURCE),
        ("mypy", HOOKS, hook("id: x, entry: uv run mypy src, pass_filenames: false"), SOURCE),
        ("mypy", HOOKS, "repos: [mypy", ALL),
        ("ruff", HOOKS, hook("id: ruff-check, exclude: ^(tests|setup)"), SOURCE),
        ("ruff", "justfile", "lint:\n  ruff format tests\n  ruff check src\n", SOURCE),
        ("ruff", "justfile", "lint:\n  ruff check\n  ruff check src\n", ALL),
        ("pyright", "tox.toml", 'commands = [["pyright", "--verifytypes", "shop"]]\n', ""),
    ],
)
def test_which_files_a_project_has_its_checker_look_at(project, tool, path, written, wanted):
    assert list(filter(commands(project, tool, path, written).look_at, FILES)) == wanted.split()


@pytest.mark.parametrize(
    ("tool", "path", "written", "reported", "ignored"),
    [
        ("ruff", "Makefile", "\truff check --select=E9,F --ignore F401 src\n", "F821", "F401 B006"),
        ("mypy", "Makefile", "\tmypy --disable-error-code misc src\n", "import-untyped", "misc"),
        ("mypy", HOOKS, hook("id: mypy"), "misc", "import-untyped"),
    ],
)
def test_which_codes_it_asks_for(project, tool, path, written, reported, ignored):
    found = commands(project, tool, path, written)
    assert [code for code in (reported, *ignored.split()) if found.report(SOURCE, code)] == [reported]
