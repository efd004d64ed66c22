"""A quick, seeded part of benchmarks/fuzz.py."""

import pytest
from hypothesis import given

from benchmarks.fuzz import PARSERS
from fixer_bot.errors import BadInput
from fixer_bot.generators.model.edits import EditFailed


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_is_read_or_refused_in_words(name):
    @given(PARSERS[name].damaged())
    def check(text):
        try:
            PARSERS[name].read(text)
        except (BadInput, EditFailed) as refusal:
            assert len(str(refusal).split()) > 3

    check()
