"""Where the import graph differs from that of `ruff analyze graph`, on any repositories.

python -m benchmarks.imports REPOSITORY...
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from fixer_bot.python.imports import import_graph
from fixer_bot.python.modules import source_roots
from fixer_bot.repo.repository import open_repository

Import = tuple[str, str]  # the importing file, and the imported one

_SHOWN = 8


def ruffs_imports(root: Path, roots: list[str]) -> dict[str, list[str]]:
    """Without the project's settings, which exclude files. It is given our source roots."""
    sources = json.dumps([folder or "." for folder in roots])
    command = [sys.executable, "-I", "-m", "ruff", "analyze", "graph", "--isolated", "--preview"]
    done = subprocess.run([*command, "--config", f"src={sources}"], cwd=root, capture_output=True, check=True)
    return dict(json.loads(done.stdout))


def compare(root: Path) -> None:
    with open_repository(root) as repo:
        tree = repo.tree("HEAD")
        graph = import_graph(tree)
        by_ruff = ruffs_imports(repo.root, source_roots(tree))
        files = by_ruff.keys() & graph.files
        ours = {(path, target) for path in files for target in graph.imports(path)}
        theirs = {(path, target) for path in files for target in by_ruff[path] if target in tree}
    theirs = {(path, target) for path, target in theirs if path != target}
    print(f"{root.name}: {len(files)} files, {len(ours & theirs)} imports in both")
    show("only ruff finds", theirs - ours)
    show("only fixer-bot finds", ours - theirs)


def show(title: str, imports: set[Import]) -> None:
    print(f"  {title} {len(imports)}")
    for path, target in sorted(imports)[:: len(imports) // _SHOWN + 1]:
        print(f"    {path} -> {target}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", type=Path, nargs="+", help="each with no uncommitted change")
    for root in parser.parse_args().repositories:
        compare(root)


if __name__ == "__main__":
    main()
