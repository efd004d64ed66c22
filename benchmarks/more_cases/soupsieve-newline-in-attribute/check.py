import soupsieve
from bs4 import BeautifulSoup

SOUP = BeautifulSoup(
    '<a id="r" title="Annual report\nPDF, 2 MB">x</a><a id="s" title="Small PDF">y</a>', "html.parser"
)


def ids(selector):
    return [tag["id"] for tag in soupsieve.select(selector, SOUP)]


assert ids('[title^="Annual"]') == ["r"]
assert ids('[title*="report"]') == ["r"]
assert ids('[title^="PDF"]') == []
assert ids('[title$="report"]') == []
assert ids('[title="Annual report"]') == []
assert ids('[title*="pdf"]') == []
assert ids('[title*="small" i]') == ["s"]

# The fault
assert ids('a[title*="PDF"]') == ["r", "s"]
assert ids('[title$="MB"]') == ["r"]
assert ids('[title~="2"]') == ["r"]
assert ids('[title*="pdf" i]') == ["r", "s"]
assert ids('[title*="PDF" s]') == ["r", "s"]
