"""Tell what a JSON object from GitHub is, and read it. A field that is absent is unknown, not an error."""

from collections.abc import Iterable, Iterator

from extractors.model.addresses import EXAMPLE_PULL_URL, PullLink, match_pull_in_export
from extractors.model.record import Note, Record
from extractors.readers.github_json.json_node import JsonNode, PullAddressField
from extractors.readers.github_json.listings import REST_PAGE_SIZES, Extent, Listing
from extractors.readers.github_json.pull_request import EVENT_KINDS, JsonRecordBuilder

OTHER_OBJECT = Note("passed", "objects that are no pull request")
IMPOSSIBLE_LOGINS = "names that are no login, and stay unknown"
_PULL_KEYS = (
    *("title", "state", "author", "user", "body", "files", "reviews", "comments", "labels"),
    *("headRefName", "baseRefName", "createdAt", "mergedAt", "head", "base", "events", "timeline", "timelineItems"),
)
_REVIEW_AND_COMMENT_KEYS = ("comments", "reviews", "latestReviews")
_ADVICE_TO_EXPORT_URL = 'Export "url" too, as in: gh pr view N --json url,reviews,comments'
_ENVELOPE_KEYS = ("data", "items", "repository", "pullRequests")
_MAX_ENVELOPE_DEPTH = 8
_STATE_AFTER_ACTION = {"opened": "open", "reopened": "open", "closed": "closed", "merged": "merged"}


class ExportReader:
    """Turns the JSON objects of one file into records. Call `read` for each object, and then `finish`.

    Few items of a bare timeline name their pull request, so all of them are held back until `finish`.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self._timeline: list[JsonNode] = []
        self._lists_without_address: set[str] = set()
        self._impossible_logins = 0
        self._previous: JsonRecordBuilder | None = None

    def read(self, node: JsonNode, repository: JsonNode | None = None, depth: int = 0) -> Iterator[Record | Note]:
        """Yield the records and notes of one object. `repository` and `depth` tell of the envelopes around it."""
        if error := _api_error(node):
            yield Note("failed", f'GitHub answered with an error ("{error}"). Fetch it again.', node.place.rstrip(" ,"))
        elif node.has("payload") or (node.has("action") and node.has("pull_request", "issue", "sender")):
            yield self._read_feed_event(node)
        elif _is_timeline_item(node):
            yield from self._read_timeline_item(node)
        elif node.has("pull") or (node.has("issue", "pull_request") and not node.has("number")):
            yield self._read_pull(node, node.get("pull", "pull_request", "issue"))
        elif _is_review_or_comment(node):
            yield from self._read_review_or_comment(node)
        elif node.has("number") or node.address():
            yield self._read_pull(node, node, repository)
        elif _has_only_lists(node):
            yield from self._read_bare_lists(node)
        elif node.has("filename", "files"):
            self._lists_without_address.add("files")
        elif depth < _MAX_ENVELOPE_DEPTH and (inner := _envelope_contents(node, depth)):
            for child in inner:
                yield from self.read(child, node if node.repository else repository, depth + 1)
        elif not depth:
            yield from self._read_unknown_object(node)

    def finish(self) -> Iterator[Record | Note]:
        """Yield the record of a bare timeline, and the notes that are about the whole file."""
        items_and_comments = (part for item in self._timeline for part in (item, *item.get("comments").items()))
        if found := _common_address(items_and_comments):
            builder = JsonRecordBuilder()
            builder.add_address(found)
            extent = Extent.START if len(self._timeline) in REST_PAGE_SIZES else Extent.WHOLE
            builder.add_timeline(Listing(self._timeline, extent), self._timeline[-1])
            yield self._record(builder)
        elif self._timeline:
            self._lists_without_address.add("events")
        for what in sorted(self._lists_without_address):
            advice = f'Save it inside its pull request, as {{"url": "{EXAMPLE_PULL_URL}", "{what}": [...]}}'
            if what in _REVIEW_AND_COMMENT_KEYS:
                advice += f". {_ADVICE_TO_EXPORT_URL}"
            yield Note("skipped", f"a list of {what}, which does not say whose it is. {advice}")
        if self._impossible_logins:
            yield Note("passed", IMPOSSIBLE_LOGINS, count=self._impossible_logins)

    def _record(self, builder: JsonRecordBuilder) -> Record:
        self._impossible_logins += builder.impossible_logins
        return builder.record(self.source)

    def _read_unknown_object(self, node: JsonNode) -> Iterator[Record | Note]:
        """Read what has a pull request's address, in an object of any other shape such as `{"results": [...]}`."""
        addressed = list(_addressed_parts(node, 0))
        if not addressed:
            yield OTHER_OBJECT
        for part in addressed:
            if isinstance(part.value, str):
                yield self._read_address(part)
            else:
                yield from self.read(part, depth=1)

    def _read_address(self, node: JsonNode) -> Record:
        """The record of a string that is known to be a pull request's address."""
        link = match_pull_in_export(node.value)
        assert link
        builder = JsonRecordBuilder()
        builder.add_address(PullAddressField(link, node))
        return self._record(builder)

    def _read_timeline_item(self, item: JsonNode) -> Iterator[Record | Note]:
        if not item.has("issue"):
            self._timeline.append(item)
        elif builder := _builder_of_pull(item.get("issue")):  # A whole repository's events carry their issues.
            builder.add_timeline_item(item)
            yield self._record(builder)
        else:
            yield OTHER_OBJECT

    def _read_pull(self, parent: JsonNode, pull: JsonNode, repository: JsonNode | None = None) -> Record | Note:
        """Read a pull-request object, with the lists that its parent holds beside it, as in a backup."""
        builder = _builder_of_pull(pull, repository, self._previous)
        if builder and parent is not pull:
            builder.add_lists(parent)
        self._previous = builder
        return self._record(builder) if builder else OTHER_OBJECT

    def _read_bare_lists(self, node: JsonNode) -> Iterator[Record | Note]:
        """Read an object with only lists, as from `gh pr view --json comments,reviews`.

        Only the address of a comment or a review says which pull request they belong to.
        """
        items = [item for name in _REVIEW_AND_COMMENT_KEYS for item in node.get(name).items()]
        if found := _common_address(items):
            builder = JsonRecordBuilder()
            builder.add_address(found)
            builder.add_pull(node)
            yield self._record(builder)
        else:
            yield Note("skipped", f"reviews or comments that do not say whose they are. {_ADVICE_TO_EXPORT_URL}")

    def _read_review_or_comment(self, node: JsonNode) -> Iterator[Record | Note]:
        """Read a review or a comment that stands outside its pull request."""
        if found := node.address():
            builder = JsonRecordBuilder()
            builder.add_address(found)
            if node.has("state"):
                builder.add_review(node)
            else:
                builder.add_comment(node)
            yield self._record(builder)
        elif node.has("html_url"):
            yield OTHER_OBJECT
        else:
            self._lists_without_address.add("reviews" if node.has("state") else "comments")

    def _read_feed_event(self, node: JsonNode) -> Record | Note:
        """Read an event from GH Archive, the Events API or a webhook."""
        payload = node.get("payload").parsed_if_string() or node
        pull = payload.get("pull_request", "issue")
        comment = payload.get("comment")
        actor = node.get("actor", "sender").person()
        when = node.get("created_at").when
        builder = _builder_of_pull(pull) if pull else None
        if not pull and (found := comment.address() or node.address()):  # Until 2014, a comment was only its address.
            builder = JsonRecordBuilder()
            builder.add_address(found)
            if not comment and node.get("type").text.endswith("CommentEvent"):
                builder.add_event("commented", node.get("type"), actor, when)
        if not builder:
            return OTHER_OBJECT
        action = payload.get("action").text
        builder.add_fact("updated", when, node.get("created_at"))
        if payload.has("review") or action == "opened":
            # A feed that starts after the opening may have missed a review.
            builder.add_flag("showsFirstReview", action == "opened", payload)
        if payload.has("review"):
            builder.add_review(payload.get("review"))
        elif comment:
            if action != "deleted":
                builder.add_comment(comment)
        elif pull.has("state"):
            kind = EVENT_KINDS.get(action)
            if action == "closed" and builder.record("").text("state") == "merged":
                kind = "merged"
            if kind:
                builder.add_event(kind, payload, actor, when or pull.get("updated_at").when)
        elif action == "opened" or action in EVENT_KINDS:
            kind = EVENT_KINDS.get(action, "opened")
            # Since October 2025 the feed has only the action, whose actor need not be the one who merged.
            builder.add_fact("state", _STATE_AFTER_ACTION.get(action), payload.get("action"))
            builder.add_event(kind, payload, None if kind == "merged" else actor, when)
        return self._record(builder)


def _builder_of_pull(
    pull: JsonNode, repository: JsonNode | None = None, previous: JsonRecordBuilder | None = None
) -> JsonRecordBuilder | None:
    """A builder that holds what a pull-request object says.

    None for an issue, a milestone, or whatever else has a number.
    """
    builder, number = JsonRecordBuilder(previous), pull.get("number")
    found = pull.address() or pull.get("pull_request").address()
    if not found:
        if pull.has("url", "html_url", "stateReason") or pull.get("__typename").text not in ("", "PullRequest"):
            return None
        if not number.count or number.count >= 10**9 or not pull.has(*_PULL_KEYS):
            return None
        # Without its own address, its comments' may still give the repository.
        addresses = (comment.address() for comment in pull.get("comments").items())
        found = next((each for each in addresses if each and each.link.number == number.count), None)
    base_repository = pull.get("repository", "baseRepository") or pull.get("base").get("repo") or repository
    if found:
        builder.add_address(found)
    elif base_repository and number.count and base_repository.repository:
        link = PullLink(base_repository.repository, number.count, host=None, text=base_repository.repository)
        builder.add_address(PullAddressField(link, base_repository.get("full_name", "nameWithOwner")))
    else:
        builder.add_fact("number", number.count, number)
    builder.add_pull(pull)
    return builder


def _common_address(nodes: Iterable[JsonNode]) -> PullAddressField | None:
    """The pull request that the nodes' URLs point at, or None if they point at none or at several."""
    named = [found for node in nodes if (found := node.address())]
    return named[0] if len({(link.host, link.name, link.number) for link, _ in named}) == 1 else None


def _has_only_lists(node: JsonNode) -> bool:
    if node.has("url", "html_url"):
        return False
    return any(next(node.get(name).items(), None) for name in _REVIEW_AND_COMMENT_KEYS)


def _is_timeline_item(node: JsonNode) -> bool:
    is_rest_event = node.has("event") and node.has("actor", "user", "sha", "comments", "url")
    return is_rest_event or node.get("__typename").text.endswith("Event")


def _is_review_or_comment(node: JsonNode) -> bool:
    if node.has("number", "title", "head", "files", "reviews", "comments") or not node.has("user", "author"):
        return False
    if node.has("pull_request_url", "issue_url", "submitted_at", "submittedAt"):
        return True
    has_anchor = "#" in node.get("html_url", "url").text
    return has_anchor or (node.has("id") and node.has("body"))


def _envelope_contents(node: JsonNode, depth: int) -> list[JsonNode]:
    """The values inside the envelope of a GraphQL answer, of a search, or of Perceval.

    Below the top level every key is followed, since GraphQL's keys may be any alias.
    """
    if isinstance(node.value, list) or node.has("nodes", "edges"):
        return list(node.items())
    keys = node.value if depth and isinstance(node.value, dict) else _ENVELOPE_KEYS
    return [child for key in keys if isinstance((child := node.get(key)).value, dict | list)]


def _addressed_parts(node: JsonNode, depth: int) -> Iterator[JsonNode]:
    """The outermost objects that have a pull request's address, and the addresses that stand alone in a list."""
    if node.address():
        yield node
    elif depth < _MAX_ENVELOPE_DEPTH and isinstance(node.value, dict):
        for key in node.value:
            yield from _addressed_parts(node.get(key), depth + 1)
    elif depth < _MAX_ENVELOPE_DEPTH:
        for member in node.items():
            if isinstance(member.value, str) and match_pull_in_export(member.value):
                yield member
            else:
                yield from _addressed_parts(member, depth + 1)


def _api_error(node: JsonNode) -> str:
    """The message of a recorded API error, or "" if the object is none.

    A GraphQL answer with both data and errors counts as an error, since its data may have holes anywhere.
    """
    if node.has("errors") and (node.has("data") or len(node.value) == 1):
        return next((error.get("message").text or "no message" for error in node.get("errors").items()), "")
    is_http_response = node.has("status", "headers") and node.get("body").has("message")
    answer = node.get("body") if is_http_response else node
    if answer.has("message") and answer.value.keys() <= {"message", "documentation_url", "status", "url", "errors"}:
        return " ".join(answer.get("message").text.split())[:200]
    return ""
