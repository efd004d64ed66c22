"""Whether what a run wrote is still in the files: a person may have reverted it with git."""

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from fixer_bot import text
from fixer_bot.memory.runs import Run
from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree
from fixer_bot.secrets.masking import MASK


def is_in_the_files(run: Run, files: Tree) -> bool:
    """Each hunk's new lines are there, wherever they have moved to, or its old ones are gone."""
    if not (run.best and run.writing):
        return False
    try:
        patched = PatchSet(text.lines(run.best.patch))
    except UnidiffParseError:
        return False
    for file in patched:
        path = paths.in_diff_header(file.target_file).removeprefix("b/")
        if file.is_removed_file:
            path = paths.in_diff_header(file.source_file).removeprefix("a/")
        if (path in files) == file.is_removed_file:
            return False
        content = _squeezed(files.text(path)) if path in files and files[path].is_file else ""
        for hunk in file:
            before = _squeezed("".join(line.value for line in hunk.source_lines()))
            after = _squeezed("".join(line.value for line in hunk.target_lines()))
            added = [_squeezed(line.value) for line in hunk if line.is_added and MASK not in line.value]
            is_reverted = before in content and after not in content
            if is_reverted or not all(line in content for line in added):
                return False
    return True


def _squeezed(code: str) -> str:
    """So that formatting, line endings and encodings make no difference."""
    return "".join(code.encode("ascii", "ignore").decode().split())
