from pydash import merge, merge_with


def concat(old, new):
    return old + new if isinstance(old, list) else None


def add(old, new):
    return old + new if isinstance(old, int) else None


assert merge({"a": {"b": [1, 2]}}, {"a": {"b": [3], "c": 4}}) == {"a": {"b": [3, 2], "c": 4}}
assert merge_with({"a": [1]}, {"a": [2]}, concat) == {"a": [1, 2]}
assert merge_with({"a": {"b": 1}}, {"a": {"c": 2}}, concat) == {"a": {"b": 1, "c": 2}}

# The fault
a = {"tags": [1], "build": {"flags": ["-O2"]}}
b = {"tags": [2], "build": {"flags": ["-g"]}}
assert merge_with(a, b, concat) == {"tags": [1, 2], "build": {"flags": ["-O2", "-g"]}}
assert merge_with({"a": {"b": {"c": 1}}}, {"a": {"b": {"c": 2}}}, iteratee=add) == {"a": {"b": {"c": 3}}}
assert merge_with({"a": [{"n": 1}]}, {"a": [{"n": 2}]}, {"a": [{"n": 4}]}, add) == {"a": [{"n": 7}]}
