"""Parts of a tree's files, gathered within a budget of tokens and laid out for a model."""

from itertools import groupby

from fixer_bot import text
from fixer_bot.models.chat import estimate
from fixer_bot.models.prompts import quoted, sendable
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree

_LARGEST_FILE = 2 * 2**20


class Listing:
    """What is added first has first claim on the room. Lines bear no numbers, which models would copy."""

    def __init__(self, tree: Tree, room: int) -> None:
        self._tree, self.room = tree, room
        self._lines: dict[str, list[str]] = {}
        self._chosen: dict[str, set[int]] = {}

    @property
    def paths(self) -> list[str]:
        return list(self._chosen)

    def lines(self, path: str) -> list[str]:
        """A text file's lines; none of anything else. It is masked whole, as a secret may span lines."""
        if path not in self._lines:
            data = self._tree.read(path) if path in self._tree and self._tree[path].is_file else b""
            readable = data and len(data) <= _LARGEST_FILE and not text.is_binary(data)
            self._lines[path] = sendable(text.decode(data)).removesuffix("\n").split("\n") if readable else []
        return self._lines[path]

    def add(self, path: str, first: int, last: int) -> range:
        """Take lines `first` to `last`, counted from 1, while there is room; returns those left out."""
        lines = self.lines(path)
        wanted = range(max(1, first), min(last, len(lines)) + 1)
        for number in wanted:
            if number not in self._chosen.get(path, ()):
                cost = estimate(lines[number - 1]) + 1
                if cost > self.room:
                    return range(number, wanted.stop)
                self.room -= cost
                self._chosen.setdefault(path, set()).add(number)
        return range(0)

    def shows_whole(self, path: str) -> bool:
        return len(self._chosen.get(path, ())) == len(self.lines(path))

    def add_changes(self, change: Change, around: int) -> None:
        for file in change.files:
            for hunk in file.hunks:
                self.add(file.path, hunk.new_start - around, hunk.new_lines.stop + around)

    def __str__(self) -> str:
        parts = []
        for path, numbers in self._chosen.items():
            lines = self._lines[path]
            for _, run in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
                shown = [number for _, number in run]
                which = f" (lines {shown[0]}-{shown[-1]} of {len(lines)})" if len(shown) < len(lines) else ""
                parts.append(f"{path}{which}\n" + quoted("\n".join(lines[shown[0] - 1 : shown[-1]])))
        return "\n\n".join(parts)
