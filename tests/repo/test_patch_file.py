import difflib

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fixer_bot.errors import BadInput
from fixer_bot.repo.patch_file import apply_patch_file

OLD, NEW = "one\n\ntwo\nthree\n", "one\n\n2\nthree\nfour\n"
PATCH = "--- a/src/a.py\n+++ b/src/a.py\n@@ -1,4 +1,5 @@\n one\n \n-two\n+2\n three\n+four\n"
SAVED = {
    "plain": PATCH.encode(),
    "crlf": PATCH.replace("\n", "\r\n").encode(),
    "bom": PATCH.encode("utf-8-sig"),
    "powershell": PATCH.replace("\n", "\r\n").encode("utf-16"),
    "cr": PATCH.replace("\n", "\r").encode(),
    "trailing spaces added": PATCH.replace("\n", "  \n").encode(),
    "spaces after a context line": PATCH.replace(" one\n", " one \n").encode(),
    "a last line of spaces": (PATCH + "   \n").encode(),
    "hard spaces": PATCH.replace(" ", "\xa0").encode(),
    "colours": "".join(f"\x1b[1m{line}\x1b[m\n" for line in PATCH.splitlines()).encode(),
    "no final newline": PATCH.rstrip().encode(),
    "trailing spaces stripped": PATCH.replace("\n \n", "\n\n").encode(),
    "trailing blank lines": (PATCH + "\n\n").encode(),
    "too few lines counted": PATCH.replace("+1,5", "+1,4").encode(),
    "too many lines counted": PATCH.replace("-1,4 +1,5", "-1,9 +1,9").encode(),
    "no prefixes": PATCH.replace(" a/", " ").replace(" b/", " ").encode(),
    "mailed": f"Subject: [PATCH] Count\n\n---\n src/a.py | 3\n\n{PATCH}-- \n2.39.5\n\n".encode(),
    "prose after": (PATCH + "\n- and that is all\n").encode(),
}


def applied(project, tmp_path, patch, old=OLD):
    (tmp_path / "change.patch").write_bytes(patch)
    return apply_patch_file(project.write({"src/a.py": old}).context().base, tmp_path / "change.patch")


@pytest.mark.parametrize("form", SAVED)
def test_a_patch_reads_the_same_however_it_is_saved(project, tmp_path, form):
    assert applied(project, tmp_path, SAVED[form]).read("src/a.py") == NEW.encode()


@pytest.mark.parametrize("form", ["plain", "crlf"])
def test_a_patch_applies_to_a_crlf_file(project, tmp_path, form):
    tree = applied(project, tmp_path, SAVED[form], OLD.replace("\n", "\r\n"))
    assert tree.read("src/a.py") == NEW.replace("\n", "\r\n").encode()


def test_a_files_own_trailing_spaces_outlive_an_editor_that_strips_the_patch(project, tmp_path):
    tree = applied(project, tmp_path, SAVED["trailing spaces stripped"], "one \n  \ntwo\t\nthree\n")
    assert tree.read("src/a.py") == b"one \n  \n2\nthree\nfour\n"


def test_whitespace_that_a_patch_adds_is_kept(project, tmp_path):
    tree = applied(project, tmp_path, PATCH.replace("+2\n", "+2 \r\n").encode())
    assert tree.read("src/a.py") == NEW.replace("2\n", "2 \r\n").encode()


def test_any_diff_gives_its_new_file_however_it_is_saved(project, tmp_path):
    base = project.context().base
    lines = st.lists(st.sampled_from(["a\n", "b\n", "\n", "  c\n", "-- d\n", "@@ \xe9\n"]), min_size=1)

    @settings(max_examples=25)
    @given(lines, lines, st.sampled_from(["\n", "\r\n", "\r", " \n"]), st.sampled_from(["utf-8", "utf-16"]))
    def check(old, new, ending, encoding):
        assume(old != new)
        diff = "".join(difflib.unified_diff(old, new, "a/f", "b/f"))
        (tmp_path / "p").write_bytes(diff.replace("\n", ending).encode(encoding))
        assert apply_patch_file(base.edited({"f": "".join(old).encode()}), tmp_path / "p").text(
            "f"
        ) == "".join(new)

    check()


@pytest.mark.parametrize(
    ("patch", "said"),
    [
        ("", "holds no patch"),
        ("I changed two to 2.\n", "holds no patch"),
        (PATCH.replace("-two", "-zwei"), "does not apply"),
        ("--- /dev/null\n+++ b/../out.py\n@@ -0,0 +1 @@\n+x\n", "invalid path"),
        ("--- /dev/null\n+++ b/.git/hooks/x\n@@ -0,0 +1 @@\n+x\n", "invalid path"),
    ],
)
def test_what_is_no_patch_for_this_tree_is_bad_input(project, tmp_path, patch, said):
    with pytest.raises(BadInput, match=said):
        applied(project, tmp_path, patch.encode())
