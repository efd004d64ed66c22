"""Workers that last for a whole table of cases, so that each case costs only a fork."""

from contextlib import ExitStack, contextmanager

import pytest

from fixer_bot.reproduction.evaluating import open_evaluator
from tests.conftest import Project, as_bytes


@contextmanager
def evaluators_of(tmp_path_factory, base, *edits):
    """One for a project with the files `base`, and one for each edit of it."""
    folder = tmp_path_factory.mktemp("examples")
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        context = Project(folder / "project", stack).write(base).context(run=True)
        edited = [{path: as_bytes(content) for path, content in files.items()} for files in edits]
        trees = [context.base, *map(context.base.edited, edited)]
        yield [stack.enter_context(open_evaluator(context.runner, tree)) for tree in trees]
