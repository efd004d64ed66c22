import portion as P

holed = P.open(0, 5) | P.open(5, 9)
assert len(holed) == 2 and 5 not in holed
assert P.closed(3, 4) | P.closed(0, 1) == P.closed(0, 1) | P.closed(3, 4)
assert P.closed(0, 2) | P.open(1, 3) == P.closedopen(0, 3)
assert P.open(0, 2) | P.closed(0, 1) == P.closedopen(0, 2)
assert list(P.closed(8, 9) | P.open(0, 1)) == [P.open(0, 1), P.closed(8, 9)]
assert P.Interval(P.closed(0, 9), P.closed(1, 2), P.closed(4, 5)) == P.closed(0, 9)

# The fault
assert holed | P.singleton(5) == P.open(0, 9)
assert holed | P.closed(5, 6) == P.open(0, 9)
assert holed | P.closed(5, 12) == P.openclosed(0, 12)
assert P.Interval(P.open("b", "c"), P.open("a", "b"), P.singleton("b")) == P.open("a", "c")
