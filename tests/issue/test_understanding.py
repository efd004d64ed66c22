"""Reading an issue, without running anything: its sentences, its claims and its blocks."""

import pytest

from fixer_bot.issue.claims import claims_in
from fixer_bot.issue.document import blocks_of
from fixer_bot.issue.example.terminals import Entry, shell_entries
from fixer_bot.issue.sentences import sentences_of


@pytest.mark.parametrize(
    ("prose", "sentences"),
    [
        ("One. Two?\nThree", ["One.", "Two?", "Three"]),
        ("It gives `a. b`, e.g. on 3.11. Why!", ["It gives `a. b`, e.g. on 3.11.", "Why!"]),
        ("Steps\n- one\n2. two\n\nthree\nmore", ["Steps", "one", "two", "three more"]),
        (" \n", []),
    ],
)
def test_prose_is_cut_into_sentences(prose, sentences):
    assert sentences_of(prose) == sentences


@pytest.mark.parametrize(
    ("sentence", "wanted"),
    [
        ("It should be `10`.", [("stated", "gives", "10")]),
        ("I expect the doubled number, `10`.", [("implied", "gives", "10")]),
        ("`10` would be better.", [("implied", "gives", "10")]),
        ("Version 1 returned 10.", [("possible", "gives", "1"), ("implied", "gives", "10")]),
        ("It should round for 10.", [("possible", "gives", "10")]),
        ("It gives 7 instead of 10.", [("possible", "gives", "7"), ("stated", "gives", "10")]),
        ("It should be three pages.", [("stated", "counts", "3")]),
        ("It _should_ mention `tea`.", [("stated", "includes", "tea")]),
        ("It should raise `KeyError`.", [("stated", "raises", "KeyError")]),
        ("I want `KeyError` not to be thrown.", [("stated", "completes", "KeyError")]),
        ("A KeyError should never be raised.", [("stated", "completes", "KeyError")]),
        ("It is ASC but should be DESC.", [("implied", "replaces", "DESC")]),
        (
            "The README says that it returns None.",
            [("stated", "gives", "None")],
        ),
        ("It raises KeyError.", []),
    ],
)
def test_every_value_is_a_claim_of_some_strength(sentence, wanted):
    claims = [claim for claim in claims_in(sentence) if claim.wanted]
    assert [(claim.strength, claim.relation, claim.value) for claim in claims] == wanted


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("Given this code.\nclass A(B):\n\tx = f(\n1)\nA().x\nIt is wrong.", "prose script prose"),
        (">>> f(1)\n2\nThe answer is wrong on my machine.\n>>> f(2)", "transcript prose transcript"),
        ('f(1).query\nThe query is this, with 4.2:\nSELECT "a" FROM "b"', "script prose output"),
        ("f(1) is odd\n\nNote: f(2)", "prose prose"),
        ("```\nimport a\na.f()\nOut[]: 3 4\n```", "script output"),
        ("```\n# a.py\nX = f()\n# b/c.py\nimport a\n```", "script=a.py script=b/c.py"),
        ("Save this as `a.toml`:\n```toml\nx = 1\n```", "prose file=a.toml"),
        ('```python title="a.py"\nf()\n```', "script=a.py"),
        ("Reading `a.txt` prints:\n```\n1 2\n```", "prose output"),
        ("On 1.10:\n```\n1 2\n```\nOn 1.9:\n```\n3 4\n```", "prose output prose output/older"),
        ("Expected:\n```\n$ shop 5\n10\n```", "command/wanted output/wanted"),
        ("Workaround:\n```\nf(2)\n```", "script/aside"),
    ],
)
def test_text_is_cut_into_blocks(text, blocks):
    def described(block):
        return (
            block.kind + (f"={block.path}" if block.path else "") + (f"/{block.role}" if block.role else "")
        )

    assert " ".join(map(described, blocks_of(text))) == blocks


@pytest.mark.parametrize(
    ("session", "entries"),
    [
        ("$ shop a \\\n  b\n7", [Entry("shop a b", "7")]),
        ("$ python -c 'f()'\n7", [Entry(code="f()", output="7")]),
        ("$ cat > a.py <<EOF\nf()\nEOF\n", [Entry(code="f()\n", path="a.py")]),
        ("$ shop > a.txt\n$ cat a.txt\n7", [Entry("shop > a.txt"), Entry("cat a.txt", "7")]),
        ("shop 1\n3\nshop 2", [Entry("shop 1", "3\n"), Entry("shop 2")]),
    ],
)
def test_a_shell_session_is_cut_into_entries(session, entries):
    assert list(shell_entries(session)) == entries
