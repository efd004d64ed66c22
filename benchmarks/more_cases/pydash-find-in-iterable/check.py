from pydash import find, find_last

ages = {"ann": 17, "bo": 34, "cy": 51}


def adult(age):
    return age > 18


assert find(ages, adult) == 34 and find_last(ages, adult) == 51
assert find([1, 20, 30], adult) == 20 and find_last([1, 20, 30], adult) == 30
assert find([1], adult) is None and find_last([], adult) is None
assert find([{"a": 1}, {"a": 2, "b": 3}], {"a": 2}) == {"a": 2, "b": 3}
assert find(ages, lambda age, name: name == "cy") == 51

# The fault
assert find(ages.values(), adult) == 34
assert find_last(ages.values(), adult) == 51
assert find({3, 40}, adult) == 40
assert find(iter([1, 20, 30]), adult) == 20
assert find_last((n * 10 for n in range(5)), adult) == 40
