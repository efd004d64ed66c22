"""Putting a generator's question to the person at the terminal."""

import os
import sys
from string import ascii_lowercase

import click

from fixer_bot.report.terminal import paint, show
from fixer_bot.results import Question


def is_anyone_there() -> bool:
    """Some CI services give a job a terminal, with nobody at it."""
    return sys.stdin.isatty() and sys.stderr.isatty() and not os.environ.get("CI")


def ask(question: Question) -> str:
    """The result as a prompt would show it; nothing if the person can't say."""
    choices = dict(zip(ascii_lowercase, dict.fromkeys(question.choices), strict=False))
    if question.code:
        show(paint("\nMore than one result would fit the issue. What should this give?", bold=True), err=True)
    else:
        show(paint("\nWhat should the example give instead?", bold=True), err=True)
    for statement in question.code:
        show(paint(f"  >>> {statement}"), err=True)
    for letter, choice in choices.items():
        show(paint(f"  {letter}) {choice}"), err=True)
    offer = "A letter or a value" if choices else "A value"
    click.echo(f"{offer}, or Enter to skip: ", nl=False, err=True)
    answer = sys.stdin.readline().strip()
    return choices.get(answer.lower(), answer)


def as_hint(answer: str) -> str:
    """What the issue should have said."""
    if answer.isidentifier() and answer.endswith(("Error", "Exception")):
        return f"It should raise `{answer}`."
    return f"It should return `{answer.strip('`')}`."
