"""The tests on the oldest libraries that pyproject.toml allows: `python -m tools.oldest [ARGS]`.

Arguments other than --venv go to pytest.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def lower_bounds() -> list[str]:
    """A pin for each library that the product or one of its extras installs."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [
        group for name, group in project["optional-dependencies"].items() if name not in ("dev", "bench")
    ]
    libraries = {each for group in (project["dependencies"], *extras) for each in group}
    libraries = {each for each in libraries if not each.startswith(f"{project['name']}[")}
    if unbounded := [each for each in libraries if ">=" not in each]:
        raise SystemExit(f"pyproject.toml gives no lower bound for {', '.join(unbounded)}")
    return sorted(each.replace(">=", "==") for each in libraries)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--venv", type=Path, help="make the environment here, and keep it")
    arguments, for_pytest = parser.parse_known_args()
    pins = lower_bounds()
    print(*pins, flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        venv = (arguments.venv or Path(temporary)).resolve()
        python = venv / "bin" / "python"
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "--no-compile", *pins, "--editable", ".[dev]"]
        if subprocess.run(install, cwd=ROOT).returncode:
            raise SystemExit("The lower bounds could not be installed together.")
        # Nothing was compiled on install, so each module must be the first time that it is imported.
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        return subprocess.run([python, "-m", "pytest", *for_pytest], cwd=ROOT, env=env).returncode


if __name__ == "__main__":
    sys.exit(main())
