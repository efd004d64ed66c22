import json
import os
import subprocess

import pytest

from fixer_bot import events
from fixer_bot.commands.hook.agents import AGENTS
from fixer_bot.commands.hook.entries import add_entries, find_entry, remove_entries, timeout
from fixer_bot.errors import BadInput

THEIRS = {"model": "Zoë's", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
CLAUDE = AGENTS["claude"]


def add(project, agent=CLAUDE):
    return add_entries(project.root, agent, None, events.ignore)


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_adding_twice_is_adding_once_and_removing_leaves_nothing(project, agent):
    first = add(project, agent).read_bytes()
    assert add(project, agent).read_bytes() == first
    assert set(json.loads(first)["hooks"]) == set(agent.events.values())
    assert timeout(project.root, agent, "stop") == 300
    assert remove_entries(project.root, agent)
    assert project.git("status", "--porcelain") == ""
    assert remove_entries(project.root, agent) is None


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(THEIRS, indent=2, ensure_ascii=False).encode() + b"\n",
        json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(THEIRS, indent=4, ensure_ascii=False).encode("utf-16"),
    ],
    ids=["plain", "windows", "utf-16"],
)
def test_settings_that_are_there_stay_and_come_back_byte_for_byte(project, saved):
    file = add(project.write({CLAUDE.file: saved}))
    settings = json.loads(file.read_bytes())
    assert (settings["model"], settings["hooks"]["Stop"][:1]) == ("Zoë's", THEIRS["hooks"]["Stop"])
    remove_entries(project.root, CLAUDE)
    assert file.read_bytes() == saved


def test_a_timeout_that_a_person_set_is_kept_and_obeyed(project):
    gemini = AGENTS["gemini"]
    assert timeout(project.root, gemini, "stop") == 60
    file = add(project, gemini)
    file.write_text(file.read_text().replace("300000", "45000"))
    add(project, gemini)
    assert timeout(project.root, gemini, "stop") == 45


@pytest.mark.parametrize("saved", ["{ // mine\n}", "[]", '{"hooks": []}', '{"hooks": {"Stop": true}}'])
def test_a_file_that_is_not_understood_is_left_alone(project, saved):
    with pytest.raises(BadInput, match="left alone"):
        add(project.write({CLAUDE.file: saved}))
    assert project.read(CLAUDE.file) == saved


def test_the_command_runs_with_no_environment_active_but_a_committed_file_gets_no_path(project):
    assert project.run("init", "--agent-hook", "claude").returncode == 0
    assert not (project.root / ".git/hooks/pre-commit").exists()
    command = find_entry(project.root, CLAUDE, "stop")["command"]
    event, env = '{"hook_event_name": "Notification"}', os.environ | {"PATH": os.defpath}
    done = subprocess.run(command, shell=True, input=event, env=env, capture_output=True, text=True)
    assert done.stdout == "{}\n"
    add(project.commit({}))
    assert find_entry(project.root, CLAUDE, "stop")["command"] == "fixer-bot hook claude"
