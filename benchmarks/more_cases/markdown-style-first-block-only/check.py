import re

from markdown import Markdown


def converter(**options):
    return Markdown(extensions=["codehilite"], extension_configs={"codehilite": options})


def document(blocks):
    return "\n\nText.\n\n".join(["    :::python\n    x = 1"] * blocks)


def backgrounds(md, blocks):
    return re.findall(r"background: (#\w+)", md.convert(document(blocks)))


assert backgrounds(converter(noclasses=True), 2) == ["#f8f8f8"] * 2
assert backgrounds(converter(noclasses=True, pygments_style="monokai"), 1) == ["#272822"]
assert converter(css_class="shiny").convert(document(2)).count('class="shiny"') == 2

# The fault
assert backgrounds(converter(noclasses=True, pygments_style="monokai"), 2) == ["#272822"] * 2
md = converter(noclasses=True, pygments_style="native")
assert backgrounds(md, 3) == ["#202020"] * 3
assert backgrounds(md.reset(), 1) == ["#202020"]
