"""The files in which a change may cause a type error, though it doesn't touch them."""

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from fixer_bot.python.syntax import Function
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.diagnostics import modules
from fixer_bot.reviewers.scripts import scripts_among
from fixer_bot.reviewers.types.interface import (
    UNNAMED,
    Interface,
    Part,
    changed_names,
    interface,
    is_annotated,
)

FEW = 30  # files, which are quicker to check than to choose among

_NESTED = r"((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)"
_SUBCLASS = re.compile(rf"\bclass (\w+)(?:\[.*?\])?\({_NESTED}\)")
_ALIAS = re.compile(r"(?m)^(?:type )?(\w+) *([:=].*)")
_RENAMED = re.compile(r"(?m)^(?:from \S+ import .*?| +)?\b(\w+) as (\w+),?$")
_SIGNATURE = re.compile(rf"\bdef (?!__)(\w+)\({_NESTED}\)( *->[^:]*)?")
_ANNOTATED = re.compile(r"(?m)^ +(?:self\.)?(\w+): ([^=\n]*)")


def dependents(change: Change) -> list[str]:
    """Nothing while every interface stays as it was."""
    sources = _Sources(change.candidate)
    found: set[str] = set()
    for file in change.files:
        if paths.is_python(file.old_path) and file.old is not None:
            found.update(_of(file, sources))
    return sorted(found)


def module_word(path: str) -> str:
    """The last part of a module's name, which an import of it spells out."""
    return posixpath.basename(posixpath.splitext(path)[0].removesuffix("/__init__"))


class _Sources:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.modules = modules(tree, tree)

    @cached_property
    def texts(self) -> dict[str, str]:
        files = self._tree.read_many(self.modules + scripts_among(self._tree, self._tree))
        return {path: data.decode("utf-8", "replace").replace("\r", "") for path, data in files}

    def saying(self, words: Iterable[str], form: str = r"\b{}\b") -> set[str]:
        words = set(words)
        pattern = re.compile(form.format(f"(?:{'|'.join(map(re.escape, words))})"))
        mentioning = (path for path, text in self.texts.items() if any(word in text for word in words))
        return {path for path in mentioning if pattern.search(self.texts[path])}

    def importing(self, path: str) -> set[str]:
        statement = r"(?m)^\s*(?:from|import) (?:[^\n(]*|[^\n(]*\([^)]*)\b{}\b"
        found = self.saying([module_word(path)], statement)
        if path.endswith(("/__init__.py", "/__init__.pyi")):
            inside = (each for each in self.texts if each.startswith(path.rpartition("__init__")[0]))
            found |= {each for each in inside if re.search(r"from \.+ import", self.texts[each])}
        return found

    def reaching(self, path: str, *, by_star: bool = False) -> set[str]:
        """The importers of a module, and theirs in turn; `by_star`, only those of one that re-exports it."""
        found: set[str] = set()
        waiting = [path]
        for module in waiting:
            for each in self.importing(module) - found:
                found.add(each)
                if paths.is_python(each) and (
                    not by_star or f"{module_word(module)} import *" in self.texts[each]
                ):
                    waiting.append(each)
        return found

    def standing_for(self, names: set[str], *, in_annotations: bool = False) -> set[str]:
        """The names, with their subclasses, aliases and module-level instances."""
        found, fresh = set(names), names
        while fresh:
            links = (link for path in self.saying(fresh) for link in _links(self.texts[path], in_annotations))
            fresh = {name for name, uses in links if not fresh.isdisjoint(re.findall(r"\w+", uses))} - found
            fresh = {name for name in fresh if not name.startswith("__")}
            found |= fresh
            in_annotations = False
        return found


def _links(source: str, in_annotations: bool) -> Iterator[tuple[str, str]]:
    """Each name that is declared in terms of others, with that text."""
    yield from _SUBCLASS.findall(source)
    yield from _ALIAS.findall(source)
    yield from ((alias, name) for name, alias in _RENAMED.findall(source))
    if in_annotations:
        yield from _ANNOTATED.findall(source)
        yield from ((name, inputs + output) for name, inputs, output in _SIGNATURE.findall(source))


def _of(file: FileChange, sources: _Sources) -> set[str]:
    old = interface(file.old_text)
    new = interface(file.new_text) if file.new is not None and file.path == file.old_path else None
    names = changed_names(old, new) if old is not None and new is not None else {UNNAMED}
    if names and len(sources.modules) <= FEW:
        importers = sources.reaching(file.old_path)
        tops = {name.partition(".")[0] for name in names}
        is_addition = old is not None and not any(
            top in old or top == UNNAMED or top.startswith("__") for top in tops
        )
        return importers & sources.saying(tops) if is_addition else importers
    if old is None or new is None:
        return sources.reaching(file.old_path, by_star=True)
    found = set()
    for name in names:
        found |= _users(name, old, new, file.path, sources)
    return found


def _users(name: str, old: Interface, new: Interface, path: str, sources: _Sources) -> set[str]:
    owner, _, member = name.rpartition(".")
    before, after = old.get(name), new.get(name)
    if name == "__all__" and before and after:
        was, now = (set(re.findall(r"'(\w+)'", " ".join(part.declared))) for part in (before, after))
        return sources.saying(was - now)
    if name in (UNNAMED, "__all__", "__getattr__"):
        # Order, comments and statements that bind nothing are the module's own affair, star imports apart.
        lost = set(before.declared if before else ()) - set(after.declared if after else ())
        return sources.reaching(path, by_star=True) if lost else set()
    if before and after and (before.declared == after.declared or _only_takes_more(before, after)):
        return set()
    if owner:
        return (
            _member_users(owner, member, before, after, sources) if owner in old and owner in new else set()
        )
    if before is None:
        return set()
    if all(isinstance(node, ast.Import | ast.ImportFrom) for node in before.nodes):
        # An imported name is a common word in files that have nothing to do with this module.
        word = re.escape(module_word(path))
        taking = rf"(?:\b{word}\.|(?:\b{word}|from \.+) import (?:[^\n(]*|\([^)]*)\b){{}}\b"
        is_starred = sources.saying([module_word(path)], r"\b{} import \*")
        return sources.saying([name]) if is_starred else sources.saying([name], taking)
    is_value = not isinstance(before.nodes[0], Function | ast.ClassDef)
    return sources.saying(sources.standing_for({name}, in_annotations=is_value))


def _member_users(
    owner: str, member: str, before: Part | None, after: Part | None, sources: _Sources
) -> set[str]:
    nodes = [node for part in (before, after) if part for node in part.nodes]
    typed = any(
        isinstance(node, ast.AnnAssign) or (isinstance(node, Function) and is_annotated(node))
        for node in nodes
    )
    # A field or an abstract method changes what the class can be called with.
    shapes_class = any(
        (isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name))
        or any("abstract" in ast.dump(each) for each in getattr(node, "decorator_list", ()))
        for node in nodes
    )
    if member.startswith("__") and member.endswith("__"):
        return sources.saying(sources.standing_for({owner})) if before or typed else set()
    found = sources.saying([member], r"\b{}\b" if before else r"\bdef {0}\b|\b{0} *[:=]") if member else set()
    if found and (before is None or (len(found) > FEW and not typed)):
        found &= sources.saying(sources.standing_for({owner}))
    return found | sources.saying(sources.standing_for({owner})) if shapes_class else found


def _only_takes_more(before: Part, after: Part) -> bool:
    """Whether a function with no annotations only gained optional parameters, which breaks no call."""
    match before.nodes, after.nodes:
        case [ast.FunctionDef() as old], [ast.FunctionDef() as new] if not is_annotated(new):
            return all(
                (
                    [*map(ast.dump, old.decorator_list)] == [*map(ast.dump, new.decorator_list)],
                    _names(old.args.posonlyargs) == _names(new.args.posonlyargs),
                    _names(old.args.args) == _names(new.args.args)[: len(old.args.args)],
                    len(old.args.args) - len(old.args.defaults)
                    >= len(new.args.args) - len(new.args.defaults),
                    set(_names(old.args.kwonlyargs)) <= set(_names(new.args.kwonlyargs)),
                    all(new.args.kw_defaults),
                    new.args.vararg or not old.args.vararg,
                    new.args.kwarg or not old.args.kwarg,
                )
            )
    return False


def _names(parameters: list[ast.arg]) -> list[str]:
    return [each.arg for each in parameters]
