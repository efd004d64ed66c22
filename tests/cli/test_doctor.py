import sys


def test_doctor_says_what_is_in_force(project):
    project.commit({".fixer-bot.toml": 'exclude = ["old/"]'}).run("init", "--history", "0")
    code, report = project.json("doctor", "--python", sys.executable)
    found = {item["name"]: item["found"] for item in report["items"]}
    assert (code, found["generator"], found["hook"]) == (0, "builtin", "installed")
    assert found["settings"] == "exclude = ['old/']"
    assert found["python"].startswith(sys.executable) and found["mypy"].endswith("(the project's)")


def test_doctor_lists_every_fault_and_how_to_mend_it(project):
    done = project.write({".fixer-bot.toml": "exclud = []"}).run("doctor", "--model", "anthropic:any")
    assert done.returncode == 3
    for said in ("did you mean 'exclude'", "ANTHROPIC_API_KEY", "pass --python", "fixer-bot init"):
        assert said in done.stdout


def test_doctor_names_each_packages_runner_and_tries_it(project):
    project.write({"api/pyproject.toml": "", "api/test_api.py": "def test_up(): assert 1 + 1 == 2\n"})
    project.write({"web/pyproject.toml": "", "web/test_web.py": "import flsk\n"})
    _, report = project.json("doctor", "--python", sys.executable)
    api, web = (item for item in report["items"] if item["name"] == "tests")
    assert (
        api["found"]
        == "`(cd api && python -m pytest)`, 1 test file in api; in a short trial 1 passed and 0 failed"
    )
    assert (web["status"], web["found"].rpartition(": ")[2]) == ("warning", "No module named 'flsk'")
