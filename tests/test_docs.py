"""The manual can't drift from the product: its commands and its Python run, and its links work.

Each block of commands runs in order in a small project of its own, and must exit 0. A line that this file
doesn't know how to run fails.
"""

import argparse
import glob
import json
import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from functools import partialmethod
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from unittest.mock import Mock

import click
import pytest

from fixer_bot import cli
from fixer_bot.models.providers import PROVIDERS
from fixer_bot.settings.project import Settings
from fixer_bot.settings.user import UserSettings
from tests.forge import servers
from tests.model_server import ModelServer, block
from tests.shop import BUGGY, FILES, FIXED, ISSUE

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
}
FENCED = re.compile(r"(?ms)^(`{3,})(\w*)\n(.*?)^\1$")
COMMAND = r"(?:fixer-bot|make|python -m (?:benchmarks|tools)\.\w+)(?: [^`\n]*)?"
TITLE, _, BODY = ISSUE.removeprefix("# ").partition("\n")
ISSUE_NUMBER, PULL_NUMBER = 12, 34
LABEL_ISSUE = (
    "# label() is wrong\n\n```python\nfrom shop.prices import label\nassert label('a b') == 'A b'\n```\n"
)
RED_TEST = "from shop.prices import total\n\ndef test_discount():\n    assert total([10, 20], 5) == 25\n"
RIVALS = {
    "tie.py": "def pick(low, high, other):\n    note = (low, high, other)\n    return low\n",
    "test_it.py": "from tie import pick\n\n\ndef test_it():\n    assert pick(1, 7, 7) == 7\n",
}


def scripts():
    """Each block of commands, and each command that stands in a sentence, with its page."""
    found = {}
    for page, text in sorted(PAGES.items()):
        for _, language, code in FENCED.findall(text):
            lines = code.replace("\\\n", " ").splitlines()
            if language == "console":
                found[tuple(line[2:] for line in lines if line.startswith("$ "))] = page
            elif language in ("sh", "bash", "shell") or (
                not language and re.search(f"(?m)^{COMMAND}$", code)
            ):
                found[tuple(line for line in lines if shlex.split(line, comments=True))] = page
        for line in re.findall(f"`({COMMAND})`", FENCED.sub("", text)):
            if " " in line and not only_names_a_command(line):
                found.setdefault((line,), page)
    return [pytest.param(lines, id=f"{page}: {lines[0][:50]}") for lines, page in found.items() if lines]


def only_names_a_command(line):
    """As in "`fixer-bot approve` writes it": a real command and real flags, without what it needs to run."""
    program, *words = shlex.split(line)
    command = cli.group
    while isinstance(command, click.Group) and words:
        command = command.get_command(click.Context(command), words.pop(0))
    if program != "fixer-bot" or command is None:
        return False
    try:
        command.make_context(program, words)
    except (click.ClickException, click.exceptions.Exit) as error:
        return isinstance(error, click.MissingParameter | click.exceptions.NoArgsIsHelpError)
    return False


def answer(request):
    """A model that is right, as a generator and as a critic."""
    if "SEARCH" in json.dumps(request["messages"]) + str(request.get("system")):
        return block(
            "shop/prices.py", "    return sum(prices) + discount", "    return sum(prices) - discount"
        )
    return json.dumps({"score": 1, "findings": []})


class Reader:
    """Types the manual's commands into a project that has a bug, a forge, a model and any agent."""

    def __init__(self, project, forge, model, monkeypatch):
        self.project, self.forge, self.monkeypatch = project, forge, monkeypatch
        self.has_a_run = False
        self.meanings = {
            r"^https://HOST/OWNER/NAME": f"{forge.url}/o/n",
            r"^http://localhost:\d+/v1$": model.url,
            "^PROVIDER:NAME$": "openai:scripted",
            "^ISSUE$": "issue.md",
            "^RUN$": "last",
        }
        self.addresses = {forge.http.server_address, model.server_address}

    def type(self, line):
        if re.fullmatch(r'eval "\$\(_FIXER_BOT_COMPLETE=\w+ fixer-bot\)"', line):
            subprocess.run(["bash", "-ec", f"{line}; complete -p fixer-bot"], check=True)
            return
        piped = re.match(r"gh issue view [^|]*--json title,body \| ", line)
        words = shlex.split(line[piped.end() :] if piped else line, comments=True)
        while setting := re.fullmatch(r"([A-Z_]+)=(.*)", words[0]):
            self.monkeypatch.setenv(*setting.groups())
            del words[0]
        assert words[0] == "fixer-bot" and not {"|", "<", ">", "&&"} & {*words}, f"can't run `{line}`"
        args = [each for word in words[1:] for each in self.meant(word)]
        for flag, value in pairwise(args):
            if flag == "--agent":
                self.install_agent(shlex.split(value)[0])
        if "--alternative" in args:
            self.leave_alternatives()
        if "--test" in args:
            self.project.write({"tests/test_prices.py": RED_TEST})
        if "last" in args and not self.has_a_run:
            self.type("fixer-bot fix issue.md --draft")
        if args[0] == "fix" or args[0] not in cli.COMMANDS:
            self.has_a_run = True
            self.project.write({"shop/prices.py": BUGGY})  # a block may show several ways to fix it
        assert self.exit_of(args, json.dumps({"title": TITLE, "body": BODY}) if piped else "") == 0, line

    def leave_alternatives(self):
        self.project.commit(RIVALS)
        assert self.exit_of(["fix", "--test", "test_it.py"], "") == 1
        self.has_a_run = True

    def meant(self, word):
        for placeholder, meaning in self.meanings.items():
            word = re.sub(placeholder, meaning, word)
        return sorted(glob.glob(word)) or [word]

    def install_agent(self, name):
        """It comes first on PATH, so that no real agent starts. It works only if it was given the issue."""
        assert re.fullmatch(r"[\w-]+", name), "name an agent by its program"
        file = self.project.root.parent / "bin" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(
            '#!/bin/sh\n{ echo "$@"; cat; for word; do cat -- "$word"; done; } 2>/dev/null |\n'
            f"grep -qF {shlex.quote(TITLE)} && printf %s {shlex.quote(FIXED)} > shop/prices.py\n"
        )
        file.chmod(0o755)
        self.monkeypatch.setenv("PATH", str(file.parent), prepend=os.pathsep)

    def exit_of(self, args, stdin):
        (self.project.root.parent / "stdin").write_text(stdin)
        with (self.project.root.parent / "stdin").open() as stream, pytest.raises(SystemExit) as ended:
            self.monkeypatch.setattr(sys, "stdin", stream)
            self.monkeypatch.setattr(sys, "argv", ["fixer-bot", *args])
            cli.main()
        return ended.value.code


@pytest.fixture
def shop(project, monkeypatch):
    """Without tests or mypy, which take most of a run's time and have tests of their own."""
    issues = {"issue.md": ISSUE, "issues/1.md": ISSUE, "issues/2.md": LABEL_ISSUE}
    code = {path: content for path, content in FILES.items() if not path.startswith("tests/")}
    project.commit(code | issues | {".fixer-bot.toml": '[levels]\ntypes = "off"\n'})
    monkeypatch.chdir(project.root)
    return project


@pytest.fixture
def reader(shop, tmp_path, monkeypatch):
    shop.git("clone", "-q", "--bare", "--template=", ".", str(tmp_path / "origin.git"))
    shop.git("remote", "add", "origin", str(tmp_path / "origin.git"))
    with closing(servers.GitHub(tmp_path / "origin.git")) as forge, ModelServer(answer) as model:
        forge.add_issue(ISSUE_NUMBER, TITLE, BODY)
        forge.git("branch", "topic", "main")
        forge.pulls[PULL_NUMBER] = forge.add_pull("topic") | {"number": PULL_NUMBER}
        forge.add_comment(PULL_NUMBER, "maintainer", "total() in shop/prices.py must subtract the discount.")
        variables = {
            "GITHUB_API_URL": forge.api_url,
            "GITHUB_REPOSITORY": "o/n",
            "GITHUB_TOKEN": servers.TOKEN,
            "NO_PROXY": "*",
            "no_proxy": "*",
        }
        for name, provider in PROVIDERS.items():
            monkeypatch.setitem(PROVIDERS, name, replace(provider, url=model.url))
            variables[provider.key_variable] = "none"
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        reader, look_up = Reader(shop, forge, model, monkeypatch), socket.getaddrinfo

        def only_ours(host, port, *args, **options):
            assert (host, port) in reader.addresses, f"a command in the manual would reach {host}:{port}"
            return look_up(host, port, *args, **options)

        monkeypatch.setattr(socket, "getaddrinfo", only_ours)
        monkeypatch.setattr("signal.signal", lambda *args: None)
        yield reader


class Parsed(Exception):
    pass


def check_benchmark(line, monkeypatch):
    """Benchmarks need data or minutes, so each is stopped once it has taken its arguments."""
    _, _, name, *args = shlex.split(re.sub(r"\[\w+\.\.\.\]|[][]", "", line), comments=True)
    monkeypatch.setitem(sys.modules, "tokenizers", Mock())  # the `bench` extra is not installed for tests
    module = import_module(name)
    if hasattr(module, "__path__"):
        module = import_module(f"{name}.__main__")

    def parse_and_stop(parser, method, *given):
        patch.undo()
        getattr(argparse.ArgumentParser, method)(parser, args)
        raise Parsed

    if isinstance(module.main, click.Command):
        module.main.make_context(name, args)
    elif hasattr(module, "argparse"):
        with monkeypatch.context() as patch, pytest.raises(Parsed):
            for method in ("parse_args", "parse_known_args", "parse_intermixed_args"):
                patch.setattr(argparse.ArgumentParser, method, partialmethod(parse_and_stop, method))
            module.main()
    else:
        assert not [word for word in args if word.startswith("-")], f"{name} takes no flags"


@pytest.mark.parametrize("lines", scripts())
def test_every_command_shown_runs(lines, request, monkeypatch):
    for line in lines:
        if line.startswith("python -m "):
            check_benchmark(line, monkeypatch)
        elif line.startswith("make "):  # they install packages, or run these very tests
            subprocess.run([*shlex.split(line, comments=True), "--dry-run"], cwd=ROOT, check=True)
        else:
            request.getfixturevalue("reader").type(line)


def python_blocks():
    return [
        pytest.param(code, id=page)
        for page, text in sorted(PAGES.items())
        for _, language, code in FENCED.findall(text)
        if language == "python"
    ]


@pytest.mark.parametrize("code", python_blocks())
def test_python_shown_runs_or_is_quoted_from_the_source(code, request):
    if "import fixer_bot" not in code:
        assert any(code in file.read_text() for file in ROOT.glob("fixer_bot/**/*.py"))
        return
    request.getfixturevalue("reader")
    names = {}
    exec(code, names)
    if "result" in names:
        assert (names["result"].outcome, names["result"].evidence) == ("fixed", "reproduced")


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", PAGES[page])):
        file = (ROOT / page).parent / target if target else ROOT / page
        assert file.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_setting_is_in_the_manual():
    names = [
        name.replace("_", "-") for kind in (Settings, UserSettings) for name in kind.__dataclass_fields__
    ]
    assert [name for name in names if f"`{name}`" not in PAGES["docs/settings.md"]] == []
