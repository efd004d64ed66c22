import portion as P

hours = P.closed(9, 12) | P.closed(14, 18)
assert P.empty() in P.closed(9, 12) and P.empty() in P.empty()
assert P.closed(15, 16) in hours and hours in hours and 10 in hours
assert P.closed(11, 15) not in hours and 13 not in hours
assert P.closed(20, 21) not in hours and P.closed(0, 1) not in hours
assert P.closed(10, 11) | P.closed(20, 21) not in hours
assert hours not in P.empty()

# The fault
assert P.empty() in hours
assert hours.contains(P.open(3, 3))
assert P.empty() in P.singleton(1) | P.singleton(2) | P.singleton(3)
assert P.empty() in P.closed("a", "b") | P.closed("x", "y")
