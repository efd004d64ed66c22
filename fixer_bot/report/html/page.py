"""The page of one run. It has no script and loads nothing, and its policy forbids both."""

import re
from collections import defaultdict
from pathlib import Path

from fixer_bot.memory.runs import Run, StoredAttempt
from fixer_bot.memory.trace import Span, spans
from fixer_bot.report.html.diff import annotated
from fixer_bot.report.html.markup import Content, Html, prose, tag
from fixer_bot.report.shown import NO_PROOF, Shown
from fixer_bot.report.terminal import duration, price
from fixer_bot.report.timeline import deed, ending, next_step, remarks
from fixer_bot.results import Verdict

_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)
_TONES = {
    "fixed": "good",
    "approved": "good",
    "passed": "good",
    "dry_run": "wait",
    "held": "wait",
    "unfinished": "wait",
    "skipped": "idle",
}
_MARKS = {"passed": "✓", "failed": "✗", "skipped": "·", "error": "!"}


def page(run: Run) -> str:
    style = Html(Path(__file__).with_name("page.css").read_text(encoding="utf-8"))
    head = tag("head", _HEAD, tag("title", f"{run.title} · fixer-bot"), tag("style", style))
    body = tag(
        "main",
        _header(run),
        _shown(run),
        tag("div.charts", _scores(run), _time(run)),
        tag("div.attempts", [_attempt(each, run) for each in run.attempts]),
        _issue(run),
        tag("footer", [tag("p", remark) for remark in remarks(run)]),
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', body), lang='en')}\n"


def _tone(word: str) -> str:
    return _TONES.get(word, "bad")


def _badge(word: str) -> Html:
    return tag(f"span.badge.{_tone(word)}", word.replace("_", " "))


def _utc(stamp: str) -> str:
    return f"{stamp[:10]} {stamp[11:16]} UTC"


def _header(run: Run) -> Html:
    facts = {
        "Started": _utc(run.started),
        "Branch": " at ".join(filter(None, [run.branch, (run.head or "")[:7]])),
        "Generator": run.generator,
        "Time": duration(run.cost.seconds),
        "Cost": f"{run.cost.tokens:,} tokens, {price(run.cost.usd)}" if run.cost.tokens else "",
    }
    command = next_step(run)
    return tag(
        "header",
        tag("p.eyebrow", "fixer-bot run ", tag("code", run.id)),
        tag("h1", run.title),
        tag("p.ending", _badge(run.status), " ", prose(ending(run))),
        [tag("p.action", tag("time", _utc(each.at)), " ", deed(each)) for each in run.actions],
        tag("p.action", f"To {'revert' if run.writing else 'write'} it: ", tag("kbd", command))
        if command
        else None,
        tag("dl", [tag("div", tag("dt", name), tag("dd", value)) for name, value in facts.items() if value]),
    )


def _shown(run: Run) -> Content:
    if run.best is None or run.evidence == "none":
        return None
    sections = {"Proof": [NO_PROOF], **Shown.by(run.best.review).sections}
    cards = [
        tag("section.card", tag("h2", title), [tag("p", prose(entry)) for entry in entries])
        for title, entries in sections.items()
    ]
    return tag("div.shown", cards)


def _scores(run: Run) -> Content:
    if not run.attempts:
        return None
    bars = [
        tag(
            f"a.column.{_tone(each.review.judgement)}",
            tag("span.bar", tag("b", f"{each.score:.2f}"), style=f"height:{each.score:.1%}"),
            tag("span.label", str(each.number)),
            href=f"#attempt-{each.number}",
            title=f"Attempt {each.number}: {each.review.judgement}",
        )
        for each in run.attempts
    ]
    plot = tag("div.plot", tag("span.pass-line", "pass"), bars)
    return tag("section.card.scores", tag("h2", "Score by attempt"), plot)


def _time(run: Run) -> Html:
    """One row for each kind of work, across all attempts."""
    timeline = spans(run.steps)
    total = max((span.end for span in timeline), default=0) or 1
    rows: dict[str, list[Span]] = defaultdict(list)
    for span in sorted(timeline, key=lambda span: span.kind == "review"):
        rows[span.name].append(span)
    ticks = [
        tag("span", f"#{span.attempt}", style=f"left:{span.start / total:.2%}")
        for span in timeline
        if span.kind == "generate"
    ]
    lanes = [
        [
            tag("span.name", name),
            tag("div.lane", [_segment(span, total) for span in own]),
            tag("span.seconds", duration(sum(span.seconds for span in own))),
        ]
        for name, own in rows.items()
    ]
    axis = [tag("span"), tag("div.axis", ticks), tag("span")]
    return tag("section.card.time", tag("h2", "Where the time went"), tag("div.lanes", axis, lanes))


def _segment(span: Span, total: float) -> Html:
    about = [
        f"attempt {span.attempt}" if span.attempt else "",
        span.name,
        span.status,
        duration(span.seconds),
    ]
    return tag(
        f"i.{_tone(span.status) if span.kind == 'review' else span.kind}",
        style=f"left:min({span.start / total:.2%}, 100% - 3px);width:{span.seconds / total:.2%}",
        title=", ".join(filter(None, about)),
    )


def _attempt(attempt: StoredAttempt, run: Run) -> Html:
    best = attempt is run.best and len(run.attempts) > 1
    verdicts = attempt.review.verdicts
    explained = [each for each in verdicts if each.detail]
    details = tag(
        "details",
        tag("summary", "What the reviewers did"),
        [tag("p", tag("b", each.name), f" {each.status}: {each.detail}") for each in explained],
        **({"open": ""} if attempt.review.error else {}),
    )
    return tag(
        "article.card.attempt" + f".best.{_tone(attempt.review.judgement)}" * best,
        tag(
            "h3",
            f"Attempt {attempt.number} ",
            _badge(attempt.review.judgement),
            tag("small", f"{'best · ' * best}{attempt.generator} · {attempt.score:.2f}"),
        ),
        tag("p.summary", prose(attempt.summary)) if attempt.summary else None,
        tag("ul.verdicts", map(_verdict, verdicts)),
        annotated(attempt.patch, attempt.review.findings),
        details if explained else None,
        id=f"attempt-{attempt.number}",
    )


def _verdict(verdict: Verdict) -> Html:
    return tag(
        f"li.{_tone(verdict.status)}", f"{_MARKS[verdict.status]} {verdict.name}", title=verdict.status
    )


def _issue(run: Run) -> Html:
    words = "\n\n".join(filter(None, [run.request["body"], run.request["hint"]]))
    parts = re.split(r"(?m)^```[\w+-]*[ \t]*(?:\n|\Z)", words or run.title)
    source = run.request["url"] or Path(run.request["source"]).name
    return tag(
        "section.card.issue",
        tag("h2", "The issue ", tag("small", source if source != "-" else "")),
        tag(
            "div.words",
            [tag("pre", part) if at % 2 else tag("p", prose(part.strip())) for at, part in enumerate(parts)],
            tabindex="0",
        ),
    )
