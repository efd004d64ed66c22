import threading
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from fixer_bot import Finding, Verdict
from fixer_bot.budget import Budget
from fixer_bot.repo.change import Change
from fixer_bot.reviewers.panel import review_change


@dataclass
class Faulting:
    """Finds fault with every file that it is shown."""

    name: str

    def review(self, change, context):
        return Verdict(
            tuple(Finding(f"{self.name}/fault", "error", file.path, 1, "No.") for file in change.files)
        )


class Crashing:
    name = "types"

    def review(self, change, context):
        raise RuntimeError("out of cheese")


def reviewed(project, reviewers, files, allow=(), **fields):
    context = project.context(**fields)
    change = Change.between(
        context.base, context.base.edited({path: data.encode() for path, data in files.items()})
    )
    return review_change(change, context, reviewers, allow)


def test_a_reviewer_that_hangs_is_left_behind_at_the_time_limit(project, monkeypatch):
    release = threading.Event()
    hanging = SimpleNamespace(name="own", review=lambda change, context: release.wait())
    monkeypatch.setattr("fixer_bot.reviewers.panel._GRACE", 0)
    review = reviewed(project, [hanging], {"a.py": ""}, budget=Budget(time_limit=0))
    release.set()
    assert (review.exit_code, review.verdicts[0].over_budget) == (3, True)


def test_a_crash_is_no_pass_but_a_blocking_finding_outranks_it(project):
    alone = reviewed(project, [Crashing()], {"a.py": ""})
    assert (alone.passed, alone.exit_code) == (False, 3)
    assert "out of cheese" in alone.error
    assert reviewed(project, [Crashing(), Faulting("lint")], {"a.py": ""}).exit_code == 1


def test_levels_apply_by_path_and_come_from_the_base(project):
    overrides = (
        '{ paths = "old/", levels = { lint = "warn" } }, { paths = "x.py", levels = { lint = "off" } }'
    )
    project.write({".fixer-bot.toml": f"overrides = [{overrides}]"})
    files = {".fixer-bot.toml": 'levels = { lint = "off" }', "old/a.py": "", "x.py": ""}
    found = {each.path: each.severity for each in reviewed(project, [Faulting("lint")], files).findings}
    assert found == {".fixer-bot.toml": "error", "old/a.py": "warning"}


@pytest.mark.parametrize(("allow", "passed"), [("lint/fault", True), ("LINT", True), ("lint/other", False)])
def test_a_waived_finding_still_shows(project, allow, passed):
    review = reviewed(project, [Faulting("lint")], {"a.py": ""}, [allow])
    assert (review.passed, len(review.findings)) == (passed, 1)


def test_generated_and_vendored_files_are_checked_for_secrets_and_not_linted(project):
    project.write(
        {".gitattributes": "api/* linguist-generated\n", "made.py": "# DO NOT EDIT\n", "own.py": ""}
    )
    files = dict.fromkeys(
        ["vendor/a.py", "x_pb2.py", "api/b.py", "made.py", "own.py"], "# @generated\nx = 1\n"
    )
    secrets, lint = reviewed(
        project, [Faulting("secrets"), Faulting("lint")], files, author="person"
    ).verdicts
    assert (len(secrets.findings), [each.path for each in lint.findings]) == (5, ["own.py"])


def test_a_generator_cannot_hide_an_edit_in_an_excluded_or_vendored_folder(project):
    project.write({".fixer-bot.toml": 'exclude = ["legacy/"]'})
    review = reviewed(
        project, [Faulting("scope"), Faulting("lint")], {"legacy/a.py": "1", "vendor/b.py": "2"}
    )
    assert [(each.reviewer, each.path) for each in review.findings] == [
        ("scope", "legacy/a.py"),
        ("scope", "vendor/b.py"),
        ("lint", "vendor/b.py"),
    ]


def test_the_critic_is_asked_only_about_what_the_rules_pass(project):
    review = reviewed(project, [Faulting("lint"), Faulting("critic")], {"a.py": ""})
    assert [verdict.status for verdict in review.verdicts] == ["failed", "skipped"]


@pytest.mark.parametrize(
    ("allow", "settings", "status"),
    [
        ("types/cannot-run", "", "skipped"),
        ("types", "", "skipped"),
        ("lint", 'levels = { "types/cannot-run" = "off" }', "skipped"),
        ("lint", 'levels = { types = "warn" }', "skipped"),
        ("types/other", 'levels = { "types/other" = "off" }', "error"),
    ],
)
def test_a_check_that_could_not_run_is_skipped_once_its_hold_is_waived(project, allow, settings, status):
    hold = Finding("types/cannot-run", "warning", None, None, "No.", needs_approval=True)
    stuck = SimpleNamespace(name="types", review=lambda *_: Verdict((hold,), "no plug-in", ran="error"))
    project.write({".fixer-bot.toml": settings})
    review = reviewed(project, [stuck], {"a.py": ""}, [allow])
    (verdict,) = review.verdicts
    waived = status == "skipped"
    assert (verdict.status, review.passed, bool(review.holds)) == (status, waived, not waived)
    assert verdict.detail == ("waived: no plug-in" if waived else "no plug-in")


def test_types_is_given_a_generated_file_but_only_its_callers_are_blamed(project):
    seen = []

    def review(change, context):
        seen.extend(change.paths)
        return Verdict(tuple(Finding("types/x", "error", path, 1, "No.") for path in ("a_pb2.py", "use.py")))

    types = SimpleNamespace(name="types", review=review)
    found = reviewed(project, [types], {"a_pb2.py": "x = 1"}, author="person").findings
    assert (seen, [finding.path for finding in found]) == (["a_pb2.py"], ["use.py"])
