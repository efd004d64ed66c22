from box import Box

box = Box(default_box=True)
getattr(box, "_repr_html_", None)
getattr(box, "__wrapped__", None)
assert box.to_dict() == {}
box["_x_"]["a"] = 1
box.plain.a = 2
assert box.to_dict() == {"_x_": {"a": 1}, "plain": {"a": 2}}

# The fault
mail = Box(default_box=True)
mail.to.name = "Ann"
mail.from_.name = "Bo"
assert mail.to_dict() == {"to": {"name": "Ann"}, "from_": {"name": "Bo"}}
box = Box(default_box=True)
box._meta.class_.size = 3
assert box.to_dict() == {"_meta": {"class_": {"size": 3}}}
