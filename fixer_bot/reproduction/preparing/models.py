"""Stand-ins for the Django models that an example uses and nobody defines.

    Book.objects.filter(author__name="A").order_by("-price")

    class Book(models.Model):
        author = models.ForeignKey("self", ...)     a lookup goes through it
        name = models.CharField(...)                it is compared with text
        price = models.IntegerField(...)

A stand-in may be unlike the reporter's model, so an example that has one is `improvised`.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from keyword import iskeyword

from fixer_bot.issue.example.snippets import bound_names, nodes_of
from fixer_bot.issue.model import Step
from fixer_bot.python.names import last_name

_MANAGED = re.compile(r"(?<![\w.])([A-Z]\w*)\.objects\b")
_LOOKUPS = re.compile(
    r"i?(exact|contains|startswith|endswith|regex)|[gl]te?|in|isnull|range|date|year|month|day|hour|pk|id"
)
_TAKE_FIELDS = re.compile(r"filter|exclude|get|create|update|get_or_create|update_or_create|Q|When")
_NAME_RESULTS = re.compile(r"annotate|aggregate|alias|values")
_TAKE_NO_FIELD = re.compile(r"Value|RawSQL|raw|using|print|[a-z]+_compiler|\w+Field")
_OPTIONS = ("then", "defaults")
_FIELDS = {
    "relation": 'ForeignKey("self", models.CASCADE, null=True, related_name="+")',
    "moment": "DateTimeField(null=True)",
    "text": "CharField(max_length=100, null=True)",
    "flag": "BooleanField(null=True)",
    "number": "IntegerField(null=True)",
}


def models_used_by(steps: Sequence[Step]) -> list[str]:
    """Those that no step defines."""
    defined = {
        name for step in steps if not step.source.startswith("from ") for name in bound_names(step.source)
    }
    used = (name for step in steps for name in _MANAGED.findall(step.source))
    return [name for name in dict.fromkeys(used) if name not in defined]


def stand_in(name: str, steps: Sequence[Step]) -> str:
    """The class, with every field that the steps name. Which model a field belongs to is not worked out."""
    calls = [node for step in steps for node in nodes_of(step.source) if isinstance(node, ast.Call)]
    results = {
        word.arg for call in calls if _NAME_RESULTS.fullmatch(last_name(call)) for word in call.keywords
    }
    kinds: dict[str, str] = {}
    for path, value in _lookups(name, calls):
        fields = [part for part in path.split("__") if not _LOOKUPS.fullmatch(part) and part not in results]
        for field in fields[:-1]:
            kinds[field] = "relation"
        for field in fields[-1:]:
            if kinds.get(field, "number") == "number":
                kinds[field] = _kind_of(field, value)
    lines = [f"    {field} = models.{_FIELDS[kind]}" for field, kind in kinds.items()]
    return "\n".join([f"class {name}(models.Model):", *(lines or ["    pass"])])


def _lookups(model: str, calls: list[ast.Call]) -> Iterator[tuple[str, ast.expr | None]]:
    """Paths such as `author__name`, with what each is compared with."""
    for call in calls:
        function = last_name(call)
        if function == model or _TAKE_FIELDS.fullmatch(function):
            for word in call.keywords:
                if word.arg and word.arg not in _OPTIONS:
                    yield word.arg, word.value
        if _TAKE_NO_FIELD.fullmatch(function):
            continue
        for argument in call.args:
            match argument:
                case ast.Constant(str(text)) if re.fullmatch(r"-?[a-z]\w*[a-z0-9]", text) and not iskeyword(
                    text
                ):
                    is_joined = function.endswith("_related")
                    yield text.lstrip("-") + ("__name" if is_joined else ""), None


def _kind_of(field: str, value: ast.expr | None) -> str:
    if re.search(r"date|time|created|updated|_at$", field):
        return "moment"
    match value:
        case ast.Constant(bool()):
            return "flag"
        case ast.Constant(str()):
            return "text"
    return "text" if re.search(r"name|title|text|slug", field) else "number"
