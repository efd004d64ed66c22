import pytest

from fixer_bot.errors import BadInput
from fixer_bot.folders import user_settings_file
from fixer_bot.settings.patterns import patterns
from fixer_bot.settings.user import user_settings

LEVELS = """
[levels]
lint = "warn"
"lint/F821" = "block"

[[overrides]]
paths = ["scripts/"]
levels = { lint = "OFF" }
"""


def settings_of(project, content, name=".fixer-bot.toml"):
    return project.write({name: content}).context().settings


def test_a_path_beats_a_rule_which_beats_its_reviewer(project):
    settings = settings_of(project, LEVELS)
    assert settings.level("lint/E501", "a.py") == "warn"
    assert settings.level("lint/F821", "a.py") == "block"
    assert settings.level("lint/F821", "scripts/a.py") == "off"
    assert settings.level("types/misc", "a.py") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_read_the_same_however_they_are_saved(project, encoding):
    content = "[tool.fixer-bot]\r\nTest_Timeout = 5\r\n".encode(encoding)
    assert settings_of(project, content, "pyproject.toml").test_timeout == 5


def test_settings_copied_from_a_web_page_are_read(project):
    settings = settings_of(
        project, 'test-command\xa0=\xa0"make\xa0test"\ntest-timeout = "30"\ncheck-timeout = inf'
    )
    assert (settings.test_command, settings.test_timeout, settings.check_timeout) == ("make test", 30, 10**6)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("test-timout = 5", "did you mean 'test-timeout'"),
        ('test-timeout = "soon"', "test-timeout: must be a number above 0"),
        ('levels = { typs = "warn" }', "did you mean 'types'"),
        ('levels = { types = "loud" }', "choose from block, warn, off"),
        ('levels = { "secrets/tokn" = "warn" }', "did you mean 'secrets/token'"),
        ('overrides = [{ levels = { lint = "off" } }]', "needs `paths`"),
        ('pass-env = "DB=secret"', "names of variables alone, not 'DB=...'"),
        ("exclude = '^docs/.*$'", "a regular expression"),
        ('carry = "../data"', "leads outside"),
        ('generated = "!a.py"', "matches nothing"),
        pytest.param(f'exclude = "{"{a,b}" * 40}"', "over the limit", id="braces"),
        ("exclude = [1]", "a list of strings"),
        ('checks = [{ name = "x" }]', "given as `run`"),
        ('agent = "make"', "a repository can't set 'agent'"),
        ('base-url = "http://localhost"', "a repository can't set 'base-url'"),
        ("exclude = [", "not valid TOML"),
        pytest.param("x = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("x = " + "[" * 101 + "]" * 101, "100 levels", id="just too deep"),
        pytest.param("a." * 100_000 + "a = 1", "100 levels", id="long key"),
        pytest.param("#" * 2**20 + "\n", "over the limit", id="large"),
    ],
)
def test_a_broken_setting_names_its_cause(project, content, said):
    with pytest.raises(BadInput, match=said):
        settings_of(project, content)


def test_a_broken_pyproject_without_our_table_does_not_stop_its_repair(project):
    assert settings_of(project, "[project", "pyproject.toml").exclude == ()


def test_the_users_own_file_may_name_a_model():
    user_settings_file().parent.mkdir(parents=True)
    user_settings_file().write_text('model = "ollama:small"\n[prices]\n"ollama:small" = [0, 1.5]\n')
    assert (user_settings().model, user_settings().prices) == ("ollama:small", {"ollama:small": (0, 1.5)})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("shop/, api/", ("shop/", "api/")),
        ("shop, api", ("shop", "api")),
        ("shop/ api/*.py", ("shop/", "api/*.py")),
        ("\n  shop/\n  api\n", ("shop/", "api")),
        ("src/{a,b}/*.{py,pyi}", ("src/a/*.py", "src/a/*.pyi", "src/b/*.py", "src/b/*.pyi")),
        ("src\\shop\\", ("src/shop/",)),
        ("src//./shop", ("src/shop",)),
        (".", ("*",)),
        ("a,b.csv", ("a", "b.csv", "a,b.csv")),
        ("My notes/old.txt", ("My notes/old.txt",)),
        ("[,;]*", ("[,;]*",)),
        ("{{cookiecutter.name}}/", ("{{cookiecutter.name}}/",)),
    ],
)
def test_patterns_are_read_as_meant(typed, meant):
    assert patterns(typed) == meant


def test_names_are_read_as_meant(project):
    settings = settings_of(project, 'pass-env = "DB_URL, $HOME ${TZ}"\nlevels = { "lint/*" = "warn" }')
    assert (settings.pass_env, settings.level("lint/F401")) == (("DB_URL", "HOME", "TZ"), "warn")
