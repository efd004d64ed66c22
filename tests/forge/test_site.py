"""Only addresses are worked out here; nothing is contacted."""

import pytest

from fixer_bot.errors import BadInput
from fixer_bot.forge.site import Site, find_site, parse_reference

ACTIONS = {"GITHUB_API_URL": "https://git.example/api/v3", "GITHUB_SERVER_URL": "https://git.example"}


@pytest.mark.parametrize(
    ("remote", "env", "wanted"),
    [
        ("git@github.com:o/n.git", {}, ("github", "https://api.github.com", "o/n")),
        ("https://me:pw@GitHub.com/o/n/", {}, ("github", "https://api.github.com", "o/n")),
        ("https://www.github.com/o/n", {}, ("github", "https://api.github.com", "o/n")),
        ("ssh://git@ssh.github.com:443/o/n.git", {}, ("github", "https://api.github.com", "o/n")),
        ("ssh://git@altssh.gitlab.com:443/o/n.git", {}, ("gitlab", "https://gitlab.com/api/v4", "o/n")),
        ("https://acme.ghe.com/o/n", {}, ("github", "https://api.acme.ghe.com", "o/n")),
        ("ssh://git@github.example:22/o/n", {}, ("github", "https://github.example/api/v3", "o/n")),
        ("https://gitlab.example/a/b/c.git", {}, ("gitlab", "https://gitlab.example/api/v4", "a/b/c")),
        (
            "http://x.example:3000/git/o/n",
            {"GITEA_TOKEN": "t"},
            ("gitea", "http://x.example:3000/git/api/v1", "o/n"),
        ),
        ("/bare", ACTIONS | {"GITHUB_REPOSITORY": "o/n"}, ("github", "https://git.example/api/v3", "o/n")),
        (
            "/bare",
            {"GITHUB_API_URL": "https://x.example/api/v1", "GITHUB_REPOSITORY": "o/n"},
            ("gitea", "https://x.example/api/v1", "o/n"),
        ),
        (
            "https://x.example/lab/a/b.git",
            {"CI_API_V4_URL": "https://x.example/lab/api/v4"},
            ("gitlab", "https://x.example/lab/api/v4", "a/b"),
        ),
    ],
)
def test_the_site_comes_from_the_ci_or_the_remote(monkeypatch, remote, env, wanted):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert find_site(remote) == Site(*wanted)


@pytest.mark.parametrize(
    ("url", "remote", "env", "gets_token"),
    [
        ("https://git.example/o/n/issues/1", "/bare", ACTIONS, True),
        ("https://git.example/o/n/pull/1/files", "git@git.example:o/n", {}, True),
        ("https://github.com/o/n/issues/1", "/bare", {}, True),
        ("https://github.com/o/n/issues/1", "/bare", ACTIONS, False),
        ("https://github.com/o/n/issues/1", "git@git.example:o/n", {}, False),
        ("https://github.com.example/o/n/issues/1", "git@github.com:o/n", {}, False),
        ("http://git.example/o/n/issues/1", "https://git.example/o/n", {}, False),
        ("https://git.example:8443/o/n/issues/1", "/bare", ACTIONS, False),
    ],
)
def test_a_token_goes_only_to_the_configured_forge(monkeypatch, url, remote, env, gets_token):
    for name, value in (env | {"GITHUB_TOKEN": "t"}).items():
        monkeypatch.setenv(name, value)
    assert bool(find_site(remote, parse_reference(url).address).token) == gets_token


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ({}, "pass --forge"),
        ({"forge": "github", "project": "o/n"}, "pass --api-url"),
        ({"forge": "github", "api_url": "http://x.example"}, "pass --project"),
        ({"forge": "github", "api_url": "http://x.example", "project": "o/../n"}, "not a project's name"),
        ({"forge": "gitlab", "api_url": "http://x.example", "project": "o/n?x"}, "not a project's name"),
        ({"forge": "github", "api_url": "http://me:pw@x.example", "project": "o/n"}, "no user, password"),
        ({"forge": "github", "api_url": "x.example", "project": "o/n"}, "plain http"),
    ],
)
def test_nothing_is_guessed_for_a_remote_that_is_a_folder(flags, why):
    with pytest.raises(BadInput, match=why):
        find_site("/bare", **flags)
