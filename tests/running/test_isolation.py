import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from fixer_bot.errors import CannotFinish
from fixer_bot.processes import Exit
from fixer_bot.running.isolation import confinement
from fixer_bot.running.isolation.obstacles import why_no_isolation

# macOS's urllib, with a proxy look-up that ends the process as it can there.
LOOKS_UP_A_PROXY = """
import http.client, os, sys, tempfile, types
sys.modules["_scproxy"] = types.SimpleNamespace(_get_proxies=lambda: os._exit(9), _get_proxy_settings=None)
sys.platform = "darwin"
import urllib.request
urllib.request.getproxies()
"""
OPENS_A_SOCKET = "import multiprocessing; multiprocessing.Manager().shutdown()"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have one cause")
@pytest.mark.parametrize(
    ("files", "cure"),
    [
        ({".dockerenv": "", "proc/self/status": "Seccomp:\t2\n"}, "seccomp=unconfined"),
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}, "unprivileged_userns=0"),
        ({"proc/sys/user/max_user_namespaces": "0\n"}, "max_user_namespaces=15000"),
    ],
)
def test_the_refusal_names_the_real_cause(project, monkeypatch, files, cure):
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(confinement, "trial", lambda mechanism: Exit(1, "", "bwrap: No permissions"))
    why = why_no_isolation(project.write(files).root)
    assert cure in why and "No permissions" in why and "install bubblewrap" not in why


def test_where_parts_of_proc_are_masked_as_in_docker_code_is_still_confined():
    if not (confinement.starts("bubblewrap") and confinement.starts("unshare")):
        pytest.skip("this machine can't isolate code")
    inside = (
        "import subprocess; from fixer_bot.running.isolation.confinement import *\n"
        "subprocess.run([*confined(strongest(), Confinement(), Path('/')), 'ls', '-A', '/proc', '/home'])"
    )
    masked = 'mount --bind /dev/null /proc/version && exec "$@"'
    command = ["unshare", "-rm", "sh", "-c", masked, "sh", sys.executable, "-c", inside]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.split() == ["/home:", "/proc:"], done.stderr


@pytest.fixture
def unconfined(project, monkeypatch):
    """A runner on a machine that can't isolate code, with a cache at a long path."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.root.with_name("long" * 25)))
    monkeypatch.setattr(confinement, "trial", lambda mechanism: Exit(1, "", "bwrap: No permissions"))
    return project.commit({}).context(run=True).runner


@pytest.mark.parametrize("code", [OPENS_A_SOCKET, LOOKS_UP_A_PROXY], ids=["socket", "proxy"])
def test_unconfined_code_runs_as_on_macos(unconfined, monkeypatch, code):
    monkeypatch.setattr("fixer_bot.running.isolation.unconfined.sys", SimpleNamespace(platform="darwin"))
    with unconfined.stage(unconfined.base) as stage:
        ended = stage.run([stage.python, "-c", code], 60)
    assert ended.code == 0, ended.tail
    assert not os.path.lexists(stage.env["TMPDIR"])


def test_a_run_that_requires_isolation_is_refused_with_the_cause(unconfined, monkeypatch):
    monkeypatch.setattr(unconfined, "_sandbox", "require")
    with pytest.raises(CannotFinish, match=re.escape(why_no_isolation())):
        unconfined.run_command(unconfined.base, "true", 60)
