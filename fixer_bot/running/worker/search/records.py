"""What the repair engine and its workers say to each other. Both sides import these types.

    engine                          worker
    SearchSubject            ──►    imports the project, or collects its tests, once
    WarmRequest              ──►    Warmed                     the example, unpatched
    TraceRequest             ──►    TraceRecord | None         a close look at one run
    AttemptRequest           ──►    list[list[CheckOutcomeRecord] | None]
    ObserveRequest           ──►    VariationRuns | None       variations of the example
    ListRequest              ──►    list[str]                  the ids of the tests
    TestRequest              ──►    list[TestRecord] | None

None means that the code killed its process or doesn't compile. Each answer travels as the only item of a
list. Records travel as JSON, so a tuple arrives as a list. `work` is explained in `metering.py`.
"""

from __future__ import annotations

from typing import Dict, List, Literal, Tuple, TypedDict, Union

from ..records import ExampleRecord, Failure

Splices = Dict[str, List[Tuple[int, int, str]]]  # by path: the characters from start to end become the text
FunctionPlace = Tuple[str, int, str]  # a function's path, first line and name

VISIT = "__visit__"  # the built-in that stands for a sketch's open condition


class SearchSubject(TypedDict):
    """What a worker runs: code examples, or else what pytest collects with these arguments."""

    examples: list[ExampleRecord]
    tests: list[str]


class PatchRecord(TypedDict):
    splices: Splices
    needs_import: bool  # it changes code that runs only as the project is imported


class CheckOutcomeRecord(TypedDict):
    """How one check of the example fares in one run."""

    holds: bool
    shown: str  # what a prompt would show for its step
    timed_out: bool


class CheckRun(CheckOutcomeRecord):
    """The same, with what the check asks and how its step fails."""

    step: int  # counted through all the examples
    relation: str
    value: str
    firm: bool
    error: Failure | None


class WarmRequest(TypedDict):
    do: Literal["warm"]
    timeout: float  # CPU seconds for one step, here and below


class Warmed(TypedDict):
    checks: list[CheckOutcomeRecord]
    cpu_seconds: float  # of one run
    work: float  # of one run
    is_repeatable: bool  # runs can share a process
    paths: list[str]  # the project's modules that are loaded


class TraceRequest(TypedDict):
    do: Literal["trace"]
    patch: PatchRecord
    wrong: list[str]  # outputs whose origin is sought


class LineRecord(TypedDict):
    path: str
    line: int
    visits: int  # 0 where it ran only during an import
    steps: list[int]
    values: dict[str, list[str]]  # the names of the types that each variable and attribute had
    returns_wrong: bool  # a function returned one of the wrong outputs from here


class TypeRecord(TypedDict):
    family: str
    fields: list[str]
    methods: list[str]


class TraceRecord(TypedDict):
    checks: list[CheckRun]
    lines: list[LineRecord]  # in the order of their last visits
    returns: dict[str, list[str]]  # the names of the types that each function gave
    types: dict[str, TypeRecord]
    classes: list[str]  # those types and their bases
    work: float


class AttemptRequest(TypedDict):
    do: Literal["attempt"]
    patches: list[PatchRecord]
    timeout: float


class ObserveRequest(TypedDict):
    do: Literal["observe"]
    patch: PatchRecord
    scripts: list[list[str]]
    function: FunctionPlace | None
    timeout: float


class ShownRecord(TypedDict):
    """What one statement of a variation did."""

    text: str
    type: str  # the name of its value's class
    error: str  # and of its exception's
    deliberate: bool


class VariationRuns(TypedDict):
    scripts: list[list[ShownRecord]]
    offsets: list[int]  # the lines that ran in the function asked about, counted from its first
    work: float


class ListRequest(TypedDict):
    do: Literal["list"]


class TestRequest(TypedDict):
    do: Literal["test"]
    patch: PatchRecord
    names: list[str]
    allowance: float  # of work, after which no more of them start
    stop_at_failure: bool
    note_lines: bool
    function: FunctionPlace | None


class TestRecord(TypedDict):
    name: str
    passed: bool
    timed_out: bool
    lines: dict[str, list[int]]  # by path, if they were asked for
    offsets: list[int]
    work: float


SearchRequest = Union[WarmRequest, TraceRequest, AttemptRequest, ObserveRequest, ListRequest, TestRequest]
