"""Which forge and project are meant, and whether a token may go there."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from fixer_bot.errors import BadInput
from fixer_bot.settings.user import user_settings

FORGES = ("github", "gitlab", "gitea")
_PUBLIC = {"github.com": "github", "gitlab.com": "gitlab", "gitea.com": "gitea"}
_API_PATHS = {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1"}
_NUMBER = re.compile(r"([#!]?)([1-9][0-9]{0,17})")
_PAGE = re.compile(r"/(.+?)(/-)?/(issues|work_items|pulls?|merge_requests)/([1-9][0-9]{0,17})(/\w*)?")
_PROJECT = re.compile(r"\w[\w.-]*(/(?!\.\.?(/|$))[\w.-]+)+", re.ASCII)
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}  # for port 443
_SSH = re.compile(r"(?:ssh|git)://(?:[^@/]+@)?([^:/]+)(?::\d+)?/(.+)")
_SCP = re.compile(r"(?:[^@/]+@)?([^:/]{2,}):(?!//)(.+)")


@dataclass(frozen=True)
class Address:
    """A project's place on the web. `forge` is set where the address gives it away."""

    server: str
    path: str
    forge: str | None = None


@dataclass(frozen=True)
class Reference:
    """An issue or a pull request. Only GitLab counts the two apart, so elsewhere `is_pull` is a hint."""

    number: int
    is_pull: bool = False
    address: Address | None = None


@dataclass(frozen=True)
class Site:
    forge: str
    api_url: str
    project: str
    configured: bool = True  # False where only an issue's URL names the server

    @property
    def variable(self) -> str:
        return f"{self.forge.upper()}_TOKEN"

    @property
    def token(self) -> str:
        token = os.environ.get(self.variable, "").strip() if self.configured else ""
        if not re.fullmatch(r"[!-~]*", token):
            raise BadInput(f"{self.variable} holds spaces or other characters that no token has")
        return token

    @property
    def server(self) -> str:
        return _web_server(self.api_url)


def server_of(url: str) -> str:
    """Scheme, host and port, spelled one way. Empty for what is no http(s) URL."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not host:
        return ""
    usual = port in (None, {"http": 80, "https": 443}[parts.scheme])
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{'' if usual else f':{port}'}"


def _web_server(url: str) -> str:
    return re.sub(r"://(?:api|www)\.(github\.com|[\w-]+\.ghe\.com)$", r"://\1", server_of(url))


def parse_reference(text: str) -> Reference | None:
    """From `12`, `#12`, `!12`, or the URL of an issue's or a pull request's page."""
    text = text.strip()
    if number := _NUMBER.fullmatch(text):
        return Reference(int(number[2]), is_pull=number[1] == "!")
    if not (server_of(text) and (page := _PAGE.fullmatch(urlsplit(text).path))):
        return None
    path, dash, kind = page[1], page[2], page[3]
    shapes = {"pull": "github", "pulls": "gitea", "merge_requests": "gitlab"}
    address = Address(_web_server(text), path, "gitlab" if dash else shapes.get(kind))
    return Reference(int(page[4]), kind in shapes, address)


def require_reference(text: str) -> Reference:
    reference = parse_reference(text)
    if reference is None:
        shown = re.sub(r"//[^/]*@", "//", text)
        raise BadInput(f"{shown!r} is neither an issue's number nor the URL of an issue or a pull request")
    return reference


def remote_address(url: str) -> Address | None:
    """Where a git remote is on the web; None for a folder."""
    if server := _web_server(url):
        path = urlsplit(url).path
    elif found := _SSH.fullmatch(url) or _SCP.fullmatch(url):
        host = found[1].lower()
        server, path = f"https://{_SSH_HOSTS.get(host, host)}", found[2]
    else:
        return None
    return Address(server, path.strip("/").removesuffix(".git"))


def running_in() -> str | None:
    """The forge whose CI this is. Gitea sets GitHub's variables too."""
    if os.environ.get("GITEA_ACTIONS") or os.environ.get("GITHUB_API_URL", "").endswith("/api/v1"):
        return "gitea"
    if os.environ.get("GITLAB_CI") or os.environ.get("CI_API_V4_URL"):
        return "gitlab"
    return "github" if os.environ.get("GITHUB_ACTIONS") or os.environ.get("GITHUB_API_URL") else None


def triggering_issue() -> str | None:
    """The issue or pull request that the CI's variables name."""
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        return str((event.get("issue") or event["pull_request"])["number"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def find_site(
    remote_url: str,
    page: Address | None = None,
    *,
    forge: str | None = None,
    api_url: str | None = None,
    project: str | None = None,
) -> Site:
    """Flags come first, then the CI's variables, the user's settings and the `origin` remote.

    `page` is where an issue's URL points. A server that nothing else names is read without a token.
    """
    ci, remote = running_in(), remote_address(remote_url)
    ci_api, ci_project = _ci_site(ci) if forge in (None, ci) else ("", "")
    named = api_url or ci_api or user_settings().api_url
    home = _web_server(named) if named else remote.server if remote else ""
    if page and not api_url and not _same_server(page.server, home, bool(ci_api)):
        kind = forge or _recognise(page.server, page)
        public = not home and _PUBLIC.get(page.server.removeprefix("https://")) == kind
        return _site(kind, "", page, project, configured=public)
    kind = forge or (ci if ci_api else None) or _recognise(named or home, page)
    address = page or remote
    return _site(kind, named, address, project or (None if page else ci_project))


def _ci_site(ci: str | None) -> tuple[str, str]:
    names = (
        ("CI_API_V4_URL", "CI_PROJECT_PATH") if ci == "gitlab" else ("GITHUB_API_URL", "GITHUB_REPOSITORY")
    )
    return os.environ.get(names[0], ""), os.environ.get(names[1], "")


def _same_server(server: str, home: str, in_ci: bool) -> bool:
    """A CI job may reach its forge under another name than people do."""
    shown = os.environ.get("CI_SERVER_URL") or os.environ.get("GITHUB_SERVER_URL") or "https://github.com"
    return server == home or (in_ci and server == server_of(shown))


def _recognise(url: str, page: Address | None) -> str:
    host = server_of(url).partition("://")[2]
    guesses = (
        [page.forge] if page and page.forge else [],
        [kind for kind, path in _API_PATHS.items() if url.rstrip("/").endswith(path)],
        [kind for kind in FORGES if kind in host or (kind == "github" and host.endswith(".ghe.com"))],
        [kind for kind in FORGES if os.environ.get(f"{kind.upper()}_TOKEN")],
    )
    for guess in guesses:
        if len(guess) == 1:
            return guess[0]
    raise BadInput(f"can't tell which forge {host or 'this project'} uses; pass --forge {'|'.join(FORGES)}")


def _site(
    kind: str, api_url: str, address: Address | None, project: str | None, configured: bool = True
) -> Site:
    # GitLab nests groups. Elsewhere, what precedes OWNER/NAME is the folder that the forge is served from.
    parts = address.path.split("/") if address else []
    folder, name = ([], parts) if kind == "gitlab" else (parts[:-2], parts[-2:])
    if api_url:
        api_url = _checked(api_url, kind)
        served_from = urlsplit(api_url).path.removesuffix(_API_PATHS[kind]).split("/")[1:]
        if kind == "gitlab" and name[: len(served_from)] == served_from:
            name = name[len(served_from) :]
    elif address is None:
        raise BadInput("the `origin` remote is on no forge; pass --api-url URL and --project OWNER/NAME")
    elif address.server == "https://github.com" or address.server.endswith(".ghe.com"):
        api_url = address.server.replace("://", "://api.")
    else:
        api_url = "/".join([address.server, *folder]) + _API_PATHS[kind]
    project = (project or "/".join(name)).strip().strip("/")
    if not _PROJECT.fullmatch(project) or (kind != "gitlab" and project.count("/") != 1):
        problem = f"{project!r} is not a project's name" if project else "can't tell which project is meant"
        raise BadInput(f"{problem}; pass --project OWNER/NAME")
    return Site(kind, api_url, project, configured)


def _checked(api_url: str, kind: str) -> str:
    server = server_of(api_url)
    if not server or re.search(r"[@?#\s]", api_url):
        raise BadInput("the API's URL must be a plain http(s) URL, with no user, password or query in it")
    path = urlsplit(api_url).path.rstrip("/")
    return server + (path or ("" if kind == "github" else _API_PATHS[kind]))
