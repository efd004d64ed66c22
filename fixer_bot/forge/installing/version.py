"""Which Python a project's jobs get: the one that it pins, else the nearest to ours that it allows."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from fixer_bot.errors import BadInput
from fixer_bot.forge.installing.project import Project

PREFERRED_MINOR = 12  # recent, and old enough for most locked packages to have wheels
_MINORS = range(8, 30)  # the worker needs 3.8
_ANY_LATER_PATCH = 99
_PINS = (
    (".python-version", r"(?m)^[a-z@-]*3\.(\d+)"),
    (".tool-versions", r"(?m)^python\s+3\.(\d+)"),
    ("mise.toml", r"""(?m)^python\s*=\s*["']3\.(\d+)"""),
    ("runtime.txt", r"python-3\.(\d+)"),
    ("Pipfile", r"""python_(?:full_)?version\s*=\s*["']3\.(\d+)"""),
)


def python_version(project: Project) -> str:
    """Such as `3.11`; with a third number only where the project allows no later patch release."""
    required = _required(project)
    allowed = {minor: version for minor in _MINORS if (version := _newest(minor, required))}
    if not allowed:
        raise BadInput(
            f"the project asks for Python {required}, and fixer-bot needs it to run on 3.8 or later"
        )
    for file, pattern in _PINS:
        pinned = re.search(pattern, project.text(file))
        if pinned and int(pinned[1]) in allowed:
            return allowed[int(pinned[1])]
    metadata = "".join(map(project.text, ("pyproject.toml", "setup.cfg", "setup.py")))
    tested = {int(minor) for minor in re.findall(r"Python :: 3\.(\d+)", metadata)}
    candidates = sorted(tested & allowed.keys()) or allowed
    return allowed[min(candidates, key=lambda minor: abs(minor - PREFERRED_MINOR))]


def _newest(minor: int, required: SpecifierSet) -> str | None:
    if f"3.{minor}.{_ANY_LATER_PATCH}" in required:
        return f"3.{minor}"
    patches = (f"3.{minor}.{patch}" for patch in reversed(range(_ANY_LATER_PATCH)))
    return next((version for version in patches if version in required), None)


def _required(project: Project) -> SpecifierSet:
    in_setup_py = re.search(r"""python_requires\s*=\s*["']([^"']*)""", project.text("setup.py"))
    written = (
        project.value("project", "requires-python")
        or _from_poetry(project.value("tool", "poetry", "dependencies", "python"))
        or project.section("setup.cfg", "options").get("python_requires")
        or (in_setup_py and in_setup_py[1])
    )
    try:
        # `>=3.8.*` is common, though no standard allows it.
        return SpecifierSet(re.sub(r"([<>]=?\s*[\d.]+)\.\*", r"\1", str(written or "")))
    except InvalidSpecifier:
        raise BadInput(f"can't read the project's Python requirement {written!r}; mend it first") from None


def _from_poetry(constraint: object) -> str:
    """`^3.9` is `>=3.9`, `~3.9` is `~=3.9.0`, and `3.9` is `==3.9.*`. Of alternatives, the last is taken."""
    if not isinstance(constraint, str):
        return ""
    clauses = []
    for operator, version in re.findall(r"([<>=!~^]*)\s*(\d[\d.*]*)", constraint.split("|")[-1]):
        is_minor = version.count(".") == 1 and "*" not in version
        if operator == "^":
            clauses.append(f">={version}")
        elif operator == "~":
            clauses.append(f"~={version}.0" if is_minor else f"~={version}")
        elif operator in ("", "=", "=="):
            clauses.append(f"=={version}.*" if is_minor else f"=={version}")
        else:
            clauses.append(operator + version)
    return ",".join(clauses)
