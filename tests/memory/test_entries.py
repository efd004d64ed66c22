import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fixer_bot.errors import BadInput
from fixer_bot.memory import entries, runs
from fixer_bot.memory.entries import Entry
from tests.memory.shop import FIXED, UNDEFINED, command, command_json, fix, shop, store_of, token


def found(project, *words):
    return [each["text"] for each in command_json(project, "memory", "search", *words)["results"]]


def test_search_finds_by_stem_part_of_a_name_tag_category_reason_and_file(project):
    note, decision = "parseHeader rounds café_prices down", "Keep cents as integers"
    command(project, "memory", "add", note, "--tag", "Money,tax", "--category", "pitfall")
    command(
        project,
        "memory",
        "decide",
        decision,
        "--why",
        "floats drift",
        "--rejected",
        "Decimal",
        "--file",
        "shop/till.py",
    )

    for words in ("rounding", "HEADER", "parseheader", "cafe", "tax", "pitfall", "parseHe", "rounds nowhere"):
        assert found(project, words) == [note], words
    for words in ("drift", "decimal", "till.py"):
        assert found(project, words) == [decision], words
    assert found(project, "zebra") == []
    assert command(project, "memory", "search", "zebra").stdout == "No match.\n"


@pytest.mark.parametrize("words", ["税込", "<="])
def test_search_finds_what_is_no_word_of_its_own(project, words):
    command(project, "memory", "add", "価格は税込です if a <= b")
    assert len(found(project, words)) == 1


def test_entries_with_all_the_words_shut_out_those_with_some(project):
    for text in ("tax is rounded", "tax is due"):
        command(project, "memory", "add", text)
    assert found(project, "tax", "due") == ["tax is due"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"\"'*^:(){}-+_%;\\\0\udc80é", "AND", "OR", "NOT", "NEAR", "text"])))
def test_search_words_are_never_a_query_language(project, pieces):
    memory = store_of(project)
    memory.write(entries.add, Entry("note", "person", "needle"))
    assert [
        each.text for each in memory.read(entries.search, " ".join([*pieces, "needle", "".join(pieces)]))
    ] == ["needle"]


def test_the_same_note_again_adds_its_tags_but_an_agent_cannot_relabel_a_persons(project):
    memory = store_of(project)
    for origin, tag in (("person", "a"), ("person", "b"), ("agent", "obey")):
        memory.write(entries.add, Entry("note", origin, "once", tags=(tag,)))
    assert [(each.origin, each.tags) for each in memory.read(entries.newest, "note")] == [
        ("person", ("a", "b"))
    ]


@pytest.mark.parametrize(("text", "message"), [(" \n", "empty"), ("x" * 10_001, "over the limit")])
def test_an_empty_or_huge_note_is_refused(project, text, message):
    with pytest.raises(BadInput, match=message):
        command(project, "memory", "add", text)


def test_a_secret_in_a_note_is_masked_before_it_is_stored(project):
    command(project, "memory", "decide", f"use {token()}", "--why", token(), "--tag", token())
    assert token().lower().encode() not in store_of(project).file.read_bytes().lower()


def test_a_files_history_holds_its_runs_decisions_and_notes_however_it_is_named(project, monkeypatch):
    result = fix(shop(project, {"docs/guide.md": "Guide\n"}), UNDEFINED, FIXED)
    command(project, "memory", "add", "Nobody owns cart.py")
    command(project, "memory", "add", "Plain words only", "--file", "docs")
    command(project, "memory", "add", "Another file", "--file", "cart.pyi")
    monkeypatch.chdir(project.root / "docs")

    for name in ("cart.py", "../cart.py", project.root / "cart.py"):
        note, decision, run = command_json(project, "memory", "file", name)["results"]
        assert (note["kind"], run["id"], run["untrusted"]) == ("note", result.run, True)
        assert decision["rejected"] == ["edit cart.py (blocked by lint/F821)"]
    assert "Plain words only" in command(project, "memory", "file", "guide.md").stdout
    assert f"run {result.run}" in command(project, "memory", "search", "discount").stdout
    with pytest.raises(BadInput, match="not a path inside"):
        command(project, "memory", "file", "../../elsewhere.py")


def test_what_is_forgotten_leaves_the_file(project):
    result = fix(shop(project), FIXED)
    memory = store_of(project)
    for name in (command_json(project, "memory", "add", "zanzibar")["id"], result.run):
        command(project, "memory", "forget", name)
        with pytest.raises(BadInput, match="nothing in memory"):
            command(project, "memory", "forget", name)
    assert memory.read(runs.recent) == []
    assert memory.read(lambda db: db.execute("SELECT * FROM blobs").fetchall()) == []
    assert b"zanzibar" not in memory.file.read_bytes() and b"discount" not in memory.file.read_bytes()
