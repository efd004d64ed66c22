import difflib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixer_bot.generators.model.answer import read_answer
from fixer_bot.generators.model.edits import EditFailed, apply_edits, read_edits
from fixer_bot.generators.model.edits.reading import MOST_CHARACTERS, MOST_EDITS
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.tree import REGULAR, Entry
from fixer_bot.secrets.masking import MASK
from tests.model_server import block

CART = """\
class Cart:
    def total(self):
        price = sum(self.items)

        return price - self.tax

    def count(self):
        return len(self.items)
"""
FIXED = CART.replace("price - self", "price + self")
OLD, NEW = "        return price - self.tax", "        return price + self.tax"
PATH = "shop/cart.py"
BLOCK = block(PATH, OLD, NEW)
HEAD = f"--- a/{PATH}\n+++ b/{PATH}\n"
HUNK = f"         price = sum(self.items)\n \n-{OLD}\n+{NEW}\n \n     def count(self):\n"


class Files(dict):
    """Stands for a tree without the git processes, so that thousands of cases are quick."""

    def __getitem__(self, path):
        return Entry(REGULAR, "")

    def read(self, path):
        return self.get(path)

    def edited(self, files):
        return {path: data for path, data in {**dict(self.items()), **files}.items() if data is not None}


def applied(reply, files=None, in_view=()):
    files = {PATH: CART} if files is None else files
    tree = Files({path: each if isinstance(each, bytes) else each.encode() for path, each in files.items()})
    result = apply_edits(tree, read_edits(reply)[0], in_view)
    return {
        path: data if isinstance(files.get(path), bytes) else data.decode() for path, data in result.items()
    }


def indented(text):
    return "".join(f"   {line}" for line in text.splitlines(keepends=True))


SAME_FIX = {
    "block in prose": f"The sign is wrong.\n\n{BLOCK}\nThat should do it.\n- it adds\n",
    "block with no fence": BLOCK.replace("```python\n", "").replace("```\n", ""),
    "path inside the fence": BLOCK.replace(f"{PATH}\n```python", f"```python\n{PATH}"),
    "path on the fence": BLOCK.replace(f"{PATH}\n```python", f"```python:{PATH}"),
    "path as a comment": BLOCK.replace(f"{PATH}\n```python", f"```python\n# {PATH}"),
    "path as a heading": BLOCK.replace(PATH, f"#### File: `{PATH}`"),
    "path as it was shown": BLOCK.replace(PATH, f"{PATH} (lines 1-8 of 20)"),
    "path in bold": BLOCK.replace(PATH, f"**{PATH}**:"),
    "path short of folders": BLOCK.replace(PATH, "cart.py"),
    "path with more folders": BLOCK.replace(PATH, f"/testbed/{PATH}"),
    "path with backslashes": BLOCK.replace(PATH, "shop\\cart.py"),
    "short markers": BLOCK.replace("<<<<<<<", "<<<<").replace("=======", "====").replace(">>>>>>>", ">>>>"),
    "no opening marker": BLOCK.replace("<<<<<<< SEARCH\n", ""),
    "stray divider": BLOCK.replace(">>>>>>>", "=======\n>>>>>>>"),
    "block in a list": f"1. Fix it:\n\n{indented(BLOCK)}",
    "block twice": f"{BLOCK}\nIn short:\n\n{BLOCK}",
    "block and the same as a diff": f"{BLOCK}\n```diff\n{HEAD}@@\n{HUNK}```",
    "no indentation": block(PATH, OLD.strip(), NEW.strip()),
    "too much indentation": block(PATH, f"    {OLD}", f"    {NEW}"),
    "only the search unindented": block(PATH, OLD.strip(), NEW),
    "trailing spaces": block(PATH, f"{OLD}  ", NEW),
    "part of a line": block(PATH, "price - self.tax", "price + self.tax"),
    "blank line left out": block(PATH, *(f"        price = sum(self.items)\n{line}" for line in (OLD, NEW))),
    "blank lines added": block(PATH, f"\n\n{OLD}\n\n", f"\n\n{NEW}\n\n"),
    "first line unindented": block(PATH, *(f"price = sum(self.items)\n\n{line}" for line in (OLD, NEW))),
    "git diff": f"diff --git a/{PATH} b/{PATH}\nindex 1..2 100644\n{HEAD}@@ -3,5 +3,5 @@\n{HUNK}",
    "wrong numbers": f"```diff\n{HEAD}@@ -90,5 +90,5 @@\n{HUNK}```\nDone.",
    "counts too low": f"{HEAD}@@ -3,1 +3,1 @@\n{HUNK}",
    "no numbers": f"{HEAD}@@ ... @@\n{HUNK}",
    "no hunk header": HEAD + HUNK,
    "no file header": f"{PATH}\n```diff\n@@ -3,5 +3,5 @@\n{HUNK}```",
    "no prefixes, with dates": f"--- {PATH}\t2020-01-01\n+++ {PATH}\t2020-01-02\n@@\n{HUNK}",
    "bare blank lines": f"{HEAD}@@\n{HUNK}".replace("\n \n", "\n\n"),
    "unmarked context": f"{HEAD}@@\nclass Cart:\n    def total(self):\n        price = sum(self.items)\n\n"
    f"-{OLD}\n+{NEW}\n",
    "prose straight after": f"{HEAD}@@\n{HUNK}This adds the tax.",
    "bullets after": f"{HEAD}@@\n{HUNK}\nWhat changed:\n- the sign\n\n- nothing else\n",
    "diff in a list": indented(f"```diff\n{HEAD}@@\n{HUNK}```\n"),
    "shifted diff": f"{HEAD}@@\n-{OLD[4:]}\n+{NEW[4:]}\n",
    "patch envelope": f"*** Begin Patch\n*** Update File: {PATH}\n@@ def total(self):\n{HUNK}*** End Patch",
}


@pytest.mark.parametrize("form", SAME_FIX)
def test_one_fix_however_it_is_written(form):
    assert applied(SAME_FIX[form]) == {PATH: FIXED}


@pytest.mark.parametrize("reply", [BLOCK, f"{HEAD}@@\n{HUNK}"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# caf\xe9\n{text}".encode("latin-1"),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("    ", "\t").encode(),
        lambda text: text.replace("Cart:\n", "Cart:\n\f\n").encode(),
    ],
)
def test_a_file_stays_saved_as_it_was(reply, save):
    assert applied(reply, {PATH: save(CART)}) == {PATH: save(FIXED)}


def test_new_lines_take_the_files_indentation():
    old = "def count(self):\n  return len(self.items)"
    new = "def count(self):\n  if self.items:\n    return len(self.items)\n  return 0"
    wanted = "        if self.items:\n            return len(self.items)\n        return 0\n"
    assert applied(block(PATH, old, new))[PATH].endswith(f"    def count(self):\n{wanted}")


@pytest.mark.parametrize(
    "reply",
    [
        block("README.md", "```\nold\n```", "```sh\nnew\n```"),
        "```diff\n--- README.md\n+++ README.md\n@@\n-```\n-old\n+```sh\n+new\n ```\n```\n",
    ],
)
def test_backticks_inside_the_code(reply):
    assert applied(reply, {"README.md": "Use:\n```\nold\n```\n"}) == {"README.md": "Use:\n```sh\nnew\n```\n"}


def test_an_underline_is_not_taken_for_the_divider():
    reply = block("NEWS.rst", "Changes\n=======\n\n- old", "Changes\n=======\n\n- new\n- old")
    assert applied(reply, {"NEWS.rst": "Changes\n=======\n\n- old\n"}) == {
        "NEWS.rst": "Changes\n=======\n\n- new\n- old\n"
    }


def test_a_hunk_is_not_ended_by_context_that_looks_like_prose():
    reply = "--- a.py\n+++ a.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n\nb = 1\n\n-c = 1\n+c = 2\n"
    assert applied(reply, {"a.py": "a = 1\n\nb = 1\n\nc = 1\n"}) == {"a.py": "a = 2\n\nb = 1\n\nc = 2\n"}


@pytest.mark.parametrize(
    "reply",
    [
        block("shop/tax.py", "", "RATE = 1\n\nZERO = 0"),
        "--- /dev/null\n+++ b/shop/tax.py\n@@ -0,0 +1 @@\n+RATE = 1\n+\n+ZERO = 0\n",
        "*** Add File: shop/tax.py\n+RATE = 1\n+\n+ZERO = 0\n*** End Patch",
    ],
)
def test_a_new_file(reply):
    assert applied(reply) == {PATH: CART, "shop/tax.py": "RATE = 1\n\nZERO = 0\n"}


def test_deleting_and_renaming():
    assert applied("--- a/a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x = 1\n", {"a.py": "x = 1\n"}) == {}
    moved = f"rename from {PATH}\nrename to cart.py\n--- a/{PATH}\n+++ b/cart.py\n@@\n{HUNK}"
    assert applied(moved) == {"cart.py": FIXED}


TWINS = {"a.py": "def f():\n    return 1\n\n\ndef g():\n    return 1\n"}


@pytest.mark.parametrize(
    "reply",
    [
        block("a.py", "    return 1", "    return 2"),
        block("a.py", "return 1", "return 2"),
        block("a.py", "1", "2"),
        "--- a.py\n+++ a.py\n@@ -5 +5 @@\n-    return 1\n+    return 2\n",
        "--- a.py\n+++ a.py\n@@ -6,3 +6,3 @@\n-    return 1\n+    return 2\n",
    ],
)
def test_two_places_are_never_guessed_between(reply):
    with pytest.raises(EditFailed, match=r"(?s)more than once.*def f.*def g"):
        applied(reply, TWINS)


def test_an_exact_hunk_header_is_no_guess():
    reply = "--- a.py\n+++ a.py\n@@ -6 +6 @@\n-    return 1\n+    return 2\n"
    assert applied(reply, TWINS)["a.py"] == "def f():\n    return 1\n\n\ndef g():\n    return 2\n"


def test_no_match_shows_the_nearest_lines():
    files = {PATH: "".join(f"n{number} = 0\n" for number in range(200)) + CART}
    with pytest.raises(EditFailed, match=r"(?s)lines 202-208.*return price - self\.tax"):
        applied(block(PATH, "        return price - self.taxes", NEW), files)


def test_an_edit_with_no_path_must_fit_one_file_in_view():
    reply = BLOCK.replace(PATH, "Change it like this:")
    assert applied(reply, {PATH: CART, "b.py": "x\n"}, [PATH, "b.py"])[PATH] == FIXED
    with pytest.raises(EditFailed, match="which file"):
        applied(reply, {PATH: CART, "b.py": CART}, [PATH, "b.py"])
    with pytest.raises(EditFailed, match=r"(?s)which file.*nearest.*price \+ self"):
        applied(reply, {PATH: FIXED}, [PATH])


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (BLOCK.partition(">>>>>>>")[0], "no `>>>>>>> REPLACE`"),
        (BLOCK.replace("=======\n", ""), "one `=======`"),
        (BLOCK + block(PATH, "nowhere", "x"), "Edit 2"),
        (block("shop/basket.py", OLD, NEW), "no file shop/basket.py"),
        (block(PATH, "", "x = 1"), "exists"),
        (f"{HEAD}@@ -3,0 +4 @@\n+x = 1\n", "exists"),
        (block(PATH, "        return price", "        return 0"), "not in"),
        (block(PATH, "rice - self.tax", "x"), "not in"),
        (block(PATH, CART.rstrip(), "class Cart:\n    # ... unchanged ..."), "comment in place of code"),
        (block(f"../{PATH}", OLD, NEW), "no file"),
        (block("../new.py", "", "x"), "not a path inside"),
        (block("/tmp/new.py", "", "x"), "not a path inside"),
        (block(".git/hooks/pre-commit", "", "x"), "not a path inside"),
        (block(f"{PATH}/new.py", "", "x"), "in the way"),
        (block(PATH, OLD, f'        return "{MASK}"'), "hidden from you"),
        (block("new.py", "", MASK), "hidden from you"),
        ("x" * (MOST_CHARACTERS + 1), "over the limit"),
        (BLOCK * (MOST_EDITS + 1), "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_say_why(reply, said):
    with pytest.raises(EditFailed, match=said):
        applied(reply)


def test_a_masked_line_matches_and_keeps_its_secret():
    line = 'TOKEN = "ghp_' + "Zx81Qw72Er63Ty54Ui" + '45Op36As27Df18Gh09"'
    files, shown = {"a.py": f"{line}\nRETRIES = 0\n"}, f'TOKEN = "{MASK}"'
    reply = block("a.py", f"{shown}\nRETRIES = 0", f"{shown}\nRETRIES = 3")
    assert applied(reply, files) == {"a.py": f"{line}\nRETRIES = 3\n"}
    assert applied(block("a.py", shown, "TOKEN = load()"), files) == {"a.py": "TOKEN = load()\nRETRIES = 0\n"}
    with pytest.raises(EditFailed, match="hidden from you"):
        applied(block("a.py", shown, f"API_{shown}"), files)


def test_a_real_tree_keeps_its_modes_and_its_symlinks(project):
    project.write({PATH: CART})
    (project.root / PATH).chmod(0o755)
    (project.root / "link.py").symlink_to(PATH)
    with open_repository(project.root) as repo:
        base = repo.working_bytes()
        tree = apply_edits(base, read_edits(BLOCK)[0])
        assert (tree.text(PATH), tree[PATH].mode) == (FIXED, "100755")
        with pytest.raises(EditFailed, match="symlink"):
            apply_edits(base, read_edits(block("link.py", PATH, "elsewhere"))[0])


def test_requests_are_read_from_the_prose_alone():
    answer = read_answer(
        "The sign is wrong here.\n\n"
        + block(PATH, OLD, "<decline>code</decline>")
        + "<run/><example>\n```python\nassert total() == 3\n```\n</example>"
    )
    assert answer.requests == (("run", ""), ("example", "assert total() == 3"))
    assert answer.summary == "The sign is wrong here."


CODE = st.tuples(
    st.sampled_from(["", "    ", "        "]),
    st.sampled_from(["x = {}", "``` {}", "- item {}", "-- {}", "++ {}", "@@ {}", "é{} # \\", "=== {} ==="]),
)
LINES = st.lists(st.one_of(st.just(("", "")), CODE), max_size=12)


def numbered(lines, start):
    """No two lines but the blank ones are alike."""
    return [indent + shape.format(number) for number, (indent, shape) in enumerate(lines, start)]


def as_text(lines):
    return "".join(f"{line}\n" for line in lines)


@settings(max_examples=200)
@given(LINES, LINES, LINES, LINES, st.integers(0, 999), st.sampled_from(["\n", "\r\n"]))
def test_any_change_survives_either_format(head, old, new, tail, wrong, ending):
    head, tail = numbered(head, 0), numbered(tail, 300)
    old, new = ["first", *numbered(old, 100), "last"], ["start", *numbered(new, 200), "last"]
    before, after = [*head, *old, *tail], [*head, *new, *tail]
    diff = list(difflib.unified_diff(before, after, "a/a.py", "b/a.py", lineterm="", n=4 + len(before)))
    diff[2] = f"@@ -{wrong},{wrong} +{wrong},1 @@"
    files, wanted = ({"a.py": as_text(lines).replace("\n", ending)} for lines in (before, after))

    assert applied(f"Here:\n```diff\n{as_text(diff)}```\nDone.", files) == wanted
    assert applied(block("a.py", "\n".join(old), "\n".join(new)), files) == wanted


PIECES = sorted({line for reply in SAME_FIX.values() for line in reply.split("\n")} | {"+++ /dev/null", MASK})


@settings(max_examples=300)
@given(
    st.sampled_from(sorted(SAME_FIX)),
    st.lists(
        st.tuples(st.integers(0, 15), st.one_of(st.none(), st.sampled_from(PIECES), st.text(max_size=8)))
    ),
)
def test_a_mangled_reply_is_applied_or_refused_and_never_crashes(form, damage):
    lines = SAME_FIX[form].split("\n")
    for at, line in damage:
        lines[at : at + (line is None)] = [] if line is None else [line]
    with suppress(EditFailed):
        assert not any(MASK in content for content in applied("\n".join(lines), in_view=[PATH]).values())
