"""The token estimate against a real tokenizer: `python -m benchmarks.tokens DATA_FOLDER [TOKENIZER]`.

Needs the `bench` extra, whose `tokenizers` fetches the named tokenizer from the Hugging Face hub.
"""

import argparse
from pathlib import Path
from statistics import median

from tokenizers import Tokenizer

from benchmarks.swebench import load_fixes
from fixer_bot.models.chat import estimate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tokenizer", nargs="?", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    arguments = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(arguments.tokenizer).compile()
    texts = [row.issue + row.patch for row in load_fixes(arguments.folder)]
    ratios = [estimate(text) / len(tokenizer.encode(text).ids) for text in texts]
    spread = f"least {min(ratios):.2f}, median {median(ratios):.2f}, most {max(ratios):.2f}"
    print(f"Estimate over true count, on {len(ratios)} texts: {spread}")


if __name__ == "__main__":
    main()
