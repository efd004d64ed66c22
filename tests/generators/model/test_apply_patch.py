import pytest

from fixer_bot.generators.model.edits import EditFailed, apply_edits, read_edits

SOURCE = """\
class Cart:
    def total(self):
        return 0

    def count(self):
        return 0


class Box:
    def total(self):
        return 0
"""
ONE = "-        return 0\n+        return 1\n"


def patched(project, *sections):
    edits, _ = read_edits("*** Begin Patch\n" + "".join(sections) + "*** End Patch")
    tree = apply_edits(project.write({"a.py": SOURCE, "old.txt": "old\n"}).context().base, edits)
    return {path: tree.text(path) for path in tree}


def with_lines(changed):
    return "".join(changed.get(number, line) for number, line in enumerate(SOURCE.splitlines(True), 1))


@pytest.mark.parametrize(
    ("hunks", "lines"),
    [
        (f"@@     def count(self):\n{ONE}", [6]),
        (f"@@ def count\n{ONE}", [6]),
        (f"@@ class Box:\n{ONE}", [11]),
        (f"@@ class Cart:\n@@     def total(self):\n{ONE}", [3]),
        (f"@@\n{ONE}*** End of File\n", [11]),
        (f"@@ def count\n{ONE}@@\n{ONE}", [6, 11]),
    ],
)
def test_a_hunk_goes_where_its_surroundings_say(project, hunks, lines):
    expected = with_lines(dict.fromkeys(lines, "        return 1\n"))
    assert patched(project, "*** Update File: a.py\n", hunks)["a.py"] == expected


@pytest.mark.parametrize(
    ("hunks", "said"),
    [
        (f"@@ def total(self):\n{ONE}", "more than once"),
        (f"@@ class Cart:\n{ONE}", "more than once"),
        ("@@ class Box:\n-    def count(self):\n+    def size(self):\n", "under `class Box:`"),
        ("@@ class Crate:\n+    size = 1\n", "No line"),
    ],
)
def test_a_hunk_whose_place_is_in_doubt_is_refused(project, hunks, said):
    with pytest.raises(EditFailed, match=said):
        patched(project, "*** Update File: a.py\n", hunks)


def test_files_are_added_moved_and_deleted(project):
    files = patched(
        project,
        "*** Add File: new/__init__.py\n*** Add File: new/b.py\n+x = 1\n*** Delete File: old.txt\n",
        "*** Update File: a.py\n*** Move to: new/a.py\n@@ class Box:\n+    size = 1\n@@\n+y = 2\n",
    )
    moved = with_lines({9: "class Box:\n    size = 1\n"}) + "y = 2\n"
    assert files == {"new/__init__.py": "", "new/b.py": "x = 1\n", "new/a.py": moved}
