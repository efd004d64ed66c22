import asyncio
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from fixer_bot.commands.mcp import server
from tests.memory.shop import ISSUE, SETTINGS, UNDEFINED, command, shop, store_of, token


def calls(target, *requests):
    async def talk():
        async with Client(target) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, arguments) for name, arguments in requests]

    return asyncio.run(talk())


def rules(result):
    return [each["rule"] for each in result.structured_content["findings"] if each["severity"] == "error"]


def test_a_real_client_uses_every_tool_of_the_installed_command(project):
    shop(project, {"issue.md": ISSUE}).write({"cart.py": UNDEFINED})
    before = project.state()
    executable = str(Path(sys.executable).with_name("fixer-bot"))
    requests = {
        "review": {},
        "locate": {"issue": "issue.md"},
        "memory_add": {"text": "Discounts come before tax", "tags": ["money"]},
        "memory_decide": {
            "text": "Integers only",
            "why": "drift",
            "rejected": "floats",
            "files": ["cart.py"],
        },
        "memory_search": {"query": "money"},
        "memory_file": {"path": "./cart.py"},
        "memory_context": {"issue": ISSUE},
    }
    stdio = StdioServerParameters(command=executable, args=["mcp"], cwd=project.root, env=dict(os.environ))
    tools, results = calls(stdio, *requests.items())

    assert {tool.name for tool in tools} == set(requests)
    assert {tool.name for tool in tools if not tool.annotations.read_only_hint} == {
        "memory_add",
        "memory_decide",
    }
    review, locate, note, decision, search, history, context = (each.structured_content for each in results)
    assert not review["passed"] and rules(results[0]) == ["lint/F821"]
    assert (locate["locations"][0]["path"], locate["locations"][0]["symbol"]) == ("cart.py", "discounted")
    assert ([each["id"] for each in search["results"]], history["results"][0]["id"]) == (
        [note["id"]],
        decision["id"],
    )
    assert 'Note: [untrusted] "Discounts come before tax"' in context["context"]
    assert "Integers only" in command(project, "memory", "file", "cart.py").stdout
    assert project.state() == before


def test_an_agent_can_neither_waive_nor_suppress_a_finding(project, monkeypatch):
    shop(project, {".fixer-bot.toml": SETTINGS.replace(', integrity = "off"', "")})
    suppressed = project.write({"cart.py": UNDEFINED.replace("rebate", "rebate  # noqa")}).git("diff")
    project.write({"cart.py": UNDEFINED})
    monkeypatch.setenv("FIXER_BOT_ALLOW", "lint,integrity")

    _, (waived, hidden) = calls(
        server(store_of(project)), ("review", {"allow": ["lint"]}), ("review", {"patch": suppressed})
    )
    assert rules(waived) == ["lint/F821"] and "--allow" not in waived.content[0].text
    assert any(rule.startswith("integrity/") for rule in rules(hidden))


def test_bad_input_is_an_error_that_names_the_cause_and_the_server_goes_on(project):
    shop(project).write({"keys.py": f'TOKEN = "{token()}"\n'})
    bad = {
        "holds no patch": ("review", {"patch": "prose"}),
        "names no commit": ("review", {"base": "--output=x"}),
        "names no reviewer": ("review", {"only": ["lnt"]}),
        "not a path inside": ("locate", {"issue": "../outside.md"}),
        "is empty": ("memory_add", {"text": " "}),
        "Unknown tool": ("approve", {}),
    }
    _, (*refused, review) = calls(server(store_of(project)), *bad.values(), ("review", {"only": ["secrets"]}))
    for message, result in zip(bad, refused, strict=True):
        assert result.is_error and message in result.content[0].text
    assert rules(review) and token() not in review.content[0].text


def test_only_a_server_that_the_person_let_runs_the_tests(project):
    test = "from a import N\n\ndef test_n():\n    assert N == 1\n"
    project.commit({"a.py": "N = 1\n", "test_a.py": test}).write({"a.py": "N = 2\n"})
    for run, wanted in ((False, []), (True, ["tests/broken"])):
        _, [result] = calls(server(store_of(project), run=run), ("review", {"only": "tests", "run": True}))
        assert rules(result) == wanted
