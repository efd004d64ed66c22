from markdownify import markdownify as md

assert md("<p>a_b * c</p>") == "a\\_b \\* c\n\n"
assert md("<b>a_b</b>") == "**a\\_b**"
assert md("a_b") == "a\\_b"
assert md("<code>a_b</code>") == "`a_b`"
assert md("<pre><code>a_b  *</code></pre>") == "\n```\na_b  *\n```\n"
assert md("<pre>a\n    b</pre>") == "\n```\na\n    b\n```\n"

# The fault
assert md("<pre>total_cost = n * unit_price</pre>") == "\n```\ntotal_cost = n * unit_price\n```\n"
assert (
    md("<pre>def __init__(*a):\n    pass</pre>", code_language="py")
    == "\n```py\ndef __init__(*a):\n    pass\n```\n"
)
assert md("<pre>a_b</pre>c_d") == "\n```\na_b\n```\nc\\_d"
assert md("<pre>a\\_b</pre>") == "\n```\na\\_b\n```\n"
