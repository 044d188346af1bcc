"""A stand-in for GitHub on a Unix socket, which the real gh reaches by `http_unix_socket`."""

import json
import re
import socketserver
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

REPOSITORY = "acme/shop"


class GitHub(socketserver.UnixStreamServer):
    def __init__(self, path):
        super().__init__(path, _Handler)
        self.issues, self.pulls, self.requests = {}, [], []
        self.described = []
        """The number of each issue that was asked for by GraphQL."""
        self.before = lambda method, path: None
        """Called with each request. It may change the issues, or give (status, answer)."""

    def open(self, number, body, labels=("skipped",), title="Fails", **more):
        self.issues[number] = {
            "number": number,
            "title": title,
            "body": body,
            "state": "open",
            "labels": [{"id": 1, "name": name} for name in labels],
            "url": f"https://api.github.com/repos/{REPOSITORY}/issues/{number}",
            "html_url": f"https://github.com/{REPOSITORY}/issues/{number}",
            "created_at": "2024-01-01T00:00:00Z",
            "updated_at": "2024-01-01T00:00:00Z",
            **more,
        }

    @property
    def edits(self):
        return [path for method, path in self.requests if method == "PATCH"]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        url, size = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        sent = json.loads(self.rfile.read(size) or "{}")
        self.server.requests.append((self.command, url.path))
        self.link = ""
        status, answer = self.server.before(self.command, url.path) or self.answer(
            url, sent
        )
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        if self.link:
            self.send_header("Link", self.link)
        self.end_headers()
        self.wfile.write(data)

    do_PATCH = do_POST = do_GET

    def answer(self, url, sent):
        if url.path == "/graphql" and "issueOrPullRequest" in sent["query"]:
            return 200, self.describe(sent["query"])
        if url.path == "/graphql":
            return 200, {"data": self.graphql(sent["query"], sent["variables"])}
        if url.path == f"/repos/{REPOSITORY}/issues":
            return 200, self.page(url, dict(parse_qsl(url.query)))
        if found := re.fullmatch(
            rf"/repos/{REPOSITORY}/(issues|pulls)/(\d+)", url.path
        ):
            number = int(found[2])
            item = (
                self.server.issues[number]
                if found[1] == "issues"
                else self.server.pulls[number - 1]
            )
            item.update(sent)
            return 200, item
        return 404, {"message": "Not Found"}

    def page(self, url, query):
        labels = set(query["labels"].lower().split(","))
        fitting = [
            issue
            for _, issue in sorted(self.server.issues.items())
            if issue["state"] == query.get("state", "open")
            and labels <= {label["name"].lower() for label in issue["labels"]}
        ]
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        if page * size < len(fitting):
            following = urlencode(query | {"page": page + 1})
            self.link = f'<https://api.github.com{url.path}?{following}>; rel="next"'
        return fitting[(page - 1) * size : page * size]

    def describe(self, query):
        """Give issues by number. GitHub answers for the others though one is not found."""
        owner, name = REPOSITORY.split("/")
        if f'repository(owner: "{owner}", name: "{name}")' not in query:
            error = {
                "type": "NOT_FOUND",
                "message": "Could not resolve to a Repository",
            }
            return {"data": {"repository": None}, "errors": [error]}
        found, errors = {}, []
        for alias, number in re.findall(
            r"(\w+): issueOrPullRequest\(number: (\d+)", query
        ):
            self.server.described.append(int(number))
            issue = self.server.issues.get(int(number))
            found[alias] = issue and {
                "number": issue["number"],
                "title": issue["title"],
                "url": issue["html_url"],
                "pullState" if "pull_request" in issue else "state": issue[
                    "state"
                ].upper(),
                "lastEditedAt": issue.get("lastEditedAt"),
                "labels": {"nodes": [{"name": x["name"]} for x in issue["labels"]]},
            }
            if not issue:
                errors.append(
                    {"type": "NOT_FOUND", "message": f"Could not resolve {number}"}
                )
        return {"data": {"repository": found}} | ({"errors": errors} if errors else {})

    def graphql(self, query, variables):
        """Just what `gh pr list`, `create` and `close` ask."""
        pulls, given = self.server.pulls, variables.get("input", {})
        if "createPullRequest" in query:
            number = len(pulls) + 1
            url = f"https://github.com/{REPOSITORY}/pull/{number}"
            pulls.append(
                given
                | {"id": str(number), "number": number, "state": "OPEN", "url": url}
            )
            return {"createPullRequest": {"pullRequest": pulls[-1]}}
        if "closePullRequest" in query:
            pulls[int(given["pullRequestId"]) - 1]["state"] = "CLOSED"
            return {"closePullRequest": {"pullRequest": {"id": given["pullRequestId"]}}}
        still_open = [pull for pull in pulls if pull["state"] == "OPEN"]
        owner, name = REPOSITORY.split("/")
        repository = {
            "id": "1",
            "name": name,
            "owner": {"login": owner},
            "viewerPermission": "WRITE",
            "defaultBranchRef": {"name": "main"},
            "pullRequests": {"nodes": still_open, "totalCount": len(still_open)},
            "pullRequest": pulls[-1] if pulls else None,
        }
        return {"repository": repository}
