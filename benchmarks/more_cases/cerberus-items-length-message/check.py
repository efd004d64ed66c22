from cerberus import Validator


def errors(value, **rules):
    validator = Validator({"point": {"type": "list", **rules}})
    validator.validate({"point": value})
    return validator.errors.get("point")


number = {"type": "integer"}
assert errors([1, 2], items=[number, number]) is None
assert errors([1, "x"], items=[number, number]) == [{1: ["must be of integer type"]}]
assert errors([1], minlength=2) == ["min length is 2"]
assert errors([1, 2], maxlength=1) == ["max length is 1"]

# The fault
assert errors([1, 2, 3], items=[number] * 2) == ["length of list should be 2, it is 3"]
assert errors([1], items=[number] * 4) == ["length of list should be 4, it is 1"]
assert errors([1] * 6, items=[{"type": "string"}]) == ["length of list should be 1, it is 6"]
