"""Our commits: their title, author and sign-off, and knowing one again that nobody has touched."""

from __future__ import annotations

import hashlib
import re

from fixer_bot.errors import BadInput
from fixer_bot.repo.git import to_bytes
from fixer_bot.repo.repository import Repository
from fixer_bot.repo.tree import Tree
from fixer_bot.report import quoting
from fixer_bot.settings.project import Settings

_AUTHOR = "fixer-bot <fixer-bot@users.noreply.invalid>"
_TITLE = "Fix: {title}"
_SEAL = "Fixer-Bot-Seal"


def title_of(settings: Settings, title: str, number: int | None) -> str:
    known = {"title": quoting.line(title, 150), "number": str(number or "")}

    def filled(field: re.Match[str]) -> str:
        if field[1] not in known:
            raise BadInput(f"commit-title can hold {{title}} and {{number}}, but not {field[0]}")
        return known[field[1]]

    template = settings.commit_title.strip() or _TITLE
    if number is None:
        template = re.sub(r"\(#?\{number\}\)|#?\{number\}", "", template)
    return " ".join(re.sub(r"\{(\w*)\}", filled, template).split())


def make(
    repo: Repository, settings: Settings, tree: Tree, parent: str, text: str, *, replaceable: bool
) -> str:
    """A commit among the run's own objects. A replaceable one is sealed."""
    author = re.fullmatch(r"([^<>\n]+?) *<([^<>\s]+)>", settings.commit_author.strip() or _AUTHOR)
    if author is None:
        raise BadInput(
            f"commit-author must be like `Name <mail@example.com>`, not {settings.commit_author!r}"
        )
    name, mail = author.groups()
    trailers = [f"Signed-off-by: {name} <{mail}>\n"] if settings.sign_off else []
    message = "".join([f"{text}\n\n", *trailers])
    if replaceable:
        message += f"{_SEAL}: {_seal(tree.id, parent, message)}\n"
    git = repo.git.using(
        GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=mail, GIT_COMMITTER_NAME=name, GIT_COMMITTER_EMAIL=mail
    )
    return git.text("commit-tree", "-p", parent, tree.id, stdin=to_bytes(message.rstrip() + "\n"))


def is_replaceable(repo: Repository, commit: str) -> bool:
    """Whether we made this commit as a branch's only one.

    The author's name can't tell: it is a setting, and survives an amend or a rebase. The seal does not.
    """
    header, _, message = repo.git.text("cat-file", "commit", commit).partition("\n\n")
    ids = re.findall(r"(?m)^(?:tree|parent) (\w+)$", header)
    sealed, _, seal = message.rpartition(f"{_SEAL}: ")
    return len(ids) == 2 and seal == _seal(ids[0], ids[1], sealed)


def _seal(tree: str, parent: str, message: str) -> str:
    return hashlib.sha256(to_bytes(f"{tree} {parent} {message}")).hexdigest()[:16]
