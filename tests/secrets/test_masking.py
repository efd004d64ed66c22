"""No twelve characters of a secret come out, however it was cut or encoded on its way."""

import base64
import random
import string
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixer_bot.repo.change import Change
from fixer_bot.secrets import known
from fixer_bot.secrets.masking import MASK, mask


@pytest.fixture(autouse=True)
def forgetting(monkeypatch):
    monkeypatch.setattr(known, "_values", set())
    monkeypatch.setattr(known, "_pieces", set())


def noise(seed, size=32, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=size))


def repeats(secret, text):
    return any(secret[at : at + 12] in text for at in range(len(secret) - 11))


ENCODINGS = [
    lambda text: text,
    lambda text: base64.b64encode(text.encode()).decode(),
    lambda text: text.encode().hex(),
    lambda text: quote(text, safe=""),
]


@given(
    st.integers(),
    st.sampled_from(ENCODINGS),
    st.text("ab:", max_size=4),
    st.integers(0, 20),
    st.integers(1, 20),
)
def test_a_known_secret_is_masked_however_it_is_encoded_and_cut(seed, encode, before, start, end):
    secret = noise(seed, alphabet=string.ascii_letters + string.digits + "/+!@")
    known.remember(secret)
    encoded = encode(before + secret)
    of_the_secret = encoded[len(encode(before)) + 4 : -4]
    assert not repeats(of_the_secret, mask(f"E  failed for {encoded[start:-end]} here"))


def test_a_piece_that_another_tool_cut_from_an_unknown_secret_is_masked():
    assert mask(f"assert '{noise(1, 12)}...{noise(4, 13)}' == ''") == f"assert '{MASK}...{MASK}' == ''"
    plain = "test_total_of_2_items...ok, ...HTTPResponseRedirect, 0x7f5a48c40d90..."
    assert mask(plain) == plain


@pytest.mark.parametrize(
    "text",
    ["shop/pricing.py:3", "a/pricing/rules.py", "pricing_rules", "secret: config/prod2.enc", "/srv/Data2/x"],
)
def test_an_ordinary_path_or_name_is_not_masked(monkeypatch, text):
    monkeypatch.setenv("APP_DATA", "/srv/Data2/x")
    monkeypatch.setenv("APP_PASSWORD", "pricing")
    known.remember_passed(["APP_*"])
    assert (mask(text), mask("denied for pricing")) == (text, f"denied for {MASK}")


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("Tr0ub4dor" + "3xyz", MASK),
        (f"mysql://shop:{noise(2, 14)}@db/shop", f"mysql://shop:{MASK}@db/shop"),
        *(
            (plain, plain)
            for plain in ("shop.settings.test", "Europe/Berlin", "en_GB.UTF-8", "http://localhost:80")
        ),
    ],
)
def test_what_pass_env_hands_over_is_masked_unless_it_is_a_plain_setting(monkeypatch, value, shown):
    monkeypatch.setenv("GIVEN", value)
    known.remember_passed(["GIVEN"])
    assert mask(value) == shown


def test_only_a_binary_patch_that_holds_a_secret_is_masked(project):
    base = project.context().base
    image = Change.between(base, base.edited({"a.png": b"\0" + random.Random(1).randbytes(999)})).patch
    settings = Change.between(
        base, base.edited({"a.ini": f"token = ghp_{noise(3, 36)}".encode("utf-16")})
    ).patch
    assert (mask(image), MASK in mask(settings)) == (image, True)
