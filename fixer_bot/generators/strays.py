"""The scratch files that a generator made for its own use, and left in its patch."""

import ast
import posixpath
import re

from fixer_bot.context import Context
from fixer_bot.python import syntax
from fixer_bot.python.imports import import_graph
from fixer_bot.python.roles import is_python, roles_of
from fixer_bot.repo.change import Change, FileChange

# What editors, `patch` and a run of the code leave behind, in any folder.
_LEFT_OVER = re.compile(r"\.(orig|rej|bak|backup|old|sw[op]|tmp|log|sqlite3?)$|~$|(^|/)nohup\.out$")
_SCRATCH_FOLDER = re.compile(r"\.?(tmp|temp|scratch|repro\w*)/")
# These count only at the top of the repository, where an agent starts.
_SCRATCH_SCRIPT = re.compile(
    r"(?i)(repro[a-z]*|debug|scratch|te?mp|verify|poc|demo|try|(apply|check|validate)_(the_)?(fix|patch))"
    r"([-_\d]\w*)?\.(py|sh)"
)
_SCRATCH_NOTES = re.compile(
    r"(?i)(\w+[-_])?(notes?|summary|plan|analysis|explanation|solution|output|results?)\.(md|txt)"
    r"|[\w.-]+\.(diff|patch|out)"
)
_NAMED_AS_A_TRIAL = re.compile(r"(\w+_)?tests?(_\w+)?\.py")


def stray_files(change: Change, context: Context) -> list[str]:
    """New files that look like scratch, and that neither the project, the patch nor the issue asks for."""
    suspects = [file.path for file in change.files if file.old is None and _looks_like_scratch(file, change)]
    rest = [file for file in change.files if file.path not in suspects]
    if not (suspects and rest):  # where they are the whole patch, the review says what is wrong with it
        return []
    said = [line for file in rest for hunk in file.hunks for line in hunk.added]
    allowed = context.issue.allowed_paths if context.issue else ()
    if context.issue:
        said += [context.issue.text, context.issue.hint]
        said += [example.target or "" for example in context.issue.examples]
    words = "\n".join(said)
    return [
        path
        for path in suspects
        if posixpath.basename(path) not in words
        and path not in allowed
        and _users_of(path, change, context).issubset(suspects)
    ]


def _looks_like_scratch(file: FileChange, change: Change) -> bool:
    folder, name = posixpath.split(file.path)
    if _LEFT_OVER.search(file.path):
        ending = posixpath.splitext(name)[1] or name
        is_usual_there = any(
            path.endswith(ending) and posixpath.dirname(path) == folder for path in change.base
        )
        return not is_usual_there
    if scratch_folder := _SCRATCH_FOLDER.match(file.path):
        return not any(path.startswith(scratch_folder[0]) for path in change.base)
    if folder:
        return False
    if _NAMED_AS_A_TRIAL.fullmatch(name) and name not in ("run_tests.py", "tests.py"):
        keeps_tests_there = any(
            "/" not in path and roles_of(change.base).is_test_file(path) for path in change.base
        )
        return not keeps_tests_there and _is_run_by_hand(file.new_text)
    is_release_notes = name.lower().startswith("release")
    return bool(_SCRATCH_SCRIPT.fullmatch(name) or _SCRATCH_NOTES.fullmatch(name)) and not is_release_notes


def _is_run_by_hand(source: str) -> bool:
    """A script calls things as it is loaded, or has nothing that a test runner would collect."""
    module = syntax.parse(source)
    if module is None:
        return True
    calls = any(isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) for node in module.body)
    names = (name.rpartition(".")[2] for name, _ in syntax.functions(module))
    return calls or "print(" in source or not any(name.startswith("test") for name in names)


def _users_of(path: str, change: Change, context: Context) -> set[str]:
    """The files that import it, or spell out its name."""
    users = set(change.candidate.grep([posixpath.basename(path)]))
    if is_python(path):
        users |= import_graph(change.candidate, context.workspace.cache("imports")).importers(path)
    return users - {".gitignore"}
