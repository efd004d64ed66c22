from box import Box, BoxError


def settings(**options):
    return Box({"a": {"b": 1}, "items_": [{"c": 2}]}, box_dots=True, **options)


assert settings(default_box=True)["a.b"] == 1
assert settings(default_box=True)["items_[0].c"] == 2
assert settings(default_box=True)["a.c"] == {}
assert settings(default_box=True).get("x.y", 3) == 3
try:
    settings()["x.y"]
except (BoxError, KeyError):
    pass
else:
    raise AssertionError("a box without defaults must raise")

# The fault
assert Box(default_box=True, default_box_attr="unset", box_dots=True)["editor.font"] == "unset"
assert settings(default_box=True, default_box_attr=7)["x.y.z"] == 7
assert settings(default_box=True)["x.y"] == {}
assert settings(default_box=True)["a.c.d"] == {}
