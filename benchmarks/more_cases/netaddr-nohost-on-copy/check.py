from netaddr import NOHOST, IPAddress, IPNetwork

original = IPNetwork("192.0.2.77/24")
assert str(IPNetwork(original)) == "192.0.2.77/24"
assert str(IPNetwork("192.0.2.77/24", flags=NOHOST)) == "192.0.2.0/24"
assert str(IPNetwork(IPAddress("192.0.2.77"), flags=NOHOST)) == "192.0.2.77/32"

# The fault
assert str(IPNetwork(original, flags=NOHOST)) == "192.0.2.0/24"
assert str(original) == "192.0.2.77/24"
assert str(IPNetwork(IPNetwork("198.51.100.77/28"), flags=NOHOST)) == "198.51.100.64/28"
assert str(IPNetwork(IPNetwork("2001:db8::5/64"), flags=NOHOST)) == "2001:db8::/64"
