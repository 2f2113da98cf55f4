"""Tell what a JSON object from GitHub is, and read it. A field that is absent is unknown, not an error."""

from collections.abc import Iterable, Iterator

from extractors.model.addresses import EXAMPLE, PullLink
from extractors.model.record import Note, Record
from extractors.readers.github_json.json_node import JsonNode, Located
from extractors.readers.github_json.pull_request import EVENT_KINDS, JsonRecordBuilder

OTHER = Note("passed", "objects that are no pull request")
NO_LOGIN = "names that are no login, and stay unknown"
_PULL_KEYS = (
    *("title", "state", "author", "user", "body", "files", "reviews", "comments", "labels"),
    *("headRefName", "baseRefName", "createdAt", "mergedAt", "head", "base", "events", "timeline", "timelineItems"),
)
_LISTS = ("comments", "reviews", "latestReviews")
_EXPORT_URL = 'Export "url" too, as in: gh pr view N --json url,reviews,comments'
_STATE_AFTER = {"opened": "open", "reopened": "open", "closed": "closed", "merged": "merged"}


class ExportReader:
    """Reads the objects of one file. Few items of a bare timeline name their pull request, so they all wait."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._timeline: list[JsonNode] = []
        self._nameless: set[str] = set()
        self._impossible_logins = 0

    def read(self, node: JsonNode, repository: JsonNode | None = None, depth: int = 0) -> Iterator[Record | Note]:
        if error := _api_error(node):
            yield Note("failed", f'GitHub answered with an error ("{error}"). Fetch it again.', node.place.rstrip(" ,"))
        elif node.has("payload") or (node.has("action") and node.has("pull_request", "issue", "sender")):
            yield self._feed_event(node)
        elif _is_timeline_item(node):
            yield from self._timeline_item(node)
        elif node.has("pull") or (node.has("issue", "pull_request") and not node.has("number")):
            yield self._bundle(node, node.get("pull", "pull_request", "issue"))
        elif _is_remark(node):
            yield from self._remark(node)
        elif node.has("number") or node.address():
            yield self._bundle(node, node, repository)
        elif _has_only_lists(node):
            yield from self._lists(node)
        elif node.has("filename", "files"):
            self._nameless.add("files")
        elif depth < 8 and (inner := _wrapped(node, depth)):
            for child in inner:
                yield from self.read(child, node if node.repository else repository, depth + 1)
        elif not depth:
            yield OTHER

    def finish(self) -> Iterator[Record | Note]:
        if found := _one_address(part for item in self._timeline for part in (item, *item.get("comments").items())):
            draft = JsonRecordBuilder()
            draft.locate(found)
            for item in self._timeline:
                draft.add_timeline_item(item)
            yield self._record(draft)
        elif self._timeline:
            self._nameless.add("events")
        for what in sorted(self._nameless):
            advice = f'Save it inside its pull request, as {{"url": "{EXAMPLE}", "{what}": [...]}}'
            if what in _LISTS:
                advice += f". {_EXPORT_URL}"
            yield Note("skipped", f"a list of {what}, which does not say whose it is. {advice}")
        if self._impossible_logins:
            yield Note("passed", NO_LOGIN, count=self._impossible_logins)

    def _record(self, draft: JsonRecordBuilder) -> Record:
        self._impossible_logins += draft.impossible_logins
        return draft.record(self.source)

    def _timeline_item(self, item: JsonNode) -> Iterator[Record | Note]:
        if not item.has("issue"):
            self._timeline.append(item)
        elif draft := _draft(item.get("issue")):  # A whole repository's events carry their issues.
            draft.add_timeline_item(item)
            yield self._record(draft)
        else:
            yield OTHER

    def _bundle(self, holder: JsonNode, pull: JsonNode, repository: JsonNode | None = None) -> Record | Note:
        draft = _draft(pull, repository)
        if draft and holder is not pull:
            draft.add_lists(holder)
        return self._record(draft) if draft else OTHER

    def _lists(self, node: JsonNode) -> Iterator[Record | Note]:
        """As from `gh pr view --json comments,reviews`. Only a comment's address says whose they are."""
        remarks = [remark for name in _LISTS for remark in node.get(name).items()]
        if found := _one_address(remarks):
            draft = JsonRecordBuilder()
            draft.locate(found)
            draft.add_pull(node)
            yield self._record(draft)
        else:
            yield Note("skipped", f"reviews or comments that do not say whose they are. {_EXPORT_URL}")

    def _remark(self, node: JsonNode) -> Iterator[Record | Note]:
        """A review or a comment, on its own."""
        if found := node.address():
            draft = JsonRecordBuilder()
            draft.locate(found)
            if node.has("state"):
                draft.add_review(node)
            else:
                draft.add_comment(node)
            yield self._record(draft)
        elif node.has("html_url"):
            yield OTHER
        else:
            self._nameless.add("reviews" if node.has("state") else "comments")

    def _feed_event(self, node: JsonNode) -> Record | Note:
        """From GH Archive, the Events API or a webhook."""
        payload = node.get("payload").unquoted() or node
        pull, comment = payload.get("pull_request", "issue"), payload.get("comment")
        actor, when = node.get("actor", "sender").person(), node.get("created_at").when
        draft = _draft(pull) if pull else None
        if not pull and (found := comment.address() or node.address()):  # Until 2014, a comment was only its address.
            draft = JsonRecordBuilder()
            draft.locate(found)
            if not comment and node.get("type").text.endswith("CommentEvent"):
                draft.add_event("commented", node.get("type"), actor, when)
        if not draft:
            return OTHER
        action = payload.get("action").text
        draft.state("updated", when, node.get("created_at"))
        if payload.has("review"):
            draft.add_review(payload.get("review"))
        elif comment:
            if action != "deleted":
                draft.add_comment(comment)
        elif pull.has("state"):
            kind = (
                "merged"
                if action == "closed" and draft.record("").text("state") == "merged"
                else EVENT_KINDS.get(action)
            )
            if kind:
                draft.add_event(kind, payload, actor, when or pull.get("updated_at").when)
        elif kind := "opened" if action == "opened" else EVENT_KINDS.get(action):
            # Since October 2025 the feed has only the action, whose actor need not be the one who merged.
            draft.state("state", _STATE_AFTER.get(action), payload.get("action"))
            draft.add_event(kind, payload, None if kind == "merged" else actor, when)
        return self._record(draft)


def _draft(pull: JsonNode, repository: JsonNode | None = None) -> JsonRecordBuilder | None:
    """None for an issue, a milestone, or whatever else has a number."""
    draft, number = JsonRecordBuilder(), pull.get("number")
    found = pull.address() or pull.get("pull_request").address()
    if not found:
        other = pull.has("url", "html_url", "stateReason") or pull.get("__typename").text not in ("", "PullRequest")
        if other or not number.count or number.count >= 10**9 or not pull.has(*_PULL_KEYS):
            return None
        # Without its own address, its comments' may still give the repository.
        addresses = (comment.address() for comment in pull.get("comments").items())
        found = next((each for each in addresses if each and each.link.number == number.count), None)
    home = pull.get("repository", "baseRepository") or pull.get("base").get("repo") or repository
    if found:
        draft.locate(found)
    elif home and number.count and home.repository:
        link = PullLink(home.repository, number.count, host=None, text=home.repository)
        draft.locate(Located(link, home.get("full_name", "nameWithOwner")))
    else:
        draft.state("number", number.count, number)
    draft.add_pull(pull)
    return draft


def _one_address(nodes: Iterable[JsonNode]) -> Located | None:
    """None unless all that have one agree."""
    named = [found for node in nodes if (found := node.address())]
    return named[0] if len({(link.host, link.name, link.number) for link, _ in named}) == 1 else None


def _has_only_lists(node: JsonNode) -> bool:
    return not node.has("url", "html_url") and any(next(node.get(name).items(), None) for name in _LISTS)


def _is_timeline_item(node: JsonNode) -> bool:
    rest = node.has("event") and node.has("actor", "user", "sha", "comments", "url")
    return rest or node.get("__typename").text.endswith("Event")


def _is_remark(node: JsonNode) -> bool:
    if node.has("number", "title", "head", "files", "reviews", "comments") or not node.has("user", "author"):
        return False
    return node.has("pull_request_url", "issue_url", "submitted_at", "submittedAt") or (
        node.has("id") and node.has("body")
    )


def _wrapped(node: JsonNode, depth: int) -> list[JsonNode]:
    """What an envelope holds: that of GraphQL, of a search, or of Perceval. GraphQL's keys may be any alias."""
    if isinstance(node.value, list) or node.has("nodes", "edges"):
        return list(node.items())
    keys = node.value if depth and isinstance(node.value, dict) else ("data", "items", "repository", "pullRequests")
    return [child for key in keys if isinstance((child := node.get(key)).value, dict | list)]


def _api_error(node: JsonNode) -> str:
    """An answer with errors may have holes anywhere, so none of its data is taken."""
    if node.has("errors") and (node.has("data") or len(node.value) == 1):
        return next((error.get("message").text or "no message" for error in node.get("errors").items()), "")
    answer = node.get("body") if node.has("status", "headers") and node.get("body").has("message") else node
    plain = answer.has("message") and answer.value.keys() <= {"message", "documentation_url", "status", "url", "errors"}
    return " ".join(answer.get("message").text.split())[:200] if plain else ""
