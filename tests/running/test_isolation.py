import os
import subprocess
import sys
from pathlib import Path

import pytest

from fixer_bot.processes import Exit
from fixer_bot.running.isolation import confinement
from fixer_bot.running.isolation.obstacles import why_no_isolation
from fixer_bot.running.isolation.unconfined import unconfined_variables

# macOS's urllib, with a proxy look-up that ends the process as it can there.
AS_ON_MACOS = """
import http.client, os, sys, tempfile, types
sys.modules["_scproxy"] = types.SimpleNamespace(_get_proxies=lambda: os._exit(9), _get_proxy_settings=None)
sys.platform = "darwin"
import urllib.request
urllib.request.getproxies()
sys.platform = "linux"
import multiprocessing
multiprocessing.Manager().shutdown()
"""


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


def test_unconfined_code_can_open_a_socket_and_look_up_a_proxy_as_on_macos(tmp_path, monkeypatch):
    deep = tmp_path / ("long" * 25)
    deep.mkdir()
    monkeypatch.setattr(sys, "platform", "darwin")
    with unconfined_variables(deep, ()) as variables:
        env = {"PATH": os.defpath} | variables
        assert subprocess.run([sys.executable, "-c", AS_ON_MACOS], env=env).returncode == 0
    assert not os.path.lexists(variables["TMPDIR"])
