"""The checksums that some providers end their tokens with, so that a scanner can be sure of one offline."""

import base64
import binascii
import string
import zlib

_BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase


def crc32_in_base62(token: str) -> bool:
    """GitHub and npm: six characters, for what stands between them and the prefix."""
    body = token.partition("_")[2]
    number = 0
    for digit in body[-6:]:
        number = number * len(_BASE62) + _BASE62.index(digit)
    return number == zlib.crc32(body[:-6].encode())


def crc32_in_hex(token: str) -> bool:
    """Atlassian: eight hex digits, for all before them."""
    return token[-8:].lower() == f"{zlib.crc32(token[:-8].encode()):08x}"


def crc32_reversed(token: str) -> bool:
    """Grafana: after the last `_`, with the lowest byte first."""
    checked, _, checksum = token.rpartition("_")
    return checksum.lower() == zlib.crc32(checked.encode()).to_bytes(4, "little").hex()


def crc16_in_base32(token: str) -> bool:
    """NATS: the last two bytes, with the lowest first."""
    data = base64.b32decode(token + "=" * (-len(token) % 8))
    return data[-2:] == binascii.crc_hqx(data[:-2], 0).to_bytes(2, "little")
