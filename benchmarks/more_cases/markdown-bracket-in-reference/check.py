from markdown import markdown

assert markdown("[Status]: pending") == ""
assert markdown("[a][my id]\n\n[my id]: /x 'T'") == '<p><a href="/x" title="T">a</a></p>'
assert markdown("[a][1]\n\n   [1]:\n    /x") == '<p><a href="/x">a</a></p>'
assert markdown("[a][b (c)]\n\n[b (c)]: /x?q[0]=1") == '<p><a href="/x?q[0]=1">a</a></p>'
assert markdown("[a [b] c](/x)") == '<p><a href="/x">a [b] c</a></p>'

# The fault
assert markdown("[[Status]: pending") == "<p>[[Status]: pending</p>"
assert markdown("[a[b]: /x\n\nhi") == "<p>[a[b]: /x</p>\n<p>hi</p>"
assert markdown("[end[]: /x") == "<p>[end[]: /x</p>"
