import subprocess
import sys
from dataclasses import replace

from fixer_bot.generators.agent import Agent
from fixer_bot.running.interpreter import find_interpreter
from tests.memory.shop import token


def generate(context, command):
    context.start_from(context.base)
    return Agent(command).generate(context)


def test_only_the_projects_python_imports_the_scratch_copy(project, monkeypatch):
    project.commit({".gitignore": ".venv\n", "src/cart.py": "N = 1\n", "src/gone.py": ""})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], cwd=project.root, check=True)
    [packages] = project.root.glob(".venv/lib/*/site-packages")
    (packages / "editable.pth").write_text(f"{project.root}/src\n")
    (packages / "sitecustomize.py").write_text("import sys; sys.customised = True\n")
    monkeypatch.setenv("GH_TOKEN", "withheld")
    context = replace(project.context("A bug"), python=find_interpreter(project.root))
    look = "import importlib.util as u; print(bool(u.find_spec('cart')), bool(u.find_spec('gone')))"
    generate(
        context,
        f'python -c "{look}" > seen; echo "N = 2" > src/cart.py; rm src/gone.py; python -c "{look}" >> seen\n'
        f"{project.root}/.venv/bin/python -c 'import cart, sys; print(cart.N, sys.customised)' >> seen\n"
        'echo "$GH_TOKEN" >> seen; grep -cF -- "$FIXER_BOT_TEST" "$FIXER_BOT_PROMPT" >> seen',
    )
    agents_own, projects, by_full_path, forge_token, told = context.draft().text("seen").splitlines()
    assert (agents_own, projects, by_full_path) == ("False False", "True False", "2 True")
    assert (forge_token, told) == ("", "1")


def test_the_agent_is_told_how_this_project_runs_its_tests(project):
    context = project.commit({"manage.py": "", "shop/tests.py": ""}).context("A bug")
    generate(context, 'cp "$FIXER_BOT_PROMPT" seen')
    assert "python manage.py test" in context.draft().text("seen")


def test_an_agent_that_edits_nothing_gives_the_reason(project):
    context = project.commit({}).context("A bug")
    declined = generate(context, f"echo thinking >&2; echo It works as designed, with {token()}")
    assert declined.reason.endswith("said:\nIt works as designed, with [masked-secret]")
