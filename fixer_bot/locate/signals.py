"""Each sign that a file, or a symbol in it, is what an issue is about, as a number of about 0 to 1."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from fixer_bot import text
from fixer_bot.locate.clues import IN_EXAMPLE, phrases_in
from fixer_bot.locate.index import Passage
from fixer_bot.locate.leads import Leads, is_around
from fixer_bot.locate.terms import count_terms, terms_of
from fixer_bot.python.modules import stem
from fixer_bot.python.outline import STRING_OR_COMMENT, Symbol, symbol_at

Signals = dict[str, float]

_TESTS = 5


def _diminishing(count: float) -> float:
    return min(1, math.log1p(count) / 2)


class SignalReader:
    def __init__(self, leads: Leads) -> None:
        self.leads, self._index = leads, leads.index
        self._clues, self._words = leads.clues, leads.words
        self._sources = dict(leads.index.tree.read_many(leads.shortlist))
        self._scores = cache(lambda path: list(map(self._words.passage, self._index.passages(path))))
        self.symbols = cache(self._symbols)

    @cached_property
    def _best(self) -> dict[str, float]:
        scores = [each for path in self.leads.shortlist for each in self._scores(path)]
        return {name: max((each[name] for each in scores), default=0) or 1 for name in self._words.queries}

    @cached_property
    def _called(self) -> dict[str, float]:
        """The names that are used by the code which the issue names or traces."""
        leads, called = self.leads, defaultdict[str, float](float)
        for path in leads.shortlist:
            for symbol, _, uses in self._index.passages(path):
                traced = leads.traced.get(path, {}).get(symbol.name, 0)
                if weight := max(leads.naming(symbol.short_name), traced):
                    for name in set(uses) - {symbol.short_name}:
                        called[name] = max(called[name], weight)
        return dict(called)

    def _quoted(self, path: str) -> tuple[list[int], list[int]]:
        """The lines that the issue quotes, and those of the strings from which it quotes a phrase."""
        source = text.decode(self._sources.get(path) or self._index.tree.read(path))
        lines = [at for at, line in enumerate(source.split("\n"), 1) if line.strip() in self._clues.lines]
        messages, line, seen = [], 1, 0
        for found in STRING_OR_COMMENT.finditer(source):
            string = found[0]
            if string[0] != "#" and string[:3] not in ('"""', "'''") and string.count(" ") > 2:
                line, seen = line + source.count("\n", seen, found.start()), found.start()
                messages += [line] * len(phrases_in(string) & self._clues.phrases)
        return lines, messages

    def _symbols(self, path: str) -> dict[Symbol, Signals]:
        leads, passages = self.leads, self._index.passages(path)
        symbols = [passage.symbol for passage in passages]

        def tally(lines: Iterable[int]) -> Counter[Symbol]:
            return Counter(symbol_at(symbols, line) for line in lines)

        quoted, messages = map(tally, self._quoted(path))
        reported, linked = tally(leads.reported.get(path, ())), tally(leads.linked.get(path, ()))
        ran, traced = set(leads.executed.get(path, ())), leads.traced.get(path, {})
        return {
            symbol: {
                **{name: min(1, score / self._best[name]) for name, score in scores.items()},
                **self._of_passage(passage),
                "traced": symbol.name in traced,
                "traced_deep": traced.get(symbol.name, 0),
                "linked": symbol in linked,
                "quoted": _diminishing(quoted[symbol]),
                "message": _diminishing(messages[symbol]),
                # An import runs every `def` line.
                "executed": symbol.kind == "function"
                and not ran.isdisjoint(range(symbol.line + 1, symbol.end + 1)),
                "reported": symbol in reported,
            }
            for symbol, passage, scores in zip(symbols, passages, self._scores(path), strict=True)
        }

    def _of_passage(self, passage: Passage) -> Signals:
        leads, clues, words = self.leads, self._clues, self._words
        symbol, name = passage.symbol, passage.symbol.short_name
        owner = symbol.name.rpartition(".")[0].rpartition(".")[2]
        return {
            "title_held": words.echoed(passage.terms, "title"),
            "named": leads.naming(name),
            "named_in_title": name in clues.title_names and leads.uniqueness(name),
            "owner_named": leads.naming(owner),
            "owner_in_title": owner in clues.title_names and leads.uniqueness(owner),
            "named_with_owner": math.sqrt(leads.naming(owner)) * (clues.names.get(name, 0) >= IN_EXAMPLE),
            "name_words": words.covered(terms_of(name), "words"),
            "name_in_prose": words.covered(terms_of(name), "prose"),
            "name_in_title": words.covered(terms_of(name), "title"),
            "title_in_name": words.echoed((*terms_of(name), *terms_of(owner)), "title"),
            "called": name in self._called and self._called[name] * leads.uniqueness(name),
            "size": math.log1p(sum(passage.terms.values())) / 5,
            "function": symbol.kind == "function",
        }

    @cached_property
    def _tested(self) -> dict[str, float]:
        """Words from the paths of the tests that read most like the issue, which name what they test."""
        scores, tested = self._words.files["words"], defaultdict[str, float](float)
        tests = sorted(scores.keys() - self.leads.sources, key=lambda path: (-scores[path], path))
        for rank, test in enumerate(tests[:_TESTS], 1):
            for term in count_terms(test.rpartition(".")[0]):
                tested[term] += 0.5 / rank
        return dict(tested)

    def file(self, path: str) -> Signals:
        leads, words = self.leads, self._words
        symbols = list(self.symbols(path).values())
        folder, _, name = stem(path).rpartition("/")
        name_terms, folder_terms = count_terms(name), count_terms(folder)
        importers = [user for user in leads.graph.importers(path) if leads.roles.is_product_code(user)]
        return {
            **{f"best_{key}": max(each[key] for each in symbols) for key in symbols[0]},
            **{key: scores[path] for key, scores in leads.file_words.items()},
            "defines": math.log1p(leads.definers.get(path, 0)),
            "path_named": leads.named_paths.get(path, 0),
            "module_named": path in leads.named_modules and not path.endswith("__init__.py"),
            "name_words": words.covered(name_terms, "words"),
            "name_in_prose": words.covered(name_terms, "prose"),
            "name_in_title": words.covered(name_terms, "title"),
            "folder_words": words.covered(folder_terms, "words"),
            "folder_in_title": words.covered(folder_terms, "title"),
            "title_in_path": words.echoed(name_terms | folder_terms, "title"),
            "tested": max((self._tested.get(term, 0) for term in name_terms), default=0),
            "importers": math.log1p(len(importers)) / 5,
            "importer_named": math.log1p(max((leads.definers.get(each, 0) for each in importers), default=0)),
            # A file that imports much is a front for the code that does the work.
            "imports": math.log1p(len(leads.graph.imports(path))) / 3,
            "size": math.log1p(self._index.files[path].length) / 5,
            "test": leads.roles.is_test(path),
            "around": is_around(path),
            "reported": path in leads.reported,
        }
