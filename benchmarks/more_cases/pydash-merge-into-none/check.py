from types import SimpleNamespace

from pydash import merge, merge_with, set_

target = {"a": {"b": 1}}
assert merge(target, {"a": {"c": 2}}) is target and target == {"a": {"b": 1, "c": 2}}
assert merge({}, {"a": 1}) == {"a": 1}
assert merge([], [1]) == [1]
assert merge({"a": None}, {"a": {"b": 1}}) == {"a": {"b": 1}}
assert merge({"a": 1}, None) == {"a": 1}
assert merge(SimpleNamespace(a=1), {"a": 2, "b": None}) == SimpleNamespace(a=2, b=None)
assert set_(SimpleNamespace(), "a", 1).a == 1

# The fault
assert merge(None, {"retries": 3}) is None
assert merge(None, {"a": {"b": 1}}, {"c": [1]}) is None
assert merge_with(None, {"a": 1}, lambda old, new: None) is None
