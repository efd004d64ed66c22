"""The CI files that `init --ci` writes, put together from `templates/`.

A line `%name%` stands for the template of that name, and `%name if CONDITION%` for its steps, each under
that condition. `%NAME%` is a value.
"""

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from fixer_bot import events, text
from fixer_bot.errors import BadInput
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
        "UPLOAD": "actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1",
    },
    "gitea": {
        "TOKEN": "GITEA_TOKEN",
        "SWEEP": "5",
        "FINDINGS": "text",
        # Later versions refuse to upload to any server but GitHub's.
        "UPLOAD": "actions/upload-artifact@a8a3f3ad30e3422c9c7b888a15615d19a852ae32 # v3.1.3",
    },
    "gitlab": {"SWEEP": "20"},
}
_LEFT_TO_DO = {
    "github": 'In the Actions settings, turn on "Allow GitHub Actions to create and approve pull requests".',
    "gitea": "Store a token that can write to the repository and its issues as the secret FIXER_BOT_TOKEN.",
    "gitlab": "Add the two tokens and the schedule that the top of .gitlab/fixer-bot.yml describes.",
}


def write_workflows(
    root: Path, forge: str, source: str | None = None, on_event: events.Observer = events.ignore
) -> list[Path]:
    """Write all of a forge's files, or none if one is there already with other contents."""
    if forge not in FORGES:
        raise BadInput(f"there is no forge {forge!r}{suggestion(forge, FORGES)}")
    source = checked(own_source() if source is None else source)
    values = _VALUES[forge] | {"SOURCE": json.dumps(source)}
    files = {root / path: _filled(name, values) for path, name in _FILES[forge].items()}
    notices = [_LEFT_TO_DO[forge], "Edit the step that installs the project's dependencies."]
    if "file://" in source:
        notices.append(
            f"CI will install {source}, which is on this machine; pass --source if it runs elsewhere."
        )
    if forge == "gitlab":
        main = root / ".gitlab-ci.yml"
        if not main.exists():
            files[main] = _filled("gitlab-ci", values)
        else:
            notices += _gitlab_notices(text.decode_document(main.read_bytes()))
    for file, content in files.items():
        if file.is_symlink() or (file.exists() and text.decode_document(file.read_bytes()) != content):
            raise BadInput(f"{file} exists and differs, so nothing was written; delete it to start afresh")
    for file, content in files.items():
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content, encoding="utf-8")
    for notice in notices:
        on_event(events.Notice(notice))
    return list(files)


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
    return re.sub(r"%([A-Z]+)%", lambda found: values[found[1]], _assembled(name))


def _assembled(name: str) -> str:
    def part(found: re.Match[str]) -> str:
        indent, included, condition = found.groups()
        lines = _assembled(included)
        if condition:
            lines = re.sub(r"(?m)^- .*\n", lambda step: f"{step[0]}  if: {condition}\n", lines)
        return textwrap.indent(lines, indent)

    template = (_TEMPLATES / f"{name}.yml").read_text(encoding="utf-8")
    return re.sub(r"(?m)^( *)%([a-z-]+)(?: if (.+))?%\n", part, template)
