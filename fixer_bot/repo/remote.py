"""The `origin` remote. What is fetched goes to the run's own objects, and no ref of the user's moves."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.repo.git import Git, GitFailed
from fixer_bot.repo.repository import Repository

# Going by another name than `origin`, a push leaves `refs/remotes/origin` alone.
_ALIAS = "fixer-bot-origin"
_HELPER = '!f() { test "$1" != get || printf "username=oauth2\\npassword=%s\\n" "$FIXER_BOT_LOGIN"; }; f'


def without_login(text: str) -> str:
    """Text with no user or password left in any http(s) URL."""
    return re.sub(r"(?i)(https?://)[^/\s]*@", r"\1", text)


def origin_url(root: Path, *, push: bool = False) -> str:
    """Empty where there is no such remote."""
    return Git(root).text("remote", "get-url", *(["--push"] if push else []), "origin", ok=(0, 2))


@dataclass(frozen=True)
class Remote:
    repo: Repository
    url: str
    token: str = ""

    @classmethod
    def origin(cls, repo: Repository, *, push: bool = False) -> Remote:
        return cls(repo, origin_url(repo.root, push=push))

    def logged_in(self, token: str) -> Remote:
        """Use a token in place of any login that the URL or the checkout holds."""
        return replace(self, url=without_login(self.url), token=token)

    def heads(self, *branches: str) -> dict[str, str]:
        """The commit of each of these branches that exists."""
        rows = self._git("ls-remote", _ALIAS, *(f"refs/heads/{branch}" for branch in branches))
        found = {ref: commit for commit, ref in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", rows)}
        return {branch: found[branch] for branch in branches if branch in found}

    def default_branch(self) -> str | None:
        rows = self._git("ls-remote", "--symref", _ALIAS, "HEAD")
        found = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", rows)
        return found[1] if found else None

    def fetch(self, commit: str) -> None:
        """Make a commit readable until the run ends."""
        if self.repo.commit(commit) is None:
            quiet = ("--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules")
            self._git("fetch", *quiet, "--no-write-commit-graph", "--end-of-options", _ALIAS, commit)

    def push(self, commit: str, branch: str, *, expecting: str | None) -> None:
        """Point a branch at a commit, unless it has moved from where it was seen (None: nowhere)."""
        ref = f"refs/heads/{branch}"
        lease = f"--force-with-lease={ref}:{expecting or ''}"
        self._git("push", lease, "--no-follow-tags", "--recurse-submodules=no", _ALIAS, f"{commit}:{ref}")

    def _git(self, *args: str) -> str:
        if not self.url:
            raise BadInput("this repository has no remote called `origin`; add one with `git remote add`")
        try:
            return self.repo.git.using(**self._environment()).text(*args)
        except GitFailed as error:
            said = without_login(error.said).replace(_ALIAS, "origin")
            said = said.replace(self.token, "[token]") if self.token else said
            raise CannotFinish(f"git {args[0]} failed on `origin`: {said}{_advice(said)}") from None

    def _environment(self) -> dict[str, str]:
        """Settings go in variables, which unlike arguments don't show in a list of processes."""
        settings = [
            (f"remote.{_ALIAS}.url", self.url),
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", "120"),
        ]
        env = {"GIT_TERMINAL_PROMPT": "0"}
        if self.token:
            # Git asks a helper for its own server only, so a redirect can't take the token elsewhere.
            server = "/".join(self.url.split("/")[:3])
            settings += [
                ("credential.helper", ""),
                (f"credential.{server}.helper", _HELPER),
                (f"http.{self.url}.extraHeader", ""),
            ]
            env["FIXER_BOT_LOGIN"] = self.token
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(settings, first):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return env | {"GIT_CONFIG_COUNT": str(first + len(settings))}


def _advice(said: str) -> str:
    if "stale info" in said:
        return "\nThe branch moved meanwhile, so it was left alone; run again."
    if re.search(r"(?i)\b40[13]\b|denied|declined|authentication|username|not allowed", said):
        return "\nCheck that the token, or git's own login, has permission for this repository and branch."
    return ""
