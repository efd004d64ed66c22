"""The project that the stored files were made in. They hold digests of these bytes, so never edit them."""

from pathlib import Path

STORED = Path(__file__).with_name("stored") / "0.1.0"
BUGGY = "def add(a: int, b: int) -> int:\n    return a - b\n"
FIXED = "def add(a: int, b: int) -> int:\n    return a + b\n"
GOODBYE = 'def greet() -> str:\n    return "Goodbye"\n'
HELLO = 'def greet() -> str:\n    return "Hello"\n'
FILES = {
    ".fixer-bot.toml": '[levels]\ntypes = "off"\n',
    "calc.py": BUGGY,
    "words.py": GOODBYE,
    "add.md": "# add subtracts\n\n```python\nfrom calc import add\nassert add(2, 3) == 5\n```\n",
    "greet.md": (
        "# greet says goodbye\n\n```python\nfrom words import greet\nassert greet() == 'Hello'\n```\n"
    ),
}
