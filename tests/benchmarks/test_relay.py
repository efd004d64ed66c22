from concurrent.futures import ThreadPoolExecutor

from benchmarks.relay import answer
from benchmarks.relay.mailbox import Mailbox
from benchmarks.relay.server import relay
from fixer_bot.budget import Budget
from fixer_bot.generators.model import ModelGenerator
from fixer_bot.models import connect
from tests.generators.model.test_generator import CART, FIXED, VAGUE

EDIT = """\
:::call edit
:::arg path cart.py
:::arg old
    return price - tax
:::arg new
    return price + tax
"""


def test_an_answerer_sees_each_request_once_and_a_stored_conversation_plays_again(project, tmp_path):
    context, mailbox = project.commit({"cart.py": CART}).context(VAGUE), Mailbox.named(tmp_path, "one")

    def converse():
        context.start_from(context.base)
        ModelGenerator(connect("openai:one", url, {}, Budget())).generate(context)
        mailbox.mark("over")
        return context.draft().text("cart.py")

    with relay(tmp_path) as url, ThreadPoolExecutor() as pool:
        fixed = pool.submit(converse)
        try:
            first = answer.following(mailbox, 60)
            second = answer.reply(mailbox, EDIT, 60)
            last = answer.reply(mailbox, ":::call submit\n:::arg summary Add the tax.\n", 60)
        finally:
            mailbox.mark("over")
        assert (fixed.result(), converse()) == (FIXED, FIXED)

    assert "should add the tax" in first
    assert second.startswith("======== result of edit\nChanged cart.py.\n")
    assert "is over" in last
