import pytest

from fixer_bot.errors import CannotFinish
from fixer_bot.settings import regexes


@pytest.mark.parametrize("pattern", [r"migrations/", r"^(\w+/)*migrations/"])
def test_a_pattern_for_paths_is_searched_for(pattern):
    assert regexes.is_found_in(pattern, "shop/migrations/0001.py")
    assert not regexes.is_found_in(pattern, "shop/models.py")


def test_one_that_would_never_end_is_stopped_and_named(monkeypatch):
    monkeypatch.setattr(regexes, "_FOR_A_PATH", 0.2)
    with pytest.raises(CannotFinish, match=r"`.*build/` did not end"):
        regexes.is_found_in(r"^(\w+/?)*build/", "shop/a_rather_long_name_for_a_module_of_the_shop.py")
