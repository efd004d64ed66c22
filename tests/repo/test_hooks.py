import subprocess

import pytest

from fixer_bot.repo import hooks
from fixer_bot.repo.repository import Location

# It goes by its name, by a neighbour, and by its depth in the repository.
DISPATCHER = '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\necho "$WORD ${0##*/}" >> "$(dirname "$0")/../../ran"\n'


@pytest.mark.parametrize("kind", ["link", "linked to"])
def test_a_hook_that_dispatches_on_its_name_works_as_before(project, monkeypatch, kind):
    monkeypatch.setattr(hooks, "_line", lambda is_shared: "echo review >> ran  # fixer-bot\n")
    folder = project.root / ".git/hooks"
    script = "tools/hooks.sh" if kind == "link" else ".git/hooks/pre-commit"
    project.write({script: DISPATCHER}).root.joinpath(script).chmod(0o755)
    if kind == "link":
        (folder / "pre-commit").symlink_to("../../tools/hooks.sh")
    (folder / "commit-msg").symlink_to(folder / "pre-commit")

    for _ in range(2):
        hooks.install_hook(Location.find(project.root))
    project.write({".git/hooks/lib.sh": "WORD=as\n"}).commit({})
    assert project.read("ran") == "review\nas pre-commit\nas commit-msg\n"

    project.write({".git/hooks/lib.sh": "exit 1\n"})
    with pytest.raises(subprocess.CalledProcessError):
        project.commit({})
