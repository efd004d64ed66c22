"""Giving an example the Django site that its reporter had.

    from django.db import models            django_site.start(...)                     added
    class Book(models.Model): ...           django_site.enter_app("library.models")    added
    >>> print(Book.objects.all().query)     the import and the class
    SELECT ... FROM "library_book"          django_site.create_tables()                added
                                            the query

The app is named as the issue's own paths, imports or SQL name it, so that outputs can match.
"""

import ast
import posixpath
import re
from collections import defaultdict
from dataclasses import replace

from fixer_bot import text as texts
from fixer_bot.issue import phrases
from fixer_bot.issue.example.inlining import BORROWED_SELF
from fixer_bot.issue.example.snippets import bound_names, nodes_of
from fixer_bot.issue.model import WORKER_PACKAGE, Example, Step
from fixer_bot.issue.reports import frames_in
from fixer_bot.python.missing_imports import homes
from fixer_bot.python.modules import is_own, module_name, own_packages
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.preparing.models import models_used_by, stand_in
from fixer_bot.running.worker.matching import NOTHING, literal

USUAL_MODULES = ("django.db.models", "django.db", "django", "django.test", "django.conf", "django.template")

_SETTINGS_MODULE = re.compile(r"""DJANGO_SETTINGS_MODULE["']?\s*[,=]\s*["']?([A-Za-z_][\w.]*)""")
_TEST_CONFIGURATION = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
_SETTING = re.compile(r"""\b([A-Z]+(?:_[A-Z0-9]+)+|DEBUG) ?= ?("[^"\n]*"|'[^'\n]*'|True|False|None|\d+\b)""")
_STARTS_ITSELF = re.compile(r"settings\.configure\(|DJANGO_SETTINGS_MODULE")
_MIGRATES = re.compile(r"\b(makemigrations|migrate|migrating)\b")
_CONTRIB_APP = re.compile(r"django\.contrib\.(?:sites|flatpages|redirects|admindocs|humanize|staticfiles)\b")
_MIGRATION_COMMAND = "python manage.py makemigrations && python manage.py migrate"


def needs_django(example: Example, tree: Tree) -> bool:
    if _STARTS_ITSELF.search(example.source):
        return False
    uses_it = re.search(r"(?m)^(from|import) django\b|\bmodels\.Model\b|\.objects\.", example.source)
    is_named = "django" in own_packages(tree) or _settings_module(tree) or _reusable_apps(tree)
    return bool(is_named or (uses_it and "django" in example.source))


def with_site(example: Example, tree: Tree, text: str) -> Example:
    example = _with_stand_ins(example, tree)
    steps = [_for_the_site(step) for step in example.steps]
    models = _models(steps)
    settings = {
        name: literal(value) for name, value in _SETTING.findall(text) if literal(value) is not NOTHING
    }
    apps = [*dict.fromkeys(_CONTRIB_APP.findall(text)), *_reusable_apps(tree)]
    added: dict[int, list[Step]] = defaultdict(list)

    def add(index: int, call: str) -> None:
        added[index].append(Step(f"django_site.{call}", prepares=True))

    first = next((index for index, step in enumerate(steps) if not step.prepares), 0)
    added[first].append(Step(f"from {WORKER_PACKAGE} import django_site", prepares=True))
    add(first, f"start({_settings_module(tree)!r}, {settings!r}, {apps!r})")
    if re.search(r"(?<![\w.])_\(", example.source):
        added[first].append(Step("from django.utils.translation import gettext_lazy as _", prepares=True))
    if not any(re.search(r"\bmigrate\b", step.command) for step in steps):
        add(first, "create_tables()")
    current = ""
    default = _default_module(list(models.values()), text, tree)
    for index, step in enumerate(steps if models else ()):
        module = _module_of(step.path, tree) or current or default
        if module != current and step.source.startswith("class "):
            current = module
            add(index, f"enter_app({module!r}, globals())")
        if index == max(models):
            added[index + 1] += _commands_that_crash(text, step.block)
        if index in models and _ends_the_models(index, steps, models):
            add(index + 1, "create_tables()")
    return replace(example, steps=tuple(steps)).with_steps_added(added)


def _commands_that_crash(text: str, block: int) -> list[Step]:
    """An issue may paste only models and a traceback, which shows the command that it leaves out."""
    if not phrases.EXCEPTION.search(text):
        return []
    commands = []
    if any(frame.function == "run_checks" for frame in frames_in(text)):
        commands.append(Step("django_site.check()", block, command="python manage.py check"))
    if _MIGRATES.search(text):
        commands.append(Step("django_site.migrate()", block, command=_MIGRATION_COMMAND))
    return commands


def _with_stand_ins(example: Example, tree: Tree) -> Example:
    """A model of the project's is imported like any other name."""
    missing = [name for name in models_used_by(example.steps) if name == "Model" or not homes(name, tree)]
    if not missing:
        return example
    steps = [_without_imports_of(missing, step) for step in example.steps]
    first = next(index for index, step in enumerate(steps) if not step.prepares)
    added = [Step(stand_in(name, steps), steps[first].block) for name in missing]
    return replace(example, steps=tuple(steps), improvised=True).with_steps_added({first: added})


def _without_imports_of(models: list[str], step: Step) -> Step:
    is_theirs = step.source.startswith("from ") and not bound_names(step.source).isdisjoint(models)
    return replace(step, source="pass") if is_theirs and not step.source.startswith("from django") else step


def _for_the_site(step: Step) -> Step:
    if step.source == BORROWED_SELF:
        return replace(step, source="self = django_site.test_case()")
    if step.source.startswith("class Migration("):  # what Django wrote, and not the reporter
        return replace(step, source="pass")
    return step


def _models(steps: list[Step]) -> dict[int, str]:
    """The names of the models that steps define, by step."""
    found: dict[int, str] = {}
    for index, step in enumerate(steps):
        node = next((node for node in nodes_of(step.source) if isinstance(node, ast.stmt)), None)
        if isinstance(node, ast.ClassDef):
            bases = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
            if any(re.search(r"Model$|^Abstract\w*User$", base) or base in found.values() for base in bases):
                found[index] = node.name
    return found


def _ends_the_models(index: int, steps: list[Step], models: dict[int, str]) -> bool:
    """Whether code may use the tables before another model is defined."""
    following = min((other for other in models if other > index), default=len(steps))
    between = steps[index + 1 : following]
    return following == len(steps) or any(
        not re.match(r"class |from |import |pass", it.source) for it in between
    )


def _module_of(path: str, tree: Tree) -> str:
    """`shop.models` for `shop/models.py`."""
    module = path.removesuffix(".py").replace("/", ".")
    return module if module.endswith(".models") and _is_free(module, tree) else ""


def _is_free(module: str, tree: Tree) -> bool:
    """Whether an app of that name would hide none of Django's or the project's."""
    parts = module.lower().split(".")
    is_taken = parts[0] in ("django", *own_packages(tree)) or parts[-2] in ("db", "auth", "admin", "test")
    return not is_taken and all(part.isidentifier() for part in parts)


def _default_module(models: list[str], text: str, tree: Tree) -> str:
    names = "|".join(models)
    labels = re.findall(r"""app_label = ["'](\w+)""", text)
    labels += re.findall(rf"""["'](\w+)\.(?:{names})["']""", text)
    labels += re.findall(rf"""["`](\w+)_(?:{names.lower()})["`]""", text)
    mentioned = [name for name in re.findall(r"(?<![\w./])[\w.]+\.models\b", text) if _is_free(name, tree)]
    matching = [name for name in mentioned if not labels or name.split(".")[-2] == labels[0]]
    candidates = [*matching, *(f"{label}.models" for label in labels), "app.models", "example_app.models"]
    return next(module for module in candidates if _is_free(module, tree))


def _settings_module(tree: Tree) -> str:
    """That of the project's tests, which needs the least from its surroundings; else that of `manage.py`."""
    managers = [path for path in tree if posixpath.basename(path) == "manage.py" and is_own(path, tree)]
    files = [*(path for path in _TEST_CONFIGURATION if path in tree), *sorted(managers, key=len)]
    found = (_SETTINGS_MODULE.search(texts.decode(data)) for _, data in tree.read_many(files))
    return next((named[1] for named in found if named), "")


def _reusable_apps(tree: Tree) -> list[str]:
    """The project's packages that are apps for other people's sites."""
    files = [path for path in tree if path.endswith(("/models.py", "/apps.py")) and is_own(path, tree)]
    packages = own_packages(tree) if files else []
    named = {path: (module_name(path, tree) or "").rpartition(".")[0] for path in files}
    top = [path for path, package in named.items() if package in packages]
    return sorted({named[path] for path, data in tree.read_many(top) if b"from django" in data})
