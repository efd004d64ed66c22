"""The CI files that `init --ci` writes, put together from `templates/`.

A line `%name%` stands for the template of that name, and `%name if CONDITION%` for its steps, each under
that condition. `%NAME%` is a value.

Each file's first line holds a digest of the rest. It tells a file that is still as `init` wrote it, and may
be written again, from one that a person has edited.
"""

import hashlib
import json
import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fixer_bot import events, text
from fixer_bot.errors import BadInput
from fixer_bot.forge import marks
from fixer_bot.forge.installing.project import Project, find_projects
from fixer_bot.forge.installing.script import LOCKS, install_script, steps_for
from fixer_bot.forge.installing.version import PREFERRED_MINOR, python_version
from fixer_bot.forge.site import FORGES
from fixer_bot.forge.source import checked, own_source
from fixer_bot.text import suggestion

_TEMPLATES = Path(__file__).with_name("templates")
_FILES = {
    "github": {
        ".github/workflows/fixer-bot.yml": "github-fix",
        ".github/workflows/fixer-bot-review.yml": "github-review",
    },
    "gitea": {
        ".gitea/workflows/fixer-bot.yml": "gitea-fix",
        ".gitea/workflows/fixer-bot-review.yml": "review",
    },
    "gitlab": {".gitlab/fixer-bot.yml": "gitlab"},
}
_VALUES = {
    "github": {
        "TOKEN": "GITHUB_TOKEN",
        "SWEEP": "20",
        "FINDINGS": "github",
        "WRITER": "${{ secrets.FIXER_BOT_TOKEN || github.token }}",
        "RUN": "$GITHUB_RUN_ID",
        "CACHE": "actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5",
        "UPLOAD": "actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1",
    },
    "gitea": {
        "TOKEN": "GITEA_TOKEN",
        "SWEEP": "5",
        "FINDINGS": "text",
        "WRITER": "${{ secrets.FIXER_BOT_TOKEN }}",
        "RUN": "$GITHUB_RUN_NUMBER",
        "CACHE": "actions/cache@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0",
        # Later versions refuse to upload to any server but GitHub's.
        "UPLOAD": "actions/upload-artifact@a8a3f3ad30e3422c9c7b888a15615d19a852ae32 # v3.1.3",
    },
    "gitlab": {"SWEEP": "20"},
}
_LEFT_TO_DO = {
    "github": 'In the Actions settings, turn on "Allow GitHub Actions to create and approve pull requests".',
    "gitea": "Store a token that can write to the repository and its issues as the secret FIXER_BOT_TOKEN.",
    "gitlab": "Add a schedule, and the two tokens that the top of .gitlab/fixer-bot.yml describes.",
}
_NOT_STARTED = "**The job could not start fixer-bot**, so nothing was pushed. The log says why: $log"
_OLDEST_OWN_MINOR = 11  # of the Python that fixer-bot itself runs on
_HEADER = "# Written by `fixer-bot init --ci`, which updates it until you edit it. Digest: "
_SOURCE_LINE = re.compile(r'(?m)^ *FIXER_BOT_SOURCE: (".*")\n')
# Version 0.1.0 wrote no header. These are its five files, each without the line that names the source.
_FIRST_DIGESTS = ("5625d33400eb", "bd7ade794d42", "af4293c1c32f", "ad12642b5b84", "4445bde720a4")


def write_workflows(
    root: Path, forge: str, source: str | None = None, on_event: events.Observer = events.ignore
) -> list[Path]:
    """Write or update all of a forge's files, or none if a person has edited one."""
    if forge not in FORGES:
        raise BadInput(f"there is no forge {forge!r}{suggestion(forge, FORGES)}")
    earlier = {root / path: _read_unedited(root / path) for path in _FILES[forge]}
    source = checked(_default_source("".join(earlier.values())) if source is None else source)
    projects = find_projects(root)
    values = _VALUES[forge] | _project_values(root, projects, forge) | {"SOURCE": json.dumps(source)}
    files = {root / path: _with_header(_filled(name, values)) for path, name in _FILES[forge].items()}
    installers = " and ".join(dict.fromkeys(steps_for(project).name for project in projects))
    notices = [f"The jobs use Python {values['PYTHON']}, and install with {installers}.", _LEFT_TO_DO[forge]]
    if "file://" in source:
        notices.append(
            f"CI will install {source}, which is on this machine; pass --source if it runs elsewhere."
        )
    if forge == "gitlab":
        main = root / ".gitlab-ci.yml"
        if not os.path.lexists(main):
            files[main] = _filled("gitlab-ci", values)
        else:
            notices += _gitlab_notices(text.decode_document(main.read_bytes()))
    for file, content in files.items():
        if content != earlier.get(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content, encoding="utf-8")
    for notice in notices:
        on_event(events.Notice(notice))
    return list(files)


def _digest(workflow: str) -> str:
    """The source is left out, so that moving its pin by hand doesn't count as an edit."""
    return hashlib.sha256(_SOURCE_LINE.sub("", workflow).encode()).hexdigest()[:12]


def _with_header(workflow: str) -> str:
    return f"{_HEADER}{_digest(workflow)}\n{workflow}"


def _read_unedited(file: Path) -> str:
    """What an earlier `init` wrote there, if anything."""
    if not os.path.lexists(file):
        return ""
    content = "" if file.is_symlink() else text.decode_document(file.read_bytes())
    _, _, below_header = content.partition("\n")
    if content == _with_header(below_header) or _digest(content) in _FIRST_DIGESTS:
        return content
    raise BadInput(f"{file} has edits of your own, so nothing was written; delete it to start afresh")


def _default_source(earlier_files: str) -> str:
    """This install's origin. Where CI couldn't reach that, the source that was named the last time."""
    named = _SOURCE_LINE.search(earlier_files)
    if named is None:
        return own_source()
    with suppress(BadInput):
        if "file://" not in (own := own_source()):
            return own
    return named[1].strip('"')


def _project_values(root: Path, projects: list[Project], forge: str) -> dict[str, str]:
    python = python_version(projects[0])
    # Where it can, fixer-bot runs on the project's version, whose syntax it must read.
    runs_fixer_bot = int(python.split(".")[1]) >= _OLDEST_OWN_MINOR
    own_python = "python"
    if not runs_fixer_bot:  # GitLab's image is Debian, which has a later one
        own_python = "apt-get update -qq && apt-get install -qq python3-venv && /usr/bin/python3"
    hashed = (*LOCKS, "pyproject.toml", "*requirements*.txt")
    return {
        "PYTHON": python,
        "OWN_PYTHON": python if runs_fixer_bot else f"3.{PREFERRED_MINOR}",
        "OWN_PYTHON_COMMAND": own_python,
        "INSTALL": install_script(root, projects, "/tmp" if forge == "gitlab" else "$RUNNER_TEMP"),
        "HASHED": ", ".join(f"'**/{name}'" for name in hashed),
        "NOT_STARTED": json.dumps(marks.marked(_NOT_STARTED, "status", [marks.FAILED])).strip('"'),
    }


def _gitlab_notices(pipeline: str) -> Iterator[str]:
    """What a project's own pipeline needs before our jobs can join it."""
    stages = re.search(r"(?m)^stages:.*(\n[ \t#-].*|\n$)*", pipeline)
    if stages and not re.search(r"""[\s\[,'"]test(?![\w-])""", re.sub(r"#.*", "", stages[0])):
        yield "Add `test` to `stages:` in .gitlab-ci.yml, or GitLab refuses the whole pipeline."
    if not re.search(r"(?i)merge_?request|fixer-bot\.yml", pipeline):
        yield (
            "Make your other jobs run in merge request pipelines too, with `workflow: rules`. Otherwise the "
            "review gets a pipeline of its own, and GitLab lets that one alone decide a merge."
        )
    if ".gitlab/fixer-bot.yml" not in pipeline:
        yield "Add `- local: .gitlab/fixer-bot.yml` under `include:` in .gitlab-ci.yml."


def _filled(name: str, values: dict[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        indent, key = found.groups("")
        return textwrap.indent(values[key], indent)

    return re.sub(r"(?m)(^ +)?%([A-Z_]+)%", value, _assembled(name))


def _assembled(name: str) -> str:
    def part(found: re.Match[str]) -> str:
        indent, included, condition = found.groups()
        lines = _assembled(included)
        if condition:
            lines = re.sub(r"(?m)^- .*\n", lambda step: f"{step[0]}  if: {condition}\n", lines)
        return textwrap.indent(lines, indent)

    template = (_TEMPLATES / f"{name}.yml").read_text(encoding="utf-8")
    return re.sub(r"(?m)^( *)%([a-z-]+)(?: if (.+))?%\n", part, template)
