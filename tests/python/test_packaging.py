from fixer_bot.python.packaging import entry_points, kind_of

BUILT = "[project]\nname = 'a'\n[build-system]\n"
SERVER = "app = FastAPI()\n"
PROJECTS = {
    "django": ({"pyproject.toml": "[project]", "manage.py": ""}, "application"),
    "reusable": ({"pyproject.toml": BUILT, "manage.py": ""}, "library"),
    "service": ({"pyproject.toml": BUILT, "app/main.py": SERVER, "Dockerfile": ""}, "application"),
    "published": ({"setup.py": "", "app/main.py": SERVER, "Dockerfile": ""}, "library"),
    "plugin": (
        {"pyproject.toml": "[project]\nname = 'a'", "tests/site.py": SERVER, "Dockerfile": ""},
        "library",
    ),
    "declared": ({"pyproject.toml": "[tool.uv]\npackage = false"}, "application"),
}


def test_a_project_is_a_library_unless_something_shows_otherwise(tree_of):
    tree = tree_of(
        {f"{name}/{path}": data for name, (files, _) in PROJECTS.items() for path, data in files.items()}
    )
    kinds = {name: kind_of(tree, path=f"{name}/a.py").name for name in PROJECTS}
    assert kinds == {name: kind for name, (_, kind) in PROJECTS.items()}
    assert kind_of(tree, "application", "published/a.py").is_application


def test_entry_points_are_read_however_they_are_declared(tree_of):
    files = {
        "a/pyproject.toml": "[project.scripts]\na = 'a.cli:main [x]'\n"
        "[project.entry-points.pytest11]\np = 'a.p'",
        "b/setup.cfg": "[options.entry_points]\nconsole_scripts =\n    b = b:App.run\n",
        "c/setup.py": "setup(name='c', entry_points={'console_scripts': ['c-do=c.cli:main']})",
    }
    assert [entry[:3] for entry in entry_points(tree_of(files))] == [
        ("a", "a.cli", "main"),
        ("p", "a.p", ""),
        ("b", "b", "App.run"),
        ("c-do", "c.cli", "main"),
    ]
