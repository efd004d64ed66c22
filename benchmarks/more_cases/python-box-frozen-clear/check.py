from box import Box, BoxError


def refuses(box, change):
    before = box.to_dict()
    try:
        change(box)
    except BoxError:
        return box.to_dict() == before
    return False


plain = Box({"a b": 1, "c": 2})
plain.clear()
assert plain == {} and not hasattr(plain, "a_b")
frozen = Box({"cpu": 2, "memory": 512}, frozen_box=True)
assert refuses(frozen, lambda box: box.__delitem__("cpu"))
assert frozen.copy() == frozen

# The fault
assert refuses(frozen, lambda box: box.clear())
nested = Box({"disk size": 1, "inner": {"a": 1}}, frozen_box=True)
assert refuses(nested, lambda box: box.inner.clear())
assert refuses(nested, lambda box: box.clear())
assert nested.disk_size == 1
