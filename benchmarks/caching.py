"""What prompt caching saves: `python -m benchmarks.caching DATA_FOLDER [--position N]`.

A conversation of ten calls on a real issue goes through the real SDK to a server on loopback, which bills as
Anthropic documents: a prefix is written to the cache at each `cache_control` mark, and the longest one
written before is read, if it ends within 20 blocks before a mark. Four characters count as a token.
"""

import argparse
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate
from pathlib import Path

from benchmarks.real_issues.data import read_issues
from benchmarks.releases import release
from fixer_bot.budget import Budget
from fixer_bot.commands.assembly import open_context
from fixer_bot.generators.model import ModelGenerator
from fixer_bot.issue.reading import parse_issue
from fixer_bot.models import connect
from fixer_bot.models.chat import Usage
from fixer_bot.models.prices import Tariff
from fixer_bot.repo.repository import open_repository
from fixer_bot.settings.options import Options

MODEL = "claude-sonnet-5-5"
CALLS, LOOK_BACK, CHARACTERS_A_TOKEN, LINES_READ = 10, 20, 4, 80
THINKING = (200, 1000, 2000)  # tokens in each reply; output is never cached, so more of it dilutes the saving


class Billing:
    def __init__(self) -> None:
        self.cached: set[str] = set()
        self.usages: list[Usage] = []

    def bill(self, request: dict, output: int) -> Usage:
        blocks = [block for message in request["messages"] for block in message["content"]]
        marks = [at for at, block in enumerate(blocks) if block.pop("cache_control", None)]
        head = json.dumps([request.get("tools"), request["system"]])
        prefixes = list(accumulate(map(json.dumps, blocks), initial=head))[1:]
        reached = (prefix for mark in marks for prefix in prefixes[max(0, mark - LOOK_BACK) : mark + 1])
        read = max((len(prefix) for prefix in reached if prefix in self.cached), default=0)
        written = max((len(prefixes[mark]) for mark in marks), default=read) - read
        self.cached.update(prefixes[mark] for mark in marks)
        sent, read, written = (size // CHARACTERS_A_TOKEN for size in (len(prefixes[-1]), read, written))
        self.usages.append(Usage(sent, output, read, written))
        return self.usages[-1]


def _reply(request: dict, billing: Billing, thinking: int) -> dict:
    """Read the likeliest file, a stretch at a time, and then decline."""
    step = len(billing.usages)
    path = re.search(r"likeliest code\n\n(\S+)", request["messages"][0]["content"][0]["text"])[1]
    name, arguments = "read", {"path": f"{path}:{step * LINES_READ + 1}-{(step + 1) * LINES_READ}"}
    if step == CALLS - 1:
        name, arguments = "decline", {"reason": "Measured."}
    usage = billing.bill(request, thinking)
    return {
        "content": [
            {"type": "thinking", "thinking": "x" * thinking * CHARACTERS_A_TOKEN, "signature": "s"},
            {"type": "tool_use", "id": f"call_{step}", "name": name, "input": arguments},
        ],
        "stop_reason": "tool_use",
        "usage": {
            "input_tokens": usage.input - usage.cache_read - usage.cache_write,
            "cache_read_input_tokens": usage.cache_read,
            "cache_creation_input_tokens": usage.cache_write,
            "output_tokens": usage.output,
        },
    }


def _row(context, thinking: int) -> str:
    billing, budget = Billing(), Budget()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(_reply(request, billing, thinking)).encode())

        def log_message(self, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = connect(f"anthropic:{MODEL}", f"http://127.0.0.1:{server.server_port}", {}, budget)
        ModelGenerator(model).generate(context)
        server.shutdown()
    tariff = Tariff("anthropic", MODEL, {})
    plain = sum(tariff.cost(Usage(usage.input, usage.output)) for usage in billing.usages)
    sizes = f"{billing.usages[0].input:,} to {billing.usages[-1].input:,}"
    figures = f"${budget.usd:.3f} | ${plain:.3f} | {budget.usd / plain:.2f}"
    return f"| {thinking:,} | {len(billing.usages)} | {sizes} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--position", type=int, default=0)
    arguments = parser.parse_args()
    row = read_issues(arguments.folder)[arguments.position]
    print("| Tokens a reply | Calls | Tokens a request | Cached | Not cached | Ratio |\n" + "|---" * 6 + "|")
    with open_repository(release(row.release)) as repo:
        base, issue = repo.tree("HEAD"), parse_issue(row.issue)
        with open_context(repo, base, Options(), Budget(), issue=issue, run=False, observers=[]) as context:
            for thinking in THINKING:
                print(_row(context, thinking), flush=True)


if __name__ == "__main__":
    main()
