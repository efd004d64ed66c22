"""Commands, flags, choices, settings and rule ids."""

import os
from pathlib import Path

import click
import pytest

from fixer_bot import cli
from tests.release.pins import missing, pinned

COMMANDS = pinned("commands")
PROJECT_SETTINGS = """
exclude = ["old/"]
generated = ["*_pb2.py"]
checks = ["true", { run = "true", name = "always", paths = ["*.py"] }]
check-timeout = 600
tests = "TESTS"
test-command = "pytest -q"
test-timeout = 300
pass-env = ["TZ"]
carry = ["*.so"]
setup = ["true"]
issues = "issues"
commit-author = "Fixer <fixer@example.com>"
commit-title = "fix: {title} (#{number})"
sign-off = true
overrides = [{ paths = ["calc.py"], levels = { "lint/F821" = "warn" } }]
levels.secrets = "block"
levels.scope = "warn"
levels.signatures = "warn"
levels.types = "off"
levels.lint = "block"
levels.tests = "block"
levels.integrity = "block"
levels.policy = "block"
levels.critic = "off"
"""
USER_SETTINGS = """
agent = "true"
model = ""
critic = ""
base-url = ""
api-url = ""
prices = { "openai:small" = [1, 2] }
sandbox = "SANDBOX"
allow-network = false
cache-megabytes = 4096
"""


def command_named(name):
    command = cli.group
    for word in name.split()[1:]:
        command = command.get_command(click.Context(command), word)
        assert command is not None, f"`{name}` is gone"
    return command


def arity(parameter):
    if parameter.nargs == -1 or parameter.multiple:
        return "many"
    return "none" if getattr(parameter, "is_flag", False) else "one"


def offered(command):
    """Each spelling that a command takes. Arguments go by position, since nobody types their names."""
    found = []
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        names = [*parameter.opts, *parameter.secondary_opts]
        if parameter in arguments:
            names = [f"argument {arguments.index(parameter) + 1}"]
        values = {"none": [""], "one": [" VALUE"], "many": [" VALUE", " VALUE..."]}[arity(parameter)]
        choices = [f" {choice}" for choice in getattr(parameter.type, "choices", ())]
        found += [name + value for name in names for value in values + choices]
    return found


def required(command):
    return sum(parameter.required for parameter in command.params)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_takes_what_it_took_and_needs_no_more(name):
    command = command_named(name)
    assert missing(COMMANDS[name]["takes"], offered(command)) == []
    assert required(command) <= COMMANDS[name]["required"]


def test_an_issue_alone_means_fix(call):
    code, document = call("absent.md")
    assert (code, document["outcome"]) == (2, "error")


def test_every_rule_keeps_its_id(call):
    _, document = call("rules", "list")
    assert missing(pinned("rules"), [rule["id"] for rule in document["rules"]]) == []


@pytest.mark.parametrize(
    ("file", "header", "tests"),
    [(".fixer-bot.toml", "", "related"), ("pyproject.toml", "[tool.fixer-bot]", "all")],
)
def test_the_projects_settings_are_read(sample, call, file, header, tests):
    sample.write({".fixer-bot.toml": None})
    sample.commit({file: header + PROJECT_SETTINGS.replace("TESTS", tests)})
    sample.write({"calc.py": "print(absent)\n"})
    code, document = call("review", "--only", "lint")
    assert code == 0, document
    assert [(each["rule"], each["severity"]) for each in document["findings"]] == [("lint/F821", "warning")]


@pytest.mark.parametrize("sandbox", ["auto", "require", "off"])
def test_the_users_settings_are_read(call, sandbox):
    file = Path(os.environ["XDG_CONFIG_HOME"], "fixer-bot", "config.toml")
    file.parent.mkdir(parents=True)
    file.write_text(USER_SETTINGS.replace("SANDBOX", sandbox))
    assert call("review", "--only", "secrets")[0] == 0
    file.write_text("no-such-setting = 1")
    assert call("review", "--only", "secrets")[0] == 2
