import os
from dataclasses import replace
from textwrap import dedent

import pytest

from fixer_bot import events
from fixer_bot.errors import CannotFinish
from fixer_bot.repo.change import Change
from fixer_bot.reviewers.types import Types, findings_in

AREA = "def area(side: int) -> int:\n    return side * side\n"
WRONG = "def name() -> int:\n    return 'x'\n"


def found(project, before, after, **options):
    verdict = project.commit(before).review(Types(), after, **options)
    return sorted((each.rule.removeprefix("types/"), each.severity, each.place) for each in verdict.findings)


def judged(context, files):
    candidate = context.base.edited({path: source.encode() for path, source in files.items()})
    return Types().review(Change.between(context.base, candidate), context)


def test_with_no_configuration_likely_bugs_block_and_guesses_warn(project):
    source = dedent("""\
        import os
        import shop.missing  # error
        import not_installed  # warning
        from shop.shapes import area, volume  # error
        try:
            from shop.shapes import perimeter  # warning
        except ImportError:
            pass
        LIMIT: int = "ten"  # error

        def plain(size):
            return size

        def untyped(flag):
            area("3")  # error
            plain(1, 2)  # error
            os.pth  # error
            os._fspath  # warning
            "a" + 1  # error
            "a".push()  # error
            count = 0
            count = "none"  # warning
            count.upper()  # warning
            sizes = [1]
            sizes.append("2")  # warning
            return unknown  # error

        def typed(size: int | None) -> str:
            label = 0
            label = "none"  # warning
            size.bit_length()  # error
            size = "large"  # error
            try:
                plain()  # error
            except TypeError:
                pass
            return 1  # error

        class Box:
            def __init__(self):
                self.lid = None

            def open(self):
                self.lid.lift()  # warning
                self.hinge  # warning
                self.shut()  # error

        class Chest(Box):
            hinge = 1
        """)
    before = {"shop/__init__.py": "", "shop/shapes.py": AREA}
    marked = {
        f"shop/use.py:{at}": line.split("# ")[1]
        for at, line in enumerate(source.split("\n"), 1)
        if "# " in line
    }
    assert {
        place: severity for _, severity, place in found(project, before, {"shop/use.py": source})
    } == marked


@pytest.mark.parametrize("root", ["", "src/", "packages/shop/src/"])
def test_a_caller_is_broken_through_a_re_export_in_any_layout(project, root):
    before = {
        f"{root.removesuffix('src/')}pyproject.toml": "",
        f"{root}shop/__init__.py": "from .shapes import *\n",
        f"{root}shop/shapes.py": AREA,
        "tools/floor.py": "import shop\n\ndef tiles():\n    return shop.area(3)\n" + WRONG,
    }
    after = {f"{root}shop/shapes.py": AREA.replace("side: int", "side: int, unit: str")}
    assert found(project, before, after) == [("call-arg", "error", "tools/floor.py:4")]


def test_a_project_that_imports_src_as_a_package_is_checked(project):
    before = {"src/shapes.py": AREA, "main.py": "from src.shapes import area\narea(1)\n"}
    after = {"src/shapes.py": AREA.replace("side: int", "side: int, unit: str")}
    assert found(project, before, after) == [("call-arg", "error", "main.py:2")]


def test_a_deleted_module_breaks_its_importers(project):
    before = {"shapes.py": AREA, "main.py": "import shapes\n"}
    assert found(project, before, {"shapes.py": None}) == [("import-not-found", "error", "main.py:1")]


def test_old_errors_stay_old_when_shifted_or_renamed_and_a_second_copy_is_new(project):
    twice = "def f() -> None: ...\ndef f() -> None: ...\n"  # its message names a line
    before = {"a.py": twice + WRONG, "b.py": WRONG + AREA}
    after = {
        "a.py": "X = 1\n" + twice + WRONG + WRONG.replace("name", "again"),
        "b.py": None,
        "c.py": WRONG + AREA,
    }
    assert found(project, before, after) == [("return-value", "error", "a.py:7")]


def test_each_package_follows_its_nearest_configuration_and_that_is_the_bases(project):
    config = '[tool.mypy]\ndisallow_untyped_defs = true\nexclude = ["^old/"]\npretty = true\n'
    before = {"strict/pyproject.toml": config, "loose/pyproject.toml": ""}
    after = dict.fromkeys(["strict/a.py", "strict/old/b.py", "loose/a.py"], "def f(x):\n    return x\n")
    after |= {"strict/pyproject.toml": "[tool.mypy]\nignore_errors = true\n", "strict/mypy.ini": "[mypy]\n"}
    assert found(project, before, after) == [("no-untyped-def", "error", "strict/a.py:1")]


def test_modules_of_one_name_are_all_checked(project):
    after = {"a-1/run.py": WRONG, "a-2/run.py": WRONG, "a-2/__init__.py": ""}
    assert [place for *_, place in found(project, {}, after)] == ["a-1/run.py:2", "a-2/run.py:2"]


def test_an_old_file_that_does_not_parse_stops_nothing(project):
    verdict = project.commit({"old.py": "print 'x'\n"}).review(Types(), {"a.py": "import old\n" + WRONG})
    assert [each.place for each in verdict.findings] == ["a.py:3"]
    assert "old.py could not be read" in verdict.detail


def test_a_new_syntax_error_blocks(project):
    assert found(project, {"a.py": AREA}, {"a.py": "def area(:\n"}) == [("syntax", "error", "a.py:1")]


def test_neither_a_mypy_py_nor_a_changed_plugin_is_run(project, tmp_path):
    plugin = "from mypy.plugin import Plugin\n\ndef plugin(version):\n    return Plugin\n"
    marking = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    before = {"mypy.ini": "[mypy]\nplugins = tools/plug.py\nno_such_option = 1\n", "tools/plug.py": plugin}
    verdict = project.commit(before).review(
        Types(), {"mypy.py": marking, "tools/plug.py": marking, "a.py": WRONG}
    )
    assert "a.py:2" in [each.place for each in verdict.findings]
    assert "no_such_option" in verdict.detail
    assert not (tmp_path / "ran").exists()


def test_a_mypy_that_cannot_run_on_the_base_either_is_no_pass_until_it_is_waived(project):
    project.commit({"mypy.ini": "[mypy]\nplugins = absent.plugin\n"}).write({"a.py": AREA})
    code, review = project.json("review", "--only", "types")
    assert (code, [finding["rule"] for finding in review["findings"]]) == (3, ["types/cannot-run"])
    assert "Install mypy and the plug-in" in review["reviewers"][0]["detail"]
    code, review = project.json("review", "--only", "types", env={"FIXER_BOT_ALLOW": "types/cannot-run"})
    assert (code, review["reviewers"][0]["status"]) == (0, "skipped")


def test_a_crash_that_the_change_causes_is_told_by_its_cause_and_one_that_it_mends_stops_nothing(project):
    plugin = """\
        import pathlib, mypy.plugin

        def plugin(version):
            if pathlib.Path("VERSION").read_text() != "1":
                raise OSError("full")
            return mypy.plugin.Plugin
        """
    before = {"mypy.ini": "[mypy]\nplugins = crash.py\n", "crash.py": dedent(plugin), "VERSION": "1"}
    with pytest.raises(CannotFinish, match=r"^mypy failed with exit \d: OSError: full$"):
        found(project, before, {"a.py": AREA, "VERSION": "2"})
    project.commit({"a.py": WRONG, "VERSION": "2"})
    mended = project.review(Types(), {"a.py": WRONG + WRONG.replace("name", "other"), "VERSION": "1"})
    assert ([each.place for each in mended.findings], len(mended.unchecked)) == (["a.py:4"], 1)


def test_running_out_of_time_is_no_pass(project):
    with pytest.raises(CannotFinish, match="ran out of time"):
        found(project, {".fixer-bot.toml": "check-timeout = 0.01\n"}, {"a.py": AREA})


def test_mypy_never_starts_for_a_change_with_no_python(project):
    context = project.commit({"a.py": AREA}).context()
    assert judged(context, {"README.md": "Hello\n"}).status == "skipped"
    assert not context.workspace.folder("types").exists()


def test_same_size_edits_within_a_second_each_get_their_own_verdict(project):
    context = project.commit({"a.py": WRONG.replace("'x'", "100")}).context()
    statuses = [
        judged(context, {"a.py": WRONG.replace("'x'", value)}).status for value in ("101", "'x'", "102")
    ]
    assert statuses == ["passed", "failed", "passed"]


def test_a_corrupt_cache_is_emptied_and_the_check_tried_again(project):
    heard = []
    context = replace(project.commit({"a.py": AREA}).context(), emit=heard.append)
    assert judged(context, {"a.py": AREA + "A = 1\n"}).status == "passed"
    cache = context.workspace.cache("types")
    for file in (*cache.rglob("*.db"), *cache.rglob("*.data.*")):  # older versions keep a file a module
        was = file.stat()
        file.write_bytes(b"not a database" * 100)
        os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert judged(context, {"a.py": AREA + "A = area('1')\n"}).status == "failed"
    assert any(isinstance(each, events.Retried) for each in heard)


def test_the_error_that_an_issue_reports_must_go_though_mypy_finds_it_only_when_asked(project):
    issue = "    a.py:1: error: Function is missing a type annotation  [no-untyped-def]\n"
    context = project.commit({"a.py": "def area(side):\n    return side\n"}).context(issue)
    assert [each.rule for each in findings_in(context.base, ["a.py"], context)] == ["types/no-untyped-def"]
    assert [each.rule for each in judged(context, {"notes.txt": "Done\n"}).findings] == ["types/not-fixed"]
    assert judged(context, {"a.py": AREA}).evidence == "finding"


def test_scripts_are_checked_and_so_are_those_that_call_what_changed(project):
    script = "#!/usr/bin/env python3\nfrom shapes import area\narea(3)\n"
    before = {"shapes.py": AREA, "shapes": script, "bin/draw-all": script + WRONG, "notes": script[23:]}
    after = {"shapes.py": AREA.replace("side: int", "side: int, unit: str")}
    assert found(project, before, after) == [
        ("call-arg", "error", "bin/draw-all:3"),
        ("call-arg", "error", "shapes:3"),
    ]
    assert found(project, {}, {"bin/new": script + WRONG}) == [("return-value", "error", "bin/new:5")]


def test_reports_and_workers_that_the_configuration_asks_for_are_off(project, tmp_path):
    config = f"[mypy]\nstrict = True\nnum_workers = 2\nlinecount_report = {tmp_path / 'report'}\n"
    after = {
        "a.py": WRONG,
        "mypy/__init__.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n",
        "tool": "#!/usr/bin/python3\ndef main(): ...\n",
    }
    # The project's own run of mypy would not reach `tool`.
    assert found(project, {"mypy.ini": config}, after) == [("return-value", "error", "a.py:2")]
    assert not (tmp_path / "report").exists() and not (tmp_path / "ran").exists()


def test_what_the_projects_own_mypy_passes_is_passed_but_for_likely_bugs(project):
    lid = "class Box:\n    def __init__(self):\n        self.lid = None\n"
    before = {
        "mypy.ini": "[mypy]\ndisallow_untyped_defs = True\nwarn_return_any = True\n",
        "Makefile": "check:\n\tmypy shop\n",
        "shop/box.py": lid + "".join(f"def old_{number}(x): ...\n" for number in range(9)),
    }
    new = """\
        from typing import Any
        from shop.box import Box
        def one_more(x): ...
        def lift() -> None: Box().lid.lift()
        def size(box: Any) -> int: return box
        """
    test = "from shop.box import Box\ndef test_box(x):\n    Box(1)\ndef test_lid() -> int:\n    return ''\n"
    assert found(project, before, {"shop/new.py": dedent(new), "tests/test_box.py": test}) == [
        ("call-arg", "error", "tests/test_box.py:3"),
        ("no-any-return", "error", "shop/new.py:5"),
        ("no-untyped-def", "warning", "shop/new.py:3"),  # the base breaks this rule ten times
        ("union-attr", "warning", "shop/new.py:4"),  # the project's mypy doesn't read `__init__`
    ]


def test_what_mypy_only_fails_to_see_is_no_likely_bug(project):
    library = dedent("""\
        import dataclasses
        from typing import Literal
        def open_ended(cls): return cls
        @open_ended
        @dataclasses.dataclass
        class Open:
            size: int = 0
        @dataclasses.dataclass
        class Closed:
            size: int = 0
            def grow(self, by: int) -> None: ...
        def send(kind: Literal["a", "b"]) -> None: ...
    """)
    user = dedent("""\
        from shop.ignored import helper
        from shop.library import Closed, Open, send
        KIND = "a"
        def use() -> None:
            Open(colour=1)
            Closed(colour=1)  # blocks
            send(KIND)
            send("c")  # blocks
        class Frozen(dict[str, int]):
            def copy(self, deep: bool) -> "Frozen": return self
        class Fixed(Closed):
            def grow(self) -> None: ...  # blocks
    """)
    ignored = "# Licence\n\n# type: ignore[reportArgumentType]\n\ndef helper(): ...\n"
    before = {"shop/__init__.py": "", "shop/library.py": library}
    findings = found(project, before, {"shop/user.py": user, "shop/ignored.py": ignored})
    lines = [number for number, line in enumerate(user.split("\n"), 1) if "# blocks" in line]
    blocking = {place for _, severity, place in findings if severity == "error"}
    assert blocking == {f"shop/user.py:{number}" for number in lines}


@pytest.mark.parametrize(("old_faults", "severity"), [(1, "error"), (10, "warning")])
def test_where_mypy_faults_the_base_all_over_only_what_is_plainly_wrong_blocks(project, old_faults, severity):
    old = "".join(f"def old_{n}(size: int | None) -> int:\n    return size.real\n" for n in range(old_faults))
    new = "def new(text: str | None) -> int:\n    return text.count('a')\n"
    findings = found(project, {"shop.py": old}, {"shop.py": new + WRONG + old})
    assert findings == [("return-value", "error", "shop.py:4"), ("union-attr", severity, "shop.py:2")]


def test_a_new_test_may_pass_a_stand_in_but_an_old_one_that_a_new_type_breaks_blocks(project):
    test = "from shop import area\n\ndef test_it() -> None:\n    area({})\n"
    before = {"shop.py": AREA, "tests/test_old.py": test.format("1")}
    after = {"shop.py": "def area(side: str) -> int:\n    return 1\n", "tests/test_new.py": test.format("2")}
    assert found(project, before, after) == [("arg-type", "error", "tests/test_old.py:4")]


@pytest.mark.parametrize(
    "told", [{"mypy.ini": "[mypy]\nfiles = src\n"}, {"Makefile": "types:\n\tmypy src\n"}]
)
def test_a_script_that_the_projects_mypy_leaves_out_is_not_blamed_for_what_may_be_none(project, told):
    script = "def size(text: str | None) -> int:\n    return text.count('a')\n"
    before = {**told, "src/shop.py": AREA}
    assert found(project, before, {"tools/run.py": script + WRONG}) == [
        ("return-value", "error", "tools/run.py:4")
    ]


def test_in_code_that_mypy_is_not_run_on_a_parameter_may_be_given_another_type(project):
    script = "def add(sizes: tuple[int, ...]) -> None:\n    sizes = list(sizes)\n    sizes.append(1)\n"
    before = {"mypy.ini": "[mypy]\nfiles = src\n", "src/shop.py": AREA}
    assert found(project, before, {"tools/run.py": script}) == []


@pytest.mark.parametrize("use", ["data", "Machine().started"])
@pytest.mark.parametrize(("old_uses", "severity"), [(1, "error"), (10, "warning")])
def test_what_mypy_misses_all_over_the_base_is_made_at_run_time(project, use, old_uses, severity):
    line = f"    print({use})\n"
    old = "class Machine: ...\ndef old() -> None:\n" + line * old_uses
    findings = found(project, {"shop.py": old}, {"shop.py": f"{old}def new() -> None:\n{line}"})
    assert [level for _, level, _ in findings] == [severity]


def test_a_base_class_that_is_an_attribute_is_no_missing_name(project):
    source = "class Shop:\n    kind = dict\n    def make(self) -> None:\n        class Sub(self.kind): ...\n"
    assert found(project, {"shop.py": AREA}, {"shop.py": AREA + source}) == [
        ("name-defined", "warning", "shop.py:6")
    ]
