import json

import pytest

from fixer_bot.commands import batch
from fixer_bot.commands.approve import undo
from fixer_bot.errors import BadInput
from fixer_bot.events import ignore
from fixer_bot.issue.model import Issue
from fixer_bot.memory import runs
from fixer_bot.report.table import print_table
from fixer_bot.reviewers import panel
from fixer_bot.settings.options import FixOptions
from tests.memory.shop import store_of

SETTINGS = 'levels = {types = "off", scope = "off", signatures = "off", tests = "off", integrity = "off"}\n'
CODE = "import os\n\n\n\n\n\n\n\ndef name():\n    return 'nt'\n"


@pytest.fixture
def fix_many(project, tmp_path):
    """Each source is its own agent's command."""
    project.commit({".fixer-bot.toml": SETTINGS, "app.py": CODE})

    def run(agents, **options):
        def load(source):
            if agents[source] is None:
                raise BadInput(f"no such file: {source}")
            return Issue(source, ""), FixOptions(project.root, agent=agents[source], **options)

        return dict(batch.fix_many(list(agents), load, 2, ignore, tmp_path / "out"))

    return run


def test_a_patch_that_passed_alone_is_reviewed_again_after_the_one_before(
    fix_many, project, tmp_path, capsys
):
    ends = fix_many(
        {
            "a/drop.md": "sed -i 1d app.py",
            "missing.md": None,
            "b/drop.md": "sed -i \"s/'nt'/os.name/\" app.py",
            "last.md": "echo 'x = 1' > new.py",
        }
    )
    assert [end.exit_code for end in ends.values()] == [0, 2, 1, 0]
    assert [finding.rule for finding in ends["b/drop.md"].best.review.blocking] == ["lint/F821"]
    assert (project.read("app.py"), project.read("new.py")) == (CODE.removeprefix("import os\n"), "x = 1\n")

    out = tmp_path / "out"
    assert sorted(file.parent.name for file in out.glob("*/report.json")) == [
        "drop",
        "drop-2",
        "last",
        "missing",
    ]
    assert sorted(file.parent.name for file in out.glob("*/patch.diff")) == ["drop", "last"]
    assert not json.loads((out / "last/report.json").read_text())["uncommitted"]

    print_table(list(ends.items()))
    _, _, *rows, _, total = capsys.readouterr().out.splitlines()
    assert [row.split()[:2] for row in rows] == [
        ["a/drop.md", "fixed"],
        ["missing.md", "error"],
        ["b/drop.md", "rejected"],
        ["last.md", "fixed"],
    ]
    assert "lint/F821" in rows[2] and total == "4 issues: 2 passed, 2 written."


def test_fixes_close_together_are_merged_and_one_on_the_same_line_is_not(fix_many, project):
    project.commit({"app.py": "a = 0\n\nb = 0\n"})
    ends = fix_many(
        {
            name: f"sed -i '{edit}' app.py"
            for name, edit in (("a", "1s/0/1/"), ("b", "3s/0/2/"), ("c", "1s/0/3/"))
        }
    )
    assert [end.outcome for end in ends.values()] == ["fixed", "fixed", "no_fix"]
    assert project.read("app.py") == "a = 1\n\nb = 2\n"

    stored = {run.id: (run.status, bool(run.writing)) for run in store_of(project).read(runs.recent)}
    assert stored == {end.run: (end.outcome, end.written) for end in ends.values()}
    undo(store_of(project), ends["b"].run)
    assert project.read("app.py") == "a = 1\n\nb = 0\n"


def test_a_patch_is_reviewed_again_only_on_files_that_have_changed(fix_many, monkeypatch):
    reviewed, review_change = [], panel.review_change

    def counted(change, *rest):
        reviewed.extend(change.paths)
        return review_change(change, *rest)

    monkeypatch.setattr(panel, "review_change", counted)
    ends = fix_many({name: f"echo 'x = 1' > {name}.py" for name in "ab"})
    assert [end.written for end in ends.values()] == [True, True]
    assert sorted(reviewed) == ["a.py", "b.py", "b.py"]


def test_issues_are_worked_on_at_the_same_time_and_a_dry_run_writes_none(fix_many, project, tmp_path):
    def meeting(own, other):
        wait = f"until test -e {tmp_path / other}; do sleep 0.05; done"
        return f"touch {tmp_path / own}; {wait}; echo 'x = 1' > {own}.py"

    before = project.state()
    ends = fix_many({"a": meeting("a", "b"), "b": meeting("b", "a")}, dry_run=True, time_limit=120)
    assert [(end.outcome, end.written) for end in ends.values()] == [("fixed", False)] * 2
    assert project.state() == before
