import hashlib
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from fixer_bot.errors import CannotFinish
from fixer_bot.reviewers.secrets import Secrets, scanning
from fixer_bot.secrets.detection import find_credentials
from fixer_bot.secrets.masking import mask

TOKEN = "ghp_" + 3 * "q7Zk2Lm9Xw4R"
OTHER = "ghp_" + "R4wX9mL2kZ7q" * 3
PASSWORD = "v3ry" + "Qu1et!"


def places(verdict):
    return [finding.place for finding in verdict.findings]


def baseline(path, value, **settings):
    entry = {"hashed_secret": hashlib.sha1(value.encode()).hexdigest(), "line_number": 1}
    return {".secrets.baseline": json.dumps({"results": {path: [entry]}, **settings})}


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("app.py", f'client = connect("{TOKEN}")\n'.encode()),
        ("app.py", f'# café\nx = "{TOKEN}"\n'.encode("latin-1")),
        ("app.txt", f"{TOKEN}\r\n".encode("utf-16")),
        ("app.txt", f"{TOKEN}\r\n".encode("utf-16-le")),
        ("app.bin", b"\0\1" + TOKEN.encode() + b"\0"),
        ("poetry.lock", TOKEN.encode()),
        ("style.css", TOKEN.encode()),
        ("swagger.json", TOKEN.encode()),
    ],
)
def test_no_kind_of_file_hides_a_token(project, path, content):
    verdict = project.review(Secrets(), {path: content})
    assert [(each.rule, each.path) for each in verdict.findings] == [("secrets/token", path)]
    assert TOKEN not in repr(verdict)


def test_a_second_token_is_not_taken_for_the_first(project):
    project.write({"a.py": f'a = "{TOKEN}"\n'})
    assert places(project.review(Secrets(), {"a.py": f'a = "{TOKEN}"\nb = "{OTHER}"\n'})) == ["a.py:2"]
    assert places(project.review(Secrets(), {"a.py": f'a = "{OTHER}"\n'})) == ["a.py:1"]


def test_a_moved_secret_is_not_new_and_a_copy_is(project):
    project.write({"a.py": f'x = 1\npassword = "{PASSWORD}"\n'})
    line = f'DB_PASSWORD = "{PASSWORD}"\n'
    assert places(project.review(Secrets(), {"a.py": "x = 1\n", "b.py": line})) == []
    assert places(project.review(Secrets(), {"b.py": line})) == ["b.py:1"]


def test_a_private_key_whose_body_changes_is_new(project):
    def key(body):
        return (
            "-----BEGIN "
            + "PRIVATE KEY-----\n"
            + f"{TOKEN[4:]}\n" * 9
            + f"{body}\n-----END PRIVATE KEY-----\n"
        )

    project.write({"id.pem": key(TOKEN[4:])})
    assert places(project.review(Secrets(), {"id.pem": key(OTHER[4:])})) == ["id.pem:2"]


def test_only_a_person_can_allowlist(project):
    files = {"a.py": f'# pragma: allowlist nextline secret\nx = "{TOKEN}"\n'}
    assert places(project.review(Secrets(), files)) == ["a.py:2"]
    assert places(project.review(Secrets(), files, author="person")) == []
    after_code = {"a.py": "y = 1  " + files["a.py"]}
    assert places(project.review(Secrets(), after_code, author="person")) == ["a.py:2"]


def test_the_baseline_of_the_base_is_honoured_and_the_patchs_is_not(project):
    files = {"a.py": f'password = "{PASSWORD}"\n'}
    assert places(project.review(Secrets(), files | baseline("a.py", PASSWORD))) == ["a.py:1"]
    project.write(baseline("a.py", PASSWORD))
    assert places(project.review(Secrets(), files)) == []


def test_a_baselined_token_does_not_cover_others_of_its_kind(project):
    project.write(baseline("a.py", "ghp"))
    assert places(project.review(Secrets(), {"a.py": f'a = "{TOKEN}"\n'})) == []
    project.write({"a.py": f'a = "{TOKEN}"\n'})
    assert places(project.review(Secrets(), {"a.py": f'a = "{OTHER}"\n'})) == ["a.py:1"]


def test_a_baseline_runs_no_code_and_nothing_is_verified(project, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *args, **options: pytest.fail("opened a socket"))
    filters = [
        {"path": "detect_secrets.filters.common.is_ignored_due_to_verification_policies", "min_level": 2},
        {"path": f"file://{project.root}/own.py::skip"},
    ]
    project.write({"own.py": "raise SystemExit", **baseline("b.py", "x", filters_used=filters)})
    assert places(project.review(Secrets(), {"a.py": 'x = "sk_live_' + TOKEN[4:28] + '"\n'})) == ["a.py:1"]


def test_a_broken_baseline_accepts_nothing_and_says_so(project):
    project.write({".secrets.baseline": "<<<<<<<"})
    verdict = project.review(Secrets(), {"a.py": f'a = "{TOKEN}"\n'})
    assert verdict.status == "failed"
    assert ".secrets.baseline" in verdict.detail


def test_a_removed_secret_is_masked_from_then_on(project):
    value = "Gone" + "4Good!"
    project.write({"app.ini": f"password = {value}\n"})
    assert project.review(Secrets(), {"app.ini": ""}).status == "passed"
    assert value not in mask(f"login failed for {value}")


def test_a_reported_secret_must_go(project):
    project.write({"a.py": f'a = "{TOKEN}"\n', "b.py": "b = 1\n"})
    issue = "A token is hard-coded in a.py"
    assert project.review(Secrets(), {"a.py": "a = None\n"}, issue).evidence == "finding"
    assert places(project.review(Secrets(), {"b.py": "b = 2\n"}, issue)) == ["a.py:1"]
    moved = {"a.py": "a = None\n", "b.py": f'b = 1\na = "{TOKEN}"\n'}
    assert places(project.review(Secrets(), moved, issue)) == ["b.py:2"]


def test_too_much_text_is_refused_and_not_passed(project, monkeypatch):
    monkeypatch.setattr(scanning, "SIZE_LIMIT", 10)
    with pytest.raises(CannotFinish, match="exclude"):
        project.review(Secrets(), {"data.csv": "1,2,3\n" * 10})


def test_threads_scan_side_by_side():
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(find_credentials, [TOKEN] * 20))


def test_an_agents_secret_is_neither_shown_nor_kept(project, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    project.commit({"app.py": "client = None\n", "issue.md": "Set `client` in app.py\n"})
    agent = f"printf 'client = \"%s%s\"\\n' {TOKEN[:9]} {TOKEN[9:]} > app.py"
    done = project.run("fix", "issue.md", "--agent", agent, "--max-revisions", 0, "--format", "json")
    assert done.returncode == 1
    assert "secrets/token" in done.stdout
    assert TOKEN not in done.stdout + done.stderr
    assert not [
        file for file in tmp_path.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()
    ]
