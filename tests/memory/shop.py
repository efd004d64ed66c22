"""A small project, and real runs on it with scripted edits. Only the quick reviewers are on."""

import json
import sys
from dataclasses import dataclass, field

from click.testing import CliRunner

from fixer_bot.cli import group
from fixer_bot.commands.fix import run_fix
from fixer_bot.context import Draft
from fixer_bot.issue.reading import parse_issue
from fixer_bot.memory.store import Store
from fixer_bot.repo.repository import Location
from fixer_bot.settings.options import FixOptions

SETTINGS = 'levels = { types = "off", tests = "off", signatures = "off", scope = "off", integrity = "off" }\n'
ISSUE = "# The discount is added to the price\n\n`discounted` in cart.py should subtract it.\n"
CART = """\
def discounted(price, off):
    return price + off


def shipping(weight):
    base = 4
    extra = weight // 2
    return base + extra
"""
FIXED = CART.replace("price + off", "price - off")
OTHER_FIX = CART.replace("price + off", "max(0, price - off)")
UNDEFINED = CART.replace("price + off", "price - rebate")


def token():
    return "ghp_" + "Zk3vQ9xT7bLm2RwY8cHd" + "N5fJ1sGa6PuE4oVi"


@dataclass
class Edits:
    """Offers each edit in turn: the new text of cart.py, or a table of files."""

    edits: tuple
    kind: str = ""
    name: str = "script"
    told: list = field(default_factory=list)

    def generate(self, context):
        self.told.append(context.memory)
        edit = self.edits[len(context.attempts)]
        files = edit if isinstance(edit, dict) else {"cart.py": edit}
        as_bytes = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
        context.start_from(context.base.edited(as_bytes))
        return Draft(f"edit {len(context.attempts) + 1}", self.kind)


def shop(project, files=None):
    return project.commit({"cart.py": CART, ".fixer-bot.toml": SETTINGS} | (files or {}))


def store_of(project, warn=lambda message: None):
    return Store(Location.find(project.root), warn)


def fix(project, *edits, issue=ISSUE, generator=None, on_event=lambda event: None, reviewers=(), **options):
    generator = generator or Edits(edits)
    options = {
        "max_revisions": len(generator.edits) - 1,
        "python": sys.executable,
        "sandbox": "off",
    } | options
    return run_fix(
        parse_issue(issue),
        FixOptions(repo=project.root, **options),
        generator=generator,
        reviewers=reviewers,
        on_event=on_event,
    )


def command(project, *args, stdin=None):
    """A command in this process. Its errors are raised, where the installed one would print them."""
    words = [*map(str, args), "--repo", str(project.root)]
    return CliRunner().invoke(group, words, input=stdin, catch_exceptions=False, standalone_mode=False)


def command_json(project, *args):
    return json.loads(command(project, *args, "--format", "json").stdout)


def bytes_under(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
