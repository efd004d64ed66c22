import json

import pytest

from fixer_bot.commands.approve import reject
from fixer_bot.errors import BadInput
from fixer_bot.memory import sharing
from fixer_bot.memory.recall import Topic, recall
from tests.memory.shop import FIXED, command, command_json, fix, shop, store_of

# As version 1 wrote it. It must import for ever, under the same ids.
EXPORT = (
    '{"schema": 1, "id": "note-c69fe09db5", "kind": "note", "origin": "person", '
    '"text": "Café prices\\nare net", "tags": ["tax"], "created": "2026-01-05T09:00:00.000Z"}\n'
)
NOTE = '{"kind": "note", "text": "fine"}\n'


def test_a_teammate_gets_everything_and_importing_twice_changes_nothing(project, tmp_path):
    result = fix(shop(project), FIXED, draft=True)
    reject(store_of(project), result.run, "Clamp it")
    command(
        project,
        "memory",
        "decide",
        "Cents\u2028only",
        "--why",
        "drift",
        "--rejected",
        "floats",
        "--file",
        "cart.py",
    )
    command(project, "memory", "export", tmp_path / "team.jsonl")
    exported, known = (tmp_path / "team.jsonl").read_text(), store_of(project).read(recall, Topic())
    assert command_json(project, "memory", "import", tmp_path / "team.jsonl")["added"] == 0

    store_of(project).file.unlink()
    assert [
        command_json(project, "memory", "import", tmp_path / "team.jsonl")["added"] for _ in range(2)
    ] == [3, 0]
    assert command(project, "memory", "export").stdout == exported
    assert store_of(project).read(recall, Topic()) == known


@pytest.mark.parametrize(
    "data",
    [
        EXPORT.encode(),
        EXPORT.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        EXPORT.encode("utf-16"),
        EXPORT.encode("cp1252"),
        EXPORT.replace("é", "e\u0301").encode(),
        (EXPORT * 2).encode(),
        json.dumps({"schema": 1, "entries": [json.loads(EXPORT)]}, indent=2).encode(),
        EXPORT.replace('"tags"', '"added_later": 1, "Tags"').encode(),
    ],
)
def test_an_export_reads_the_same_however_it_was_saved(project, data):
    command(project, "memory", "import", stdin=data)
    assert command(project, "memory", "export").stdout == EXPORT


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<<<<<<< HEAD", "not the JSON"),
        ("[" * 100_000, "not the JSON"),
        ("7", "JSON object"),
        ('{"schema": 2}', "upgrade"),
        ('{"schema": 2, "entries": []}', "upgrade"),
        ('{"kind": "wish", "text": "x"}', "`kind` must be one of"),
        ('{"kind": "note"}', "needs its `text`"),
        ('{"kind": "refusal", "text": "x"}', "needs its `fingerprint`"),
        ('{"kind": "note", "text": "x", "tags": "a"}', "list of strings"),
        ('{"kind": "note", "text": "x", "created": "soon"}', "`created`"),
        ('{"kind": "run", "text": "x", "run": "a\\nb"}', "not an id"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named_and_nothing_is_imported(project, line, message):
    with pytest.raises(BadInput, match=f"line 2: .*{message}"):
        command(project, "memory", "import", stdin=NOTE + line)
    assert command(project, "memory", "export").stdout == ""


def test_a_huge_file_is_refused():
    with pytest.raises(BadInput, match="over the limit"):
        sharing.parse(b" " * (sharing.SIZE_LIMIT + 1), "big.jsonl")
