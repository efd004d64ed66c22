"""GitHub and GitLab as far as fixer-bot uses them, on loopback, over a real bare repository."""

import base64
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "-".join(["loopback", "0nly", "t0ken"])
LOGIN = base64.b64encode(f"x:{TOKEN}".encode()).decode()  # for git over HTTP
ME = "robot"
PAGE_SIZE = 2


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: dict
    headers: object


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        url, raw = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if url.path.startswith("/o/n.git/"):
            status, data, headers = self.server.forge.serve_git(self.command, url, self.headers, raw)
        else:
            request = Request(
                self.command, url.path, dict(parse_qsl(url.query)), json.loads(raw or "{}"), self.headers
            )
            status, answer, headers = self.server.forge.answer(request)
            data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_PUT = handle_any

    def log_message(self, *args):
        pass


class Server:
    """What both forges keep. Lists come in pages of two, so every test also tests paging."""

    def __init__(self, bare):
        self.bare, self.ids = bare, count(100)
        self.requests, self.issues, self.pulls, self.comments, self.faults = [], {}, {}, [], []
        self.writers = {"maintainer", ME}
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.http.forge = self
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        self.api_url = self.url + self.prefix
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.http.shutdown()
        self.http.server_close()

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.bare, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)").split()

    def writes(self):
        return [each for each in self.requests if each.method != "GET" and "graphql" not in each.path]

    def add_issue(self, number, title, body, **more):
        self.issues[number] = {"number": number, "title": title, "body": body, "labels": ["fixer-bot"]} | more

    def add_pull(self, branch, title="A change", body="", target="main", draft=False, fork=False):
        number = 50 + len(self.pulls)
        self.pulls[number] = {"number": number, "branch": branch, "target": target, "state": "open"}
        self.pulls[number] |= {"title": title, "body": body, "draft": draft, "fork": fork}
        return self.pulls[number]

    def add_comment(self, number, author, body, *, thread=None, resolved=False):
        """`thread` is any name that the comments on one line of code share."""
        comment = {"id": next(self.ids), "on": number, "author": author, "body": body}
        self.comments.append(comment | {"thread": thread, "resolved": resolved})
        return self.comments[-1]

    def said_on(self, number):
        return [each["body"] for each in self.comments if each["on"] == number]

    def threads(self, number):
        found = {}
        for comment in self.comments:
            if comment["on"] == number and comment["thread"]:
                found.setdefault(comment["thread"], []).append(comment)
        return found

    def fail(self, method, pattern, status, answer=None, headers=None, *, times=1, after_doing_it=False):
        self.faults += [(method, pattern, (status, answer or {}, headers or {}), after_doing_it)] * times

    def answer(self, request):
        self.requests.append(request)
        for fault in self.faults:
            method, pattern, answer, after_doing_it = fault
            if method == request.method and re.search(pattern, request.path):
                self.faults.remove(fault)
                if after_doing_it:
                    self.route(request)
                return answer
        if request.method != "GET" and request.headers.get(self.header[0]) != self.header[1]:
            return 401, {"message": "Bad credentials"}, {}
        try:
            answer = self.route(request)
        except LookupError:
            return 404, {"message": "Not Found"}, {}
        if not isinstance(answer, list):
            return (*answer, {}) if isinstance(answer, tuple) else (200, answer, {})
        page = int(request.query.get("page", 1))
        link = f'<{self.url}{request.path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
        more = {"Link": link} if page * PAGE_SIZE < len(answer) else {}
        return 200, answer[(page - 1) * PAGE_SIZE : page * PAGE_SIZE], more

    def route(self, request):
        for route, handle in self.routes(request.query, request.body).items():
            if found := re.fullmatch(route, f"{request.method} {request.path}"):
                return handle(*(int(each) if each.isdigit() else each for each in found.groups()))
        raise LookupError

    def create(self, branch, title, body, target, draft, show):
        if branch not in self.branches() or target not in self.branches():
            return 422, {"message": "No such branch"}
        if any(
            each["branch"] == branch and each["state"] == "open" and not each["fork"]
            for each in self.pulls.values()
        ):
            return self.duplicate, {"message": "A pull request already exists"}
        return 201, show(self.add_pull(branch, title, body, target, draft))

    def edit(self, id, body):
        {each["id"]: each for each in self.comments}[id]["body"] = body
        return {}

    def head(self, pull):
        return self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{pull['branch']}")

    def serve_git(self, method, url, headers, body):
        login = base64.b64decode(headers.get("Authorization", "Basic ").partition(" ")[2]).decode()
        if login.partition(":")[2] != TOKEN:
            return 401, b"", {"WWW-Authenticate": 'Basic realm="git"'}
        env = os.environ | {
            "GIT_PROJECT_ROOT": str(self.bare),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "PATH_INFO": url.path.removeprefix("/o/n.git"),
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": method,
            "REMOTE_USER": ME,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
        }
        printed = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        head, _, data = printed.partition(b"\r\n\r\n")
        return 200, data, dict(line.split(": ", 1) for line in head.decode().split("\r\n"))


class GitHub(Server):
    """With the paths of GitHub Enterprise Server."""

    name, prefix, duplicate, pull_sign = "github", "/api/v3", 422, "#"
    header = ("Authorization", f"Bearer {TOKEN}")

    def __init__(self, bare):
        super().__init__(bare)
        self.reviews = []

    def page(self, number):
        return f"{self.url}/o/n/{'pull' if number in self.pulls else 'issues'}/{number}"

    def show_issue(self, issue):
        labels = [{"name": name} for name in issue.get("labels", ())]
        kind = {"pull_request": {"url": "there"}} if "branch" in issue else {}
        return (
            {key: issue[key] for key in ("number", "title", "body")}
            | kind
            | {
                "labels": labels,
                "html_url": self.page(issue["number"]),
            }
        )

    def show_pull(self, pull):
        source = {"full_name": "stranger/n" if pull["fork"] else "o/n"}
        return self.show_issue(pull) | {
            "state": "open" if pull["state"] == "open" else "closed",
            "merged_at": "2020-01-01T00:00:00Z" if pull["state"] == "merged" else None,
            "head": {"ref": pull["branch"], "sha": self.head(pull), "repo": source},
            "base": {"ref": pull["target"], "repo": {"full_name": "o/n"}},
        }

    def show_comment(self, comment):
        user = {"login": comment["author"], "type": "Bot" if "[bot]" in comment["author"] else "User"}
        return {"id": comment["id"], "body": comment["body"], "user": user}

    def line_comments(self, number):
        return [
            self.show_comment(each)
            | {"path": "calc.py", "line": 2}
            | ({} if each is thread[0] else {"in_reply_to_id": thread[0]["id"]})
            for thread in self.threads(number).values()
            for each in thread
        ]

    def graphql(self, variables):
        threads, at = list(self.threads(variables["number"]).values()), int(variables["after"] or 0)
        nodes = [
            {"isResolved": first["resolved"], "comments": {"nodes": [{"databaseId": str(first["id"])}]}}
            for first, *_ in threads[at : at + 1]
        ]
        page = {"nodes": nodes, "pageInfo": {"hasNextPage": at + 1 < len(threads), "endCursor": str(at + 1)}}
        return {"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}

    def routes(self, query, body):
        repo = "/api/v3/repos/o/n"
        return {
            "GET /api/v3/user": lambda: {"login": ME},
            "POST /api/graphql": lambda: self.graphql(body["variables"]),
            f"GET {repo}": lambda: {"default_branch": "main"},
            f"GET {repo}/collaborators/(.+)/permission": lambda name: {
                "permission": "write" if name in self.writers else "read"
            },
            f"GET {repo}/issues": lambda: [
                self.show_issue(each) for each in self.issues.values() if query["labels"] in each["labels"]
            ],
            rf"GET {repo}/issues/(\d+)": lambda n: self.show_issue((self.issues | self.pulls)[n]),
            rf"GET {repo}/issues/(\d+)/comments": lambda n: [
                self.show_comment(each) for each in self.comments if each["on"] == n and not each["thread"]
            ],
            rf"POST {repo}/issues/(\d+)/comments": lambda n: (201, self.add_comment(n, ME, body["body"])),
            rf"PATCH {repo}/issues/comments/(\d+)": lambda id: self.edit(id, body["body"]),
            f"GET {repo}/pulls": lambda: [
                pull
                for pull in map(self.show_pull, self.pulls.values())
                if pull["state"] == query["state"] and f"o:{pull['head']['ref']}" == query["head"]
            ],
            f"POST {repo}/pulls": lambda: self.create(
                body["head"], body["title"], body["body"], body["base"], body["draft"], self.show_pull
            ),
            rf"GET {repo}/pulls/(\d+)": lambda n: self.show_pull(self.pulls[n]),
            rf"PATCH {repo}/pulls/(\d+)": lambda n: self.pulls[n].update(body) or {},
            rf"GET {repo}/pulls/(\d+)/comments": self.line_comments,
            rf"GET {repo}/pulls/(\d+)/reviews": lambda n: self.reviews,
            rf"POST {repo}/pulls/(\d+)/comments/(\d+)/replies": lambda n, id: self.add_comment(
                n, ME, body["body"], thread={each["id"]: each["thread"] for each in self.comments}[id]
            ),
        }


class GitLab(Server):
    name, prefix, duplicate, pull_sign = "gitlab", "/api/v4", 409, "!"
    header = ("PRIVATE-TOKEN", TOKEN)
    users = (ME, "maintainer", "stranger")

    def page(self, number):
        return f"{self.url}/o/n/-/{'merge_requests' if number in self.pulls else 'issues'}/{number}"

    def show_issue(self, issue):
        return {
            "iid": issue["number"],
            "title": issue["title"],
            "description": issue["body"],
            "web_url": self.page(issue["number"]),
            "confidential": issue.get("confidential", False),
        }

    def show_pull(self, pull):
        return self.show_issue(pull) | {
            "state": "opened" if pull["state"] == "open" else pull["state"],
            "source_branch": pull["branch"],
            "sha": self.head(pull),
            "source_project_id": 2 if pull["fork"] else 1,
            "target_project_id": 1,
        }

    def show_note(self, comment):
        author = {"username": comment["author"], "id": self.users.index(comment["author"])}
        place = {"position": {"new_path": "calc.py", "new_line": 2}} if comment["thread"] else {}
        flags = {key: comment.get(key, False) for key in ("resolved", "system", "internal")}
        return {"id": comment["id"], "body": comment["body"], "author": author} | place | flags

    def discussions(self, number):
        alone = {
            f"note{each['id']}": [each]
            for each in self.comments
            if each["on"] == number and not each["thread"]
        }
        return [
            {"id": name, "individual_note": name in alone, "notes": list(map(self.show_note, notes))}
            for name, notes in (self.threads(number) | alone).items()
        ]

    def routes(self, query, body):
        project, notes = "/api/v4/projects/o%2Fn", r"(?:issues|merge_requests)/(\d+)/notes"
        return {
            "GET /api/v4/user": lambda: {"username": ME},
            f"GET {project}": lambda: {"default_branch": "main"},
            rf"GET {project}/members/all/(\d+)": lambda id: {
                "access_level": 30 if self.users[id] in self.writers else 20
            },
            f"GET {project}/issues": lambda: [
                self.show_issue(each) for each in self.issues.values() if query["labels"] in each["labels"]
            ],
            rf"GET {project}/issues/(\d+)": lambda n: self.show_issue(self.issues[n]),
            f"GET {project}/{notes}": lambda n: [
                self.show_note(each) for each in self.comments if each["on"] == n
            ],
            f"POST {project}/{notes}": lambda n: (201, self.add_comment(n, ME, body["body"])),
            rf"PUT {project}/{notes}/(\d+)": lambda n, id: self.edit(id, body["body"]),
            f"GET {project}/merge_requests": lambda: [
                pull
                for pull in map(self.show_pull, self.pulls.values())
                if (pull["state"], pull["source_branch"]) == (query["state"], query["source_branch"])
            ],
            f"POST {project}/merge_requests": lambda: self.create(
                body["source_branch"],
                body["title"],
                body["description"],
                body["target_branch"],
                body["title"].startswith("Draft: "),
                self.show_pull,
            ),
            rf"GET {project}/merge_requests/(\d+)": lambda n: self.show_pull(self.pulls[n]),
            rf"PUT {project}/merge_requests/(\d+)": lambda n: (
                self.pulls[n].update(body=body["description"]) or {}
            ),
            rf"GET {project}/merge_requests/(\d+)/discussions": self.discussions,
            rf"POST {project}/merge_requests/(\d+)/discussions/(\w+)/notes": lambda n, name: self.add_comment(
                n, ME, body["body"], thread=name
            ),
        }
