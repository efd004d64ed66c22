"""A secret is planted in every input of a run, and looked for in every output and stored byte."""

import base64
import random
import re
import string
import zlib

import pytest

from fixer_bot.commands.review import run_review
from fixer_bot.repo.repository import Location
from fixer_bot.settings.options import ReviewOptions
from tests.commands.hook.test_turn import begin
from tests.memory.shop import CART, FIXED, bytes_under, command

PLACES = (
    *("title", "body", "hint", "branch", "far_above", "context", "added", "wide", "file_name"),
    *("passed", "inherited", "settings_file", "carried", "module", "reason"),
)
# It prints what it can reach, from the middle and in base64, so that no pattern would know it.
CHECK = """
test -f fail || exit 0
for value in "$GIVEN" $(cut -d'"' -f2 settings.py .env); do
    echo "got $(echo "$value" | cut -c7-30) and $(printf %s "$value" | base64)"
done
echo "KeyError: $(cut -d'"' -f2 client.py | cut -c7-30)"
exit 1
"""
SETTINGS = """
levels = { types = "off", signatures = "off", scope = "off", secrets = "%s" }
checks = "sh check.sh"
pass-env = "GIVEN"
carry = ".env"
"""


def unpacked(data):
    """The bytes, with what git's binary patches in them hold."""
    hunks = re.findall(rb"literal \d+\n((?:[A-Za-z][!-~]+\n)+)", data.replace(b"\\n", b"\n"))
    packed = (b"".join(base64.b85decode(line[1:]) for line in hunk.split()) for hunk in hunks)
    return data + b"".join(zlib.decompressobj().decompress(part).replace(b"\0", b"") for part in packed)


@pytest.mark.parametrize(("seed", "level"), [(1, "block"), (2, "off")])
def test_no_twelve_characters_of_a_secret_come_out(project, tmp_path, seed, level):
    chance = random.Random(seed)
    planted = {place: "".join(chance.choices(string.ascii_letters + string.digits, k=36)) for place in PLACES}
    token = {place: f"ghp_{value}" for place, value in planted.items()}
    url = f"postgresql+psycopg2://reporting_service_account:{planted['far_above']}@db.corp.net/shop"
    above = f'DATABASE_URL = "{url}"\n' + "\n" * 8
    near = f'    key = "{token["context"]}"\n    return price'
    files = {
        "cart.py": above + CART.replace("    return price", near),
        "settings.py": f'SECRET_KEY = "{planted["settings_file"]}"\n',
        "client.py": f'API_KEY = "{planted["module"]}"\n',
        ".env": f'API_KEY="{planted["carried"]}"\n',
    }
    project.commit(files | {".gitignore": ".env\n", "check.sh": CHECK, ".fixer-bot.toml": SETTINGS % level})
    project.git("checkout", "-qb", f"fix/{token['branch']}")
    edits, out = tmp_path / "edits", tmp_path / "out"
    edits.mkdir()
    (edits / "cart.py").write_text(above + FIXED.replace("    return price", near) + f"# {token['added']}\n")
    (edits / "wide.ini").write_bytes(f"token = {token['wide']}\r\n".encode("utf-16"))
    (edits / token["file_name"]).touch()
    (edits / "fail").write_text("yes\n")
    (tmp_path / "issue.md").write_text(f"{'word ' * 15}{token['title']} fails\n\nWith {token['body']}\n")
    revision = '[ -f fail ] && echo "${SHOP_API_KEY#?????}" && exit 1'
    agent = f'cat "$FIXER_BOT_PROMPT" >> {out}/prompts; {revision}; cp {edits}/* .'
    flags = ("--hint", token["hint"], "--out", out, "--log-file", out / "log", "--format", "json")
    env = {"GIVEN": planted["passed"], "SHOP_API_KEY": planted["inherited"]}

    done = project.run(tmp_path / "issue.md", "--agent", agent, *flags, env=env)

    assert done.returncode == 1 and "got [masked-secret] and [masked-secret]" in done.stdout, done.stdout
    assert "exit 1:\\n[masked-secret]" in done.stdout
    shown = [done.stdout, done.stderr]
    for args in (
        ("reject", "last", "--reason", token["reason"]),
        ("show", "last", "--html", out / "page.html"),
        *(("show", "last", *view) for view in ([], ["--patch"], ["--format=json"], ["--format=sarif"])),
        *(("runs",), ("retro",), ("memory", "export"), ("memory", "context")),
    ):
        shown.append(command(project, *args).output)
    everything = unpacked(
        "\n".join(shown).encode() + bytes_under(out) + bytes_under(project.root / ".git/fixer-bot")
    )
    leaks = []
    for place, value in planted.items():
        for form in (value.encode(), base64.b64encode(value.encode())):
            if any(form[at : at + 12] in everything for at in range(len(form) - 11)):
                leaks.append(place)
    assert leaks == []


def fresh(seed):
    """No other test's, since what one has met stays known to this process."""
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=36))


def test_a_review_without_the_secrets_reviewer_repeats_none(project, tmp_path, monkeypatch):
    added, passed, reported = map(fresh, ("added", "passed", "reported"))
    monkeypatch.setenv("GIVEN", passed)
    check = f"test -f new.py || exit 0; echo $GIVEN $(cut -c16-40 new.py) $(tail -c20 {tmp_path}/i.md); false"
    project.commit({".fixer-bot.toml": f'checks = "{check}"\npass-env = "GIVEN"\n'})
    project.write({"new.py": f'API_KEY = "{added}"\n'})
    (tmp_path / "i.md").write_text(f"# It fails\n\nWith ghp_{reported}")

    review = run_review(ReviewOptions(project.root, only=("policy",), issue=tmp_path / "i.md"))

    assert "[masked-secret] [masked-secret] [masked-secret]" in str(review.findings)


def test_a_prompt_is_stored_without_the_projects_secrets(project):
    tracked, ignored = fresh("tracked"), fresh("ignored")
    project.commit({"client.py": f'API_KEY = "{tracked}"\n', ".gitignore": ".env\n"})
    project.write({".env": f"SHOP_TOKEN={ignored}\n"})

    begin(project, f"Why does {tracked} give 401, when {ignored[:20]} works?")

    stored = bytes_under(Location.find(project.root).cache / "conversations")
    assert b"Why does [masked-secret] give 401, when [masked-secret] works?" in stored
