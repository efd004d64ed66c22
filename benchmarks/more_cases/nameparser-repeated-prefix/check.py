from nameparser import HumanName


def parts(text):
    name = HumanName(text)
    return name.first, name.middle, name.last


assert parts("Maria de Souza da Lima") == ("Maria", "de Souza", "da Lima")
assert parts("Juan de la Vega") == ("Juan", "", "de la Vega")
assert parts("Ludwig van Beethoven Jr.") == ("Ludwig", "", "van Beethoven")
assert parts("Van Johnson") == ("Van", "", "Johnson")

# The fault
assert parts("Maria de Souza de Lima") == ("Maria", "de Souza", "de Lima")
assert parts("Ana da Silva da Costa Jr.") == ("Ana", "da Silva", "da Costa")
assert parts("Dr. Otto von Berg von Stein") == ("Otto", "von Berg", "von Stein")
assert parts("Jose Luis dos Reis dos Santos") == ("Jose", "Luis dos Reis", "dos Santos")
