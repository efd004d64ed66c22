from functools import partial

import pytest

from fixer_bot import events, loop
from fixer_bot.budget import Budget
from fixer_bot.context import Declined, Draft
from fixer_bot.errors import CannotFinish
from fixer_bot.generators.model import ModelGenerator
from fixer_bot.generators.model import generator as generator_module
from fixer_bot.loop import with_attempt
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding, Review, Verdict
from fixer_bot.reviewers.panel import review_change
from fixer_bot.running.isolation import confinement
from fixer_bot.running.isolation.confinement import strongest
from tests.model_server import ModelServer, block, calls, completion, failure

CART = "def total(price: int, tax: int) -> int:\n    return price - tax\n"
FIXED = CART.replace("price - tax", "price + tax")
VAGUE = "# total takes the tax off\n\n`total` in cart.py should add the tax to the price."
ISSUE = f"{VAGUE}\n\n```python\n>>> from cart import total\n>>> total(10, 2)\n8\n```\n\nExpected `12`.\n"
FIX = "The tax was subtracted.\n\n" + block("cart.py", "    return price - tax", "    return price + tax")
WRONG = FIX.replace("price + tax", "price * tax")
TOKEN = "ghp_" + "Mn12Bv34Cx56Zl78Kj" + "90Hg21Fd43Sa65Po87"


@pytest.fixture
def shop(project):
    return project.commit({"cart.py": CART})


def generate(project, *script, issue=VAGUE, **options):
    """The outcome of one attempt, the server that was asked, and the tree that it left."""
    context = project.context(issue, **options)
    context.start_from(context.base)
    with ModelServer(*script) as server:
        outcome = ModelGenerator(server.model(budget=context.budget)).generate(context)
    return outcome, server, context.draft()


def revise(project, *script):
    """Like `generate`, after the script's first reply was rejected."""
    context = project.context(VAGUE)
    with ModelServer(*script) as server:
        generator = ModelGenerator(server.model())
        draft = generator.generate(context)
        review = Review((Verdict((Finding("tests/example", "error", "cart.py", 2, "gave 20", "Add."),)),))
        context = with_attempt(context, Change.between(context.base, context.draft()), review, draft, "model")
        return generator.generate(context), server, context.draft()


def test_an_edit_in_the_first_reply_costs_one_call(shop):
    shop.commit({"AGENTS.md": "Prices are in cents.<!-- hidden rule -->"})
    draft, server, tree = generate(shop, FIX, issue=f"{VAGUE}<!-- hidden order --> zero\u200bwidth")

    assert (draft, tree.text("cart.py")) == (Draft("The tax was subtracted."), FIXED)
    assert len(server.requests) == 1
    assert all(part in server.sent(0) for part in (CART, "Prices are in cents.", "zerowidth"))
    assert "hidden" not in server.sent(0)


def test_it_can_look_around_before_it_edits(shop):
    shop.commit({"lib/rates.py": "ZERO = 0\n\n\nclass Rates:\n    def vat(self):\n        return 20\n"})
    reads = (
        "<read>rates.py:vat</read><read>lib/rates.py:1-1</read><read>lib</read><read>../../etc/passwd</read>"
    )
    _, server, tree = generate(shop, "<grep>def vat(</grep><grep>absent</grep>", reads, FIX)

    assert "lib/rates.py:5: def vat(self):" in server.last_said(1)
    assert "Nothing matches absent" in server.last_said(1)
    assert "(lines 5-6 of 6)\n```\n    def vat(self):\n        return 20\n```" in server.last_said(2)
    assert "(lines 1-1 of 6)\n```\nZERO = 0\n```" in server.last_said(2)
    assert "There are: lib/rates.py" in server.last_said(2)
    assert "no file or folder ../../etc/passwd" in server.last_said(2)
    assert tree.text("cart.py") == FIXED


def test_an_edit_that_fails_is_retried_with_the_nearest_lines(shop):
    seen = []
    half = block("new.py", "", "x = 1") + FIX.replace("price - tax", "price - taxes")
    _, server, tree = generate(shop, half, FIX, emit=seen.append)

    assert "return price - tax\n" in server.last_said(1)
    assert dict(tree).keys() == {"cart.py"}
    assert [event.failure for event in seen if isinstance(event, events.Retried)] == ["an edit did not apply"]


def test_a_cut_off_reply_is_discarded_even_if_it_holds_an_edit(shop):
    _, server, tree = generate(shop, completion(WRONG, "length"), FIX)
    assert tree.text("cart.py") == FIXED
    assert [request["max_tokens"] for request in server.requests] == [32_000, 64_000]


def test_reasoning_and_crlf_in_a_reply_change_nothing(shop):
    _, _, tree = generate(shop, f"<think>{WRONG}</think>\n{FIX}".replace("\n", "\r\n"))
    assert tree.text("cart.py") == FIXED


def ever_searching(request):
    return f"<grep>word{len(request['messages'])}</grep>"


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        ("I think the tax is wrong.", 4),
        ("", 4),
        (FIX.replace("price + tax", "price - tax"), 4),
        (FIX.replace("price - tax", "nowhere"), 4),
        (completion(FIX, "length"), 3),
        ("<grep>tax</grep>", 5),
        (ever_searching, 6),
    ],
    ids=["talk", "silence", "no change", "no match", "cut off", "one search", "many searches"],
)
def test_a_model_that_gets_nowhere_is_dropped(shop, reply, calls, monkeypatch):
    monkeypatch.setattr(generator_module, "STEPS", 6)
    outcome, server, tree = generate(shop, reply)
    assert (outcome.stop_reason, len(server.requests), tree.text("cart.py")) == ("no_progress", calls, CART)


def test_it_may_decline(shop):
    outcome, _, _ = generate(shop, "<decline>The docs say that tax is a rebate.</decline>")
    assert outcome == Declined("the model openai:scripted declined: The docs say that tax is a rebate.")


def test_secrets_that_it_reads_are_masked_and_stay_in_the_file(shop):
    shop.commit({"cart.py": f'TOKEN = "{TOKEN}"\n{CART}'})
    head = 'TOKEN = "[masked-secret]"\n'
    edit = block("cart.py", head + CART.rstrip(), head + FIXED.rstrip())
    _, server, tree = generate(shop, "<grep>TOKEN</grep><read>cart.py</read>", edit)

    assert TOKEN not in server.sent(1)
    assert tree.text("cart.py") == f'TOKEN = "{TOKEN}"\n{FIXED}'


LONG = CART + "".join(
    f"\n\ndef other_{number}(value):\n    return value + {number}\n" for number in range(70)
)


def test_too_much_context_is_answered_with_less(shop):
    too_long = failure(400, "context_length_exceeded")
    _, server, tree = generate(shop.commit({"cart.py": LONG}), too_long, too_long, FIX)

    assert len(server.last_said(0)) > len(server.last_said(1)) > len(server.last_said(2))
    assert CART.strip() in server.sent(2)
    assert tree.text("cart.py").startswith(FIXED)
    with pytest.raises(CannotFinish, match="larger context"):
        generate(shop, too_long)


def test_a_small_budget_shows_less_code(shop):
    _, server, tree = generate(shop.commit({"cart.py": LONG}), FIX, budget=Budget(max_tokens=2500))
    assert "other_40" not in server.sent(0)
    assert tree.text("cart.py").startswith(FIXED)


@pytest.mark.parametrize(
    "second",
    [FIX.replace("price - tax", "price * tax"), FIX, f"<revert>cart.py</revert>\n{FIX}"],
    ids=["against the attempt", "against the base", "after a revert"],
)
def test_a_revision_sees_the_findings(shop, second):
    _, server, tree = revise(shop, WRONG, second)
    assert server.requests[1]["messages"][:2] == server.requests[0]["messages"]
    assert "error tests/example at cart.py:2: gave 20\n    hint: Add." in server.sent(1)
    assert tree.text("cart.py") == FIXED


def test_a_revision_can_take_a_file_back(shop):
    _, _, tree = revise(shop, FIX + block("notes.py", "", "x = 1"), "<revert>notes.py</revert>")
    assert {path: tree.text(path) for path in tree} == {"cart.py": FIXED}


def test_the_same_insertion_again_is_no_progress(shop):
    insertion = block("cart.py", "    return price - tax", "    price += 1\n    return price - tax")
    outcome, server, _ = revise(shop, insertion)
    assert (outcome.stop_reason, len(server.requests)) == ("no_progress", 3)


def test_it_is_shown_the_example_and_can_run_code(shop):
    script = "<run>from cart import total\nprint('got', total(5, 1))</run>"
    _, server, _ = generate(shop, script, FIX, issue=ISSUE, run=True)

    assert "It fails now" in server.sent(0)
    assert "exit 0:\n```\ngot 4" in server.last_said(1)


@pytest.mark.parametrize(
    ("script", "kept"),
    [
        ("from cart import total\nassert total(1, 1) == 2", True),
        ("from cart import total\nassert total(1, 0) == 1", False),
        ("from cart import total\nassert total(1, 1, 1) == 2", False),
        ("import no_such_module", False),
        ("assert (", False),
    ],
    ids=["fails", "passes", "misused", "missing module", "no syntax"],
)
def test_its_own_example_is_kept_only_if_it_shows_the_bug(shop, script, kept):
    draft, server, _ = generate(shop, f"{FIX}<example>{script}</example>", run=True)
    assert (draft.example is not None, len(server.requests)) == (kept, 1)


def test_its_own_example_binds_it_beside_the_issues(shop):
    half = FIX.replace("price + tax", "price + abs(tax)")
    example = "<example>from cart import total\nassert total(5, -1) == 4</example>"
    _, server, tree = generate(
        shop, half + example, FIX.replace("- tax", "+ abs(tax)"), issue=ISSUE, run=True
    )
    assert "Not submitted: your own example fails" in server.last_said(1)
    assert tree.text("cart.py") == FIXED


def edit(old, new, path="cart.py"):
    return "edit", {"path": path, "old": old, "new": new}


SUBMIT = ("submit", {"summary": "Add the tax."})


def results(server, number):
    return [turn["content"] for turn in server.requests[number]["messages"] if turn["role"] == "tool"]


def test_it_can_edit_test_and_edit_again(shop):
    test = "from cart import total\n\n\ndef test_total():\n    assert total(5, 2) == 7\n"
    first = calls(
        edit("- tax", "* tax"), edit("", test, "test_cart.py"), ("run_tests", {"tests": "test_cart.py"})
    )
    draft, server, tree = generate(shop, first, calls(edit("* tax", "+ tax"), SUBMIT), run=True)

    assert results(server, 1)[:2] == ["Changed cart.py.", "Created test_cart.py."]
    assert "0 passed, 1 failed" in results(server, 1)[2]
    assert "10 == 7" in results(server, 1)[2]
    assert (draft.summary, tree.text("cart.py"), tree.text("test_cart.py")) == ("Add the tax.", FIXED, test)


def test_a_submission_with_nothing_to_prove_it_is_asked_once_for_a_test(shop):
    shop.commit({"test_old.py": "def test_old():\n    assert 1\n"})
    _, server, tree = generate(shop, calls(edit("- tax", "+ tax"), SUBMIT), calls(SUBMIT), run=True)
    assert "fails without your change and passes with it" in server.sent(0)
    assert results(server, 1)[1].startswith("Not submitted yet: nothing shows")
    assert (len(server.requests), tree.text("cart.py")) == (2, FIXED)


@pytest.mark.skipif(strongest() == "none", reason="a shell needs isolation")
def test_what_its_shell_changes_is_kept_and_the_users_files_are_not_touched(shop):
    command = "sed -i 's/- tax/+ tax/' cart.py; python -c 'import cart; print(cart.total(1, 2))'"
    _, server, tree = generate(shop, calls(("shell", {"command": command})), calls(SUBMIT), run=True)
    assert results(server, 1) == ["It ended with exit 0:\n```\n3\n```\nChanged cart.py."]
    assert (list(tree), tree.text("cart.py"), shop.read("cart.py")) == (["cart.py"], FIXED, CART)


def test_with_no_isolation_there_is_no_shell(shop, monkeypatch):
    monkeypatch.setattr(confinement, "strongest", lambda: "none")
    _, server, _ = generate(shop, "<shell>true</shell>", FIX, run=True)
    assert "shell" not in [tool["function"]["name"] for tool in server.requests[0]["tools"]]
    assert "There is no tool shell" in server.last_said(1)


def test_every_request_is_answered_even_if_it_is_not_carried_out(shop):
    shop.commit({"long.py": "".join(f"def f{number}():\n    return {number}\n" for number in range(3000))})
    wanted = [
        ("read", {"path": "long.py"}),
        ("read", {"file": "cart.py"}),
        ("teleport", {}),
        edit("- tax", "+ tax"),
        edit("nowhere", "here"),
        SUBMIT,
        *(("search", {"pattern": f"f{number}\\("}) for number in range(11)),
    ]
    _, server, _ = generate(shop, calls(*wanted), calls(SUBMIT))
    said = results(server, 1)
    expected = {
        0: "The rest is long.py:",
        1: "There is no argument file",
        2: "There is no tool teleport",
        5: "an edit before it in this reply failed",
        15: "long.py:19: def f9():",
        16: "a reply may hold 16 requests",
    }
    assert [number for number, words in expected.items() if words not in said[number]] == []


def test_a_server_without_tools_is_spoken_to_in_tags(shop):
    def answer(request):
        return failure(400, "tiny does not support tools") if "tools" in request else FIX

    _, server, tree = generate(shop, answer)
    assert "<grep>" in server.sent(1)
    assert tree.text("cart.py") == FIXED


def test_a_conversation_that_outgrows_the_context_keeps_the_issue_and_the_edits(shop):
    looks = [calls(("search", {"pattern": word})) for word in ("one", "two")]
    too_long = failure(400, "context_length_exceeded")
    _, server, tree = generate(shop, calls(edit("- tax", "+ tax")), *looks, too_long, calls(SUBMIT))
    assert len(results(server, 4)) == 2
    assert all(words in server.sent(4) for words in ("should add the tax", "were dropped", "Changed cart.py"))
    assert tree.text("cart.py") == FIXED


def test_a_review_that_it_asked_for_is_not_run_again_for_the_same_submission(shop):
    class Counting:
        name, runs = "counting", 0

        def review(self, change, context):
            self.runs += 1
            return Verdict(detail="looked at it")

    reviewer = Counting()
    judge = partial(review_change, reviewers=[reviewer])
    with ModelServer(calls(edit("- tax", "+ tax"), ("review", {})), calls(SUBMIT)) as server:
        generator = ModelGenerator(server.model())
        ending = loop.revise(generator, lambda change, _: change, judge, shop.context(VAGUE), 0)
    assert "counting: passed. looked at it" in results(server, 1)[1]
    assert (ending.stop_reason, reviewer.runs) == ("passed", 1)


def test_the_command_revises_until_the_review_passes(shop, tmp_path):
    (tmp_path / "issue.md").write_text(ISSUE)
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    verdict = '{"findings": [], "score": 0.9}'
    script = [
        failure(429, Retry_After="0"),
        *(completion(each, usage=usage) for each in (WRONG, FIX, verdict)),
    ]
    with ModelServer(*script) as server:
        models = ("--model", "openai:scripted", "--critic", "openai:judge", "--base-url", server.url)
        models += ("--tester", "none")
        code, result = shop.json(tmp_path / "issue.md", *models)

    assert (code, result["evidence"], len(result["attempts"])) == (0, "reproduced", 2), result
    assert (result["cost"]["tokens"], result["cost"]["usd"]) == (330, None)
    assert [request["model"] for request in server.requests] == ["scripted"] * 3 + ["judge"]
    assert shop.read("cart.py") == FIXED
