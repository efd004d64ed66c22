from pathlib import Path

from natsort import natsorted, ns, os_sorted

assert natsorted(["a/b10.txt", "a (1)/b.txt", "a/b2.txt"], alg=ns.PATH) == [
    "a/b2.txt",
    "a/b10.txt",
    "a (1)/b.txt",
]
assert natsorted(["f (1).tar.gz", "f.tar.gz"], alg=ns.PATH) == ["f.tar.gz", "f (1).tar.gz"]
assert natsorted(["/b", "/", "/a"], alg=ns.PATH) == ["/", "/a", "/b"]

# The fault
assert natsorted(["./run10", ".", "./run2"], alg=ns.PATH) == [".", "./run2", "./run10"]
assert natsorted(["b10", "", "b2"], alg=ns.PATH) == ["", "b2", "b10"]
assert natsorted(["b", "./"], alg=ns.PATH) == ["./", "b"]
assert natsorted([Path("b"), Path(".")], alg=ns.PATH) == [Path("."), Path("b")]
assert os_sorted(["b10", ".", "b2"]) == [".", "b2", "b10"]
