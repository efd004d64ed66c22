"""A pytest plug-in that drops each `filterwarnings` line that would keep this pytest from starting.

A project's settings often name a class that the installed version of a package lacks. The plug-in is loaded
on its own, so it imports nothing from beside it. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

from typing import Any, Iterator

import _pytest.config
import pytest


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Iterator[None]:
    if early_config.pluginmanager.has_plugin("warnings"):
        filters = early_config.getini("filterwarnings")
        filters[:] = filter(_is_readable, filters)
    yield


def _is_readable(line: str) -> bool:
    if not hasattr(_pytest.config, "parse_warning_filter"):  # it came with pytest 6.1
        return True
    try:
        _pytest.config.parse_warning_filter(line, escape=False)
    except Exception:
        return False
    return True
