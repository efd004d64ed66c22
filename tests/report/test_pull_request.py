import re

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fixer_bot.budget import Cost
from fixer_bot.report.pull_request import describe_failure, describe_fix
from fixer_bot.report.quoting import block
from fixer_bot.report.saved import Report, SavedAttempt, SavedIssue, SavedVerdict
from fixer_bot.results import Finding

PIECES = [
    "@all",
    "@",
    "closes #1",
    "#",
    "1",
    "o/n#1",
    "GH-1",
    "ABC-1",
    "!1",
    "https://x.example/o/n/issues/1",
]
PIECES += ["/close", " /merge", "```", "`", "~~~", ">>>", "</details>", "<!--", "<img src=x>", "![a](b)"]
PIECES += ["&#64;all", "|", "\\", "# title", "**", "\n", "\r", "\u2028", "\t", " ", "\udc80", "[skip ci]"]
ACTIVE = r"@\w|[#!]\d|[A-Z]-\d|issues/\d|^\s*/\w|^>>>+\s*$|<!--|&#|\[skip"


def report_of(text, repeats=1):
    findings = (Finding(text, "error", text, 1, text, text),) * repeats
    attempt = SavedAttempt(text, text, text, 0.2, findings, (SavedVerdict(text, "failed", text),) * repeats)
    fields = {"reason": text, "run": text, "alternatives": (text,) * repeats, "cost": Cost(None, 1200, 3.0)}
    return Report(
        SavedIssue(text, text), "rejected", "revisions_spent", attempts=(attempt,) * repeats, **fields
    )


def pages(text, repeats=1):
    report = report_of(text, repeats)
    return describe_fix(report, [text] * repeats), describe_failure(report)


def markup(page):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(page)
    inner = (each for token in tokens for each in (token, *(token.children or ())))
    return [each.type for each in inner if each.type not in ("text", "text_special")]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@example("\n".join(PIECES))
def test_quoted_text_does_nothing_and_stays_in_its_place(text):
    for page, plain in zip(pages(f"{text}x"), pages("x"), strict=True):
        assert not re.search(ACTIVE, page, re.MULTILINE)
        assert markup(page) == markup(plain)
        assert page.encode().count(b"</details>") == plain.count("</details>")


def test_a_doctest_and_a_standards_name_can_be_copied_as_they_were():
    text = '>>> decode(b"a", "UTF-8")\nSee ISO-8601'
    assert text in block(text)


def test_it_fits_in_a_comment_however_much_there_is_to_say():
    assert max(map(len, pages("`" * 7000, 21))) < 65536


def test_it_says_what_was_wrong_what_changed_and_what_it_cost():
    finding = Finding("types/arg-type", "error", "calc.py", 2, "Wrong type")
    first = SavedAttempt("builtin", "", "", 0.2, (finding,), ())
    verdicts = (SavedVerdict("lint", "passed", ""), SavedVerdict("tests", "skipped", "no example"))
    second = SavedAttempt("agent", "Adds instead.", "", 1.0, (), verdicts)
    issue, cost = SavedIssue("add subtracts"), Cost(0.25, 1200, 3.2)
    report = Report(issue, "fixed", "passed", evidence="reviewed", attempts=(first, second), cost=cost)
    page = describe_fix(report, ["pkg/my_calc.py"])
    for part in (
        "add subtracts",
        "Adds instead.",
        "- `pkg/my_calc.py`",
        "not shown to fix the issue",
        "| `tests` | skipped | no example |",
        "| 1 | `builtin` | 0.20 | `types/arg-type` |",
        "2 attempts, 3 s, 1,200 tokens, 0.2500 USD",
    ):
        assert part in page


def test_a_secret_in_a_report_is_masked():
    secret = "ghp" + "_" + "Hs7cV2nB9qLw4XzK1mRt6YdJ3fPg8AeU5iOo"
    assert not any(secret[4:14] in page for page in pages("x" * 280 + f" {secret}"))
