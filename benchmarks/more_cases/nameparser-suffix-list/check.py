from nameparser import HumanName

name = HumanName()
assert name.is_suffix("Jr.") and name.is_suffix("M.D.") and not name.is_suffix("Smith")
assert name.is_prefix(["Smith", "van"]) and not name.is_prefix(["Smith"])
assert HumanName("John Smith Jr.").suffix == "Jr."

# The fault
assert name.is_suffix(["Smith", "Jr."])
assert name.is_suffix(["PhD", "Smith"])
assert name.is_suffix(["John", "III", "Smith"])
assert not name.is_suffix(["John", "Smith"])
assert not name.is_suffix([])
