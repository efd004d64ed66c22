from markdownify import markdownify


def table(inner):
    return markdownify(f"<table>{inner}</table>").strip().splitlines()


head = "<tr><th>item</th><th>n</th></tr>"
rows = "<tr><td>tea</td><td>3</td></tr><tr><td>milk</td><td>1</td></tr>"
body = ["| --- | --- |", "| tea | 3 |", "| milk | 1 |"]
assert table(rows) == ["|  |  |", *body]
assert table(head + rows) == ["| item | n |", *body]
assert table(f"<thead>{head}</thead><tbody>{rows}</tbody>") == ["| item | n |", *body]
assert table(f"<tbody>{head}{rows}</tbody>") == ["| item | n |", *body]

# The fault
assert table(f"<tbody>{rows}</tbody>") == ["|  |  |", *body]
assert table("<tbody><tr><td>x</td></tr></tbody>") == ["|  |", "| --- |", "| x |"]
assert table(f"<tbody>{rows}</tbody><tbody>{rows}</tbody>") == ["|  |  |", *body, *body[1:]]
