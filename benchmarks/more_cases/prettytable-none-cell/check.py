from prettytable import PrettyTable


def cells(table):
    lines = [line for line in table.get_string().splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[1:]]


table = PrettyTable(["a", "b"])
table.add_row([1, None])
assert cells(table) == [["1", "None"]]
table.none_format = "n/a"
assert cells(table) == [["1", "n/a"]]
table.none_format = ""
assert cells(table) == [["1", ""]]

# The fault
table = PrettyTable()
table.field_names = ["host", "owner"]
table.add_row(["db1", None])
assert cells(table) == [["db1", "None"]]
table.none_format = "-"
assert cells(table) == [["db1", "-"]]
table = PrettyTable()
table.add_column("a", [None, "None", 0])
assert cells(table) == [["None"], ["None"], ["0"]]
table = PrettyTable()
table.add_row([None, 2])
assert cells(table) == [["None", "2"]]
