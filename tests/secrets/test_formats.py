"""Tokens are drawn from the shapes as the test runs, so that none stands here."""

import base64
import binascii
import random
import string
import textwrap
import zlib

import pytest

from benchmarks.secret_samples import drawn
from fixer_bot.secrets.detection import find_credentials
from fixer_bot.secrets.formats import formats, tokens
from fixer_bot.secrets.masking import mask
from tests.secrets.test_detection import noise, values


def kinds(text):
    return [kind for kind, _, _ in tokens(text)]


def test_every_format_is_found_with_no_name_and_masked_whole():
    for format in formats():
        token = drawn(format.pattern.pattern, random.Random(format.kind))
        assert len(format.mark) > 0 and format.mark in token, format.kind
        if not format.needs_checksum:
            assert format.kind in kinds(f"# was {token}."), format.kind
            assert mask(f"got {token} there") == "got [masked-secret] there", format.kind


def base62(number):
    digits = string.digits + string.ascii_uppercase + string.ascii_lowercase
    return "".join(digits[number // 62**place % 62] for place in reversed(range(6)))


def test_a_checksum_tells_a_real_token_from_one_that_looks_made_up():
    body = "xxxxxx" + noise(24)
    assert kinds(f"ghp_{body}{base62(zlib.crc32(body.encode()))}") == ["GitHub token with a valid checksum"]
    assert kinds(f"ghp_{body}{noise(6)}") == []
    grafana, bitbucket = f"glsa_{noise(32)}", f"ATBB{noise(24)}"
    assert "checksum" in kinds(f"{grafana}_{zlib.crc32(grafana.encode()).to_bytes(4, 'little').hex()}")[0]
    assert "checksum" in kinds(f"{bitbucket}{zlib.crc32(bitbucket.encode()):08X}")[0]


def test_a_shape_that_fits_much_else_needs_its_checksum():
    seed = b"\x95\0" + random.Random(1).randbytes(32)
    checksum = binascii.crc_hqx(seed, 0)
    for ending, expected in ((checksum, 1), (checksum ^ 1, 0)):
        written = base64.b32encode(seed + ending.to_bytes(2, "little")).decode().rstrip("=")
        assert len(kinds(written)) == expected


PASSWORD = "Xk9m" + "P2vLq7"


@pytest.mark.parametrize(
    "form",
    [
        "mysqldump -u shop -p@ shop",
        'run(["mysql", "-u", "shop", "-p@"])',
        "sshpass -p '@' ssh host",
        "docker login -u shop \\\n  -p @ registry",
        'run(["twine", "upload", "--password", "@"])',
        "keytool -list -storepass @",
        "redis-cli -h db -a @ ping",
        "echo 'root:@' | chpasswd",
        "openssl rsa -passin pass:@",
        'ConvertTo-SecureString "@" -AsPlainText -Force',
        "create user shop identified with caching_sha2_password by '@';",
        "CREATE USER shop IDENTIFIED BY @;",
        "alter role shop with encrypted password '@';",
        "CREATE LOGIN shop WITH PASSWORD = N'@';",
    ],
)
def test_a_password_in_a_command_or_in_sql(form):
    assert values(form.replace("@", PASSWORD), "deploy") == [PASSWORD]


def test_a_signed_url_blocks_except_in_tests_and_manuals():
    signature = noise(64, "0123456789abcdef")
    url = f'get("https://bucket.host/a.csv?X-Amz-Expires=600&X-Amz-Signature={signature}")'
    assert (values(url), values(url, "tests/test_a.py")) == ([signature], [])


DER = b"0\x82\x01\x2c\x02\x01\x000\r" + random.Random(1).randbytes(295)
LINES = textwrap.wrap(base64.b64encode(DER).decode(), 64)
PEM = ["-----BEGIN " + "PRIVATE KEY-----", *LINES, "-----END PRIVATE KEY-----"]
ENCODED = base64.b64encode("\n".join(PEM).encode()).decode()


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"2026-01-05 12:00:0{number} INFO [tls] {line}\n" for number, line in enumerate(PEM)),
        "".join(f"// {line}\n" for line in PEM),
        "".join(f" * {line}\n" for line in PEM),
        f"loaded {' '.join(PEM)} from disk",
        f"blob = '{''.join(LINES)}'",
        f"data:\n  tls.pem: {ENCODED}\n  other: 1\n",
        "data:\n  tls.pem: |\n" + textwrap.indent(textwrap.fill(ENCODED, 76), "    ") + "\n  other: 1\n",
    ],
    ids=["log", "slashes", "stars", "one line", "no armour", "encoded", "encoded and wrapped"],
)
def test_a_private_key_in_another_form_is_found_once_and_masked_whole(text):
    assert [found.rule for found in find_credentials(text, "a.yaml")] == ["secrets/private-key"]
    masked = mask(text)
    assert not any(line[:12] in masked for line in (*LINES, *textwrap.wrap(ENCODED, 76)))
    assert ("other: 1" in masked) == ("other: 1" in text)


def test_a_token_or_a_connection_string_in_base64():
    for plain in ("npm_" + noise(36), f"postgres://shop:{PASSWORD}@db.internal/shop"):
        encoded = base64.b64encode(plain.encode()).decode()
        assert values(f"data:\n  one: {encoded}\n", "a.yaml") == [encoded]


@pytest.mark.parametrize(
    "text",
    [
        f"password: Ag{noise(700)}",
        f"password: ENC[AES256_GCM,data:{noise(20)},iv:{noise(43)}=,tag:{noise(22)}==,type:str]",
        f"api_key: vault:v1:{noise(60)}",
        f"password: '{{cipher}}{noise(64)}'",
        f"secret: gAAAAAB{noise(100)}",
        f"encrypted_password: {noise(44)}",
        "existingSecret: shop-db-2024",
        "secretName: shop-tls-7f9c2b5d4k",
        "secret: prod/shop/db-password",
        "password: op://prod/db/password",
        "password: vault:secret/data/shop#password",
        "password: '{{resolve:secretsmanager:shop-db}}'",
        "password: '@Microsoft.KeyVault(VaultName=shop;SecretName=db2)'",
        "run: mysql -u root -p shop_2024",
        'run: docker login -u shop -p "$PASSWORD" registry',
        "run: tool --password-stdin --token ${TOKEN} --password <password>",
        "help: Use the --password option to log in",
        "sql: ALTER USER shop IDENTIFIED BY %s",
        "note: rows are identified by sha256 or by 'natural key'",
        f"ca.crt: {base64.b64encode(b'-----BEGIN CERTIFICATE----- ' + noise(64).encode()).decode()}",
        f"stripe: pk_live_{noise(24)}",
        "call: api-reference-for-v2 hf_load_pretrained_model_from_the_hub_v2 sk-ant-" + "0" * 30,
    ],
    ids=lambda text: text[:30],
)
def test_ciphertext_and_the_name_of_a_secret_pass(text):
    assert values(f"{text}\n", "deploy.yaml") == []
