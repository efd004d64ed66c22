from datetime import datetime

import pytz
from croniter import croniter


def runs(expression, zone, *start):
    schedule = croniter(expression, pytz.timezone(zone).localize(datetime(*start)))
    return [schedule.get_next(datetime).strftime("%d %H:%M%z") for _ in range(3)]


assert runs("0 0 * * *", "America/Sao_Paulo", 2018, 6, 3, 12) == [
    "04 00:00-0300",
    "05 00:00-0300",
    "06 00:00-0300",
]
assert runs("0 5 * * *", "America/New_York", 2020, 3, 7, 12) == [
    "08 05:00-0400",
    "09 05:00-0400",
    "10 05:00-0400",
]
assert runs("0 3 * * *", "Europe/Berlin", 2022, 3, 26, 12) == [
    "27 03:00+0200",
    "28 03:00+0200",
    "29 03:00+0200",
]
assert runs("0 3 * * *", "Europe/Berlin", 2022, 10, 29, 12) == [
    "30 03:00+0100",
    "31 03:00+0100",
    "01 03:00+0100",
]

# The fault
assert runs("0 0 * * *", "America/Sao_Paulo", 2018, 11, 3, 12) == [
    "04 01:00-0200",
    "05 00:00-0200",
    "06 00:00-0200",
]
assert runs("0 0 * * *", "America/Sao_Paulo", 2017, 10, 14, 9) == [
    "15 01:00-0200",
    "16 00:00-0200",
    "17 00:00-0200",
]
assert runs("0 0 * * *", "Asia/Beirut", 2021, 3, 27, 12) == [
    "28 01:00+0300",
    "29 00:00+0300",
    "30 00:00+0300",
]
