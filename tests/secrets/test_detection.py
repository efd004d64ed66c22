"""What counts as a credential. Every fake one is assembled here, so that none stands whole."""

import base64
import json
import random
import string
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixer_bot.secrets.detection import find_credentials
from fixer_bot.secrets.masking import MASK, mask, remember


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


HEX = "0123456789abcdef"
TOKENS = {
    "GitHub": "ghp_" + noise(36),
    "GitHub fine-grained": "github_pat_" + noise(22) + "_" + noise(59),
    "GitLab": "glpat-" + noise(20),
    "Anthropic": "sk-ant-api03-" + noise(93),
    "OpenAI project": "sk-proj-" + noise(100),
    "Hugging Face": "hf_" + noise(34, string.ascii_letters),
    "Google": "AIza" + noise(35),
    "npm": "npm_" + noise(36),
    "AWS": "AKIA" + noise(16, string.ascii_uppercase),
    "Slack": "xoxb-" + "123456789012-" * 2 + noise(24),
    "Stripe": "sk_live_" + noise(24),
    "SendGrid": "SG." + noise(22) + "." + noise(43),
    "JWT": ".".join([encoded({"alg": "HS256"}), encoded({"sub": "shop"}), noise(43)]),
}


def values(text, path="app.py"):
    return [each.value for each in find_credentials(text, path)]


@pytest.mark.parametrize("token", TOKENS.values(), ids=TOKENS)
@pytest.mark.parametrize("form", ['x = connect("@")', "# was @", "curl -d t=@ host", '"a\\n@"'])
def test_a_token_is_found_and_masked_whole_wherever_it_stands(token, form):
    assert values(form.replace("@", token)) == [token]
    assert mask(form.replace("@", token)) == form.replace("@", MASK)


WEAK, STRONG = "Tr0ub" + "4dor&3", noise(24)


@pytest.mark.parametrize(
    ("path", "form", "value"),
    [
        ("app.py", 'password = "@"', WEAK),
        ("app.py", 'self.db_password: str | None = "@"', "hunt" + "er2"),
        ("app.py", 'connect(host, passwd="@")', "sword" + "fish"),
        ("app.py", 'CONFIG = {"apiKey": "@"}', STRONG),
        ("app.py", 'os.environ["API_TOKEN"] = "@"', STRONG),
        ("app.py", 'token = os.getenv("TOKEN") or "@"', STRONG),
        ("app.py", 'SECRET_KEY = (\n    "@"\n)', STRONG),
        ("app.py", 'SECRET_KEY = SecretStr("@")', noise(32, HEX)),
        ("app.py", 'if "@" == password: ...', "hunt" + "er2"),
        ("app.py", 'get(url, auth=("admin", "@"))', WEAK),
        ("app.py", 'dsn = "host=db password=@ port=1"', "hunt" + "er22"),
        ("app.py", 'url = "amqp://shop:@' + '@queue/"', "Pa55!" + "word"),
        ("app.py", 'x = b64decode("@")', base64.b64encode(TOKENS["GitHub"].encode()).decode()),
        ("tests/test_app.py", 'API_KEY = "@"', STRONG),
        ("app.py", 'API_KEY = """\n@\n"""', STRONG),
        ("app.py", 'AWS_SECRET = "@"', f"/{STRONG}/{STRONG}"),
        ("app.py", 'password = "@"', "Enter" + "prise#2024"),
        ("run.sh", "PGPASSWORD=@ psql", "Xk9m" + "P2vLq"),
        (".env", "export DB_PASSWORD=@", WEAK),
        ("app.ini", "[db]\npassword = @\n", "sword" + "fish"),
        ("app.yaml", "db:\n  password: @  # live\n", WEAK),
        ("pom.xml", "  <password>@</password>", WEAK),
        (".npmrc", "//host/:_authToken=@", STRONG),
        ("Dockerfile", "ENV API_KEY=@", STRONG),
        ("app.go", 'apiKey := "@"', STRONG),
        ("app.py", 'password: str = Field(default="@")', WEAK),
        ("app.py", 'parser.add_argument("--password", type=str, default="@")', WEAK),
        ("app.py", 'API_KEYS = {"live": "@"}', noise(32, HEX)),
        ("app.py", 'jwt.encode(claims, "@", algorithm="HS256")', noise(32, HEX)),
        ("app.py", 'JWT_SECRET = "@"', "super" + "secret"),
        ("Dockerfile", "ENV API_KEY @", STRONG),
        ("pod.yaml", "env:\n- name: DB_PASSWORD\n  value: @\n", WEAK),
        ("web.config", '<add key="ApiKey" value="@"/>', noise(32, HEX)),
        ("users.sql", "CREATE USER shop WITH PASSWORD '@';", WEAK),
        (".netrc", "machine host login shop password @", WEAK),
        ("run.sh", "curl -s -u shop:@ host", WEAK),
    ],
)
def test_a_value_is_known_by_its_name(path, form, value):
    text = form.replace("@", value, 1)
    assert values(text, path) == [value]


@pytest.mark.parametrize(
    "form", ['"{}" "{}"', '"{}" + "{}"', '(\n  "{}"\n  "{}"\n)', '"".join(["{}", "{}"])']
)
def test_a_token_in_pieces_is_found_and_masked(form):
    token = TOKENS["GitHub"]
    text = "x = " + form.format(token[:20], token[20:])
    assert values(text) == [token]
    assert token[4:20] not in mask(text)
    assert token[20:] not in mask(text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("app.py", 'password = "test"'),
        ("app.py", 'api_key = "your-api-key-here"'),
        ("app.py", 'api_key = "<API KEY>"'),
        ("app.py", 'api_key = "sk-..."'),
        ("app.py", 'SECRET_KEY = "change-me-in-production"'),
        ("app.py", 'password = "{password}"'),
        ("app.py", 'API_KEY = "SHOP_API_KEY"'),
        ("app.py", 'labels = {"password": "Enter your password"}'),
        ("app.py", "login(password=password1)"),
        ("app.py", 'token = "NAME"; key = "user_id_2024"'),
        ("app.py", 'password = "pbkdf2_sha256$260000$' + noise(40) + '"'),
        ("app.py", f'COMMIT = "{noise(40, HEX)}"'),
        ("app.py", 'key = "123e4567-e89b-12d3-a456-426614174000"'),
        ("app.py", 'TENANT_ID = "123e4567-e89b-12d3-a456-426614174000"'),
        ("app.py", f'DIGITS = "{string.ascii_letters}"'),
        ("app.py", 'x = "' + base64.b64encode(b"\x89PNG" + random.Random(1).randbytes(60)).decode() + '"'),
        ("tests/test_app.py", 'login(password="hunt' + 'er2")'),
        ("app.py", 'secret = "projects/123/secrets/db"'),
        ("app.py", 'password = "testpass123"'),
        ("app.py", 'has_password == "enabled"'),
        ("app.yaml", "secret: shop-tls-v2"),
        ("rules.toml", 'API_KEY = "%hex:32%"'),
        ("uv.lock", f'secret = "{noise(40)}"'),
        (".secrets.baseline", f'"hashed_secret": "{noise(40, HEX)}"'),
        (".env", "DB_PASSWORD=${DB_PASSWORD}"),
        ("ci.yml", "token: ${{ secrets.TOKEN }}"),
        ("notes.txt", "password: forgotten"),
        ("app.py", 'COMMON_PASSWORDS = ["qwerty123", "letmein1"]'),
        ("run.sh", 'curl -u "shop:$PASSWORD" host'),
        ("notes.txt", "The login and password fields are required."),
    ],
)
def test_placeholders_names_and_hashes_pass(path, text):
    assert values(text, path) == []


def test_a_private_key_is_masked_and_the_patch_keeps_its_shape():
    lines = [
        "-----BEGIN EC " + "PRIVATE KEY-----",
        noise(64),
        noise(63),
        noise(10) + "==",
        "-----END EC PRIVATE KEY-----",
    ]
    masked = mask("".join(f"+{line}\n" for line in lines))
    assert masked.split("\n") == [f"+{lines[0]}", *[f"+{MASK}"] * 3, f"+{lines[-1]}", ""]


def test_a_token_is_found_at_the_end_of_a_very_long_line():
    assert values("x = '" + noise(200_000) + " " + TOKENS["GitHub"] + "'") == [TOKENS["GitHub"]]


def test_a_remembered_value_is_masked_with_nothing_around_it():
    remember("plain" + "looking9")
    assert mask("KeyError: plain" + "looking9") == f"KeyError: {MASK}"


def test_a_password_said_in_prose_is_masked_and_code_is_not():
    assert mask("Password hunt" + "er22x is committed") == f"Password {MASK} is committed"
    code = "if password is b64decode(text): ...  # the password field"
    assert mask(code) == code


def test_ordinary_code_never_loads_detect_secrets():
    script = (
        "import sys, pathlib, json\nfrom fixer_bot.secrets.masking import mask\n"
        "source = pathlib.Path(json.decoder.__file__).read_text()\n"
        "assert mask(source) == source and 'detect_secrets' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


PIECES = [
    "password",
    " = ",
    '"',
    "'",
    "\n",
    "+",
    "://",
    ":",
    "@",
    "BEGIN PRIVATE KEY",
    "\udc80",
    STRONG,
    "é",
    " ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.lists(st.sampled_from(PIECES), max_size=12))
def test_masking_hides_a_token_in_any_text_and_keeps_its_lines(before, after):
    text = f"{''.join(before)} {TOKENS['GitHub']} {''.join(after)}"
    assert TOKENS["GitHub"][4:] not in mask(text)
    assert mask(text).count("\n") == text.count("\n")
