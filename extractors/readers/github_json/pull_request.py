"""Gather one pull request's Record from JSON, in the shapes of REST, GraphQL, gh and Perceval alike."""

import re

from extractors.model.addresses import Repository, repository_of_commit
from extractors.model.record import Event, Evidence, Fact, Link, Passage, Person, Record, Value
from extractors.readers.github_json.closing_issues import closing_links
from extractors.readers.github_json.json_node import JsonNode, PullAddressField
from extractors.readers.github_json.listings import MAX_LISTED_FILES, Extent, Listing, read_listing

_REVIEW_VERDICTS = ("approved", "changes_requested", "commented", "dismissed")

# GraphQL's type names become REST's event names in snake case. Kinds that are not here say nothing of use.
EVENT_KINDS = {
    **{name: name for name in ("merged", "closed", "reopened", "assigned", "unassigned", "locked", "unlocked")},
    **{name: name for name in ("milestoned", "demilestoned", "referenced", "renamed", "deployed", "pinned")},
    **{name: name for name in ("review_requested", "review_request_removed", "review_dismissed", "comment_deleted")},
    **{name: name for name in ("auto_merge_enabled", "auto_merge_disabled")},
    "labeled": "labelled",
    "unlabeled": "unlabelled",
    "renamed_title": "renamed",
    "cross_referenced": "mentioned",
    "ready_for_review": "marked_ready",
    "convert_to_draft": "marked_draft",
    "converted_to_draft": "marked_draft",
    "head_ref_force_pushed": "force_pushed",
    "head_ref_deleted": "branch_deleted",
    "head_ref_restored": "branch_restored",
    "base_ref_changed": "base_changed",
    "added_to_merge_queue": "queued",
    "removed_from_merge_queue": "dequeued",
    "auto_squash_enabled": "auto_merge_enabled",
    "auto_rebase_enabled": "auto_merge_enabled",
}
_COMMENT_LISTS = (
    *("comments", "review_comments"),
    *("comments_data", "review_comments_data"),  # Perceval's
    *("comment_data", "comment_regular_data"),  # python-github-backup's
)
# Perceval and python-github-backup fetch every page.
_WHOLE_LISTS = ("reviews_data", "review_data", "event_data")
_ANCHOR_ID = re.compile(r"#(?:issuecomment-|pullrequestreview-|discussion_r)([0-9]+)")


class JsonRecordBuilder:
    """Collects the facts, events and passages of one pull request from the JSON objects that tell of it.

    `previous` is the builder of the object before. If that is the same pull request, its lists may go on in this one.
    """

    def __init__(self, previous: "JsonRecordBuilder | None" = None) -> None:
        self.facts: list[Fact] = []
        self.events: list[Event] = []
        self.passages: list[Passage] = []
        self.impossible_logins = 0
        self._links: list[Link] = []
        self._organisation = ""
        self._file_count: int | None = None
        self._identity: list[Value] = []
        self._listings: dict[str, Listing] = {}
        self._previous_identity = previous._identity if previous else []
        self._previous_listings = previous._listings if previous else {}
        self._seen: set[tuple[str, str]] = set()

    def record(self, source: str) -> Record:
        return Record(source, tuple(self.facts), tuple(self.events), tuple(self.passages), links=tuple(self._links))

    def add_fact(self, field: str, value: Value | None, node: JsonNode) -> None:
        """Add a fact with the node as its evidence, unless the value is None or empty."""
        if value is not None and value != "":
            self.facts.append(Fact(field, value, node.evidence()))

    def person(self, node: JsonNode) -> Person | None:
        """The account or team that a node names. A login that GitHub does not allow gives None, and is counted."""
        who = node.person(self._organisation)
        if not who and node.has_impossible_login:
            self.impossible_logins += 1
        return who

    def add_address(self, address: PullAddressField) -> None:
        link, node = address
        self._organisation = Repository(link.name).owner
        self.add_fact("number", link.number, node)
        self.add_fact("repository", link.name, node)
        self.add_fact("host", link.host, node)

    def add_pull(self, pull: JsonNode) -> None:
        """Add all that a pull-request object says, apart from its address."""
        title = pull.get("title")
        self.add_fact("title", " ".join(title.text.split()), title)
        self._add_state(pull)
        for field, node in (("author", pull.get("user", "author")), ("mergedBy", pull.get("merged_by", "mergedBy"))):
            self.add_fact(field, self.person(node), node)
        for field in ("created", "updated", "closed"):
            moment = pull.get(f"{field}_at", f"{field}At")
            self.add_fact(field, moment.when, moment)
        for side in ("base", "head"):
            branch = pull.get(f"{side}RefName") or pull.get(side).get("ref")
            self.add_fact(f"{side}Branch", branch.text, branch)
        draft = pull.get("draft", "isDraft")
        if isinstance(draft.value, bool):
            self.add_fact("draft", draft.value, draft)
        commits = pull.get("commits").get("totalCount") or pull.get("commits")
        self.add_fact("commitCount", commits.count, commits)
        for field in ("additions", "deletions"):
            self.add_fact(field, pull.get(field).count, pull.get(field))
        self._file_count = pull.get("changedFiles", "changed_files").count
        body = pull.get("body")
        if text := body.text:
            self.passages.append(Passage("description", text, body.evidence()))
        self._add_labels_and_people(pull)
        self.add_lists(pull)

    def _add_state(self, pull: JsonNode) -> None:
        state = pull.get("state")
        merged_at = pull.get("merged_at", "mergedAt") or pull.get("pull_request").get("merged_at")
        if merged_at.when or state.text.lower() == "merged" or pull.get("merged").value is True:
            self.add_fact("state", "merged", merged_at or pull.get("merged") or state)
            self.add_fact("merged", merged_at.when, merged_at)
            # Before the merge, this hash is only that of GitHub's trial merge.
            commit = pull.get("merge_commit_sha", "mergeCommit")
            self.add_fact("mergeCommit", commit.commit, commit)
        elif state.text == "closed" and pull.has("pull_request") and not pull.get("pull_request").has("merged_at"):
            evidence = state.evidence().infer("the export does not say if it was merged")
            self.facts.append(Fact("state", "closed", evidence))
        elif state.text.lower() in ("open", "closed"):
            self.add_fact("state", state.text.lower(), state)

    def _add_labels_and_people(self, pull: JsonNode) -> None:
        """Add the labels, the assignees and the requests for review. An empty list gives the value "", for "none"."""
        labels, assignees = pull.get("labels"), pull.get("assignees")
        for label in labels.items():
            self.add_fact("label", label.get("name").text or label.text, label)
        for assignee in list(assignees.items()) or [pull.get("assignee")]:
            self.add_fact("assignee", self.person(assignee), assignee)
        for field, members in (("label", labels), ("assignee", assignees)):
            if (members.get("nodes", "edges") or members).value == []:
                self.facts.append(Fact(field, "", members.evidence()))
            elif members and read_listing(members).extent is not Extent.WHOLE:
                self._mark_as_cut(field, members)
        for key in ("requested_reviewers", "requested_teams", "reviewRequests"):
            for request in pull.get(key).items():
                if target := self.person(request.get("requestedReviewer") or request):
                    evidence = request.evidence("summary")
                    self.events.append(Event("review_requested", evidence, target=target, summary=True))

    def add_lists(self, parent: JsonNode) -> None:
        """Add the files, reviews, comments and timeline that an object lists.

        Reviews come before the timeline, which may show them again with less to say.
        """
        self._identity = [fact.value for fact in self.facts if fact.field in ("host", "repository", "number")]
        self._add_files(parent)
        self._add_reviews(parent)
        self._links += closing_links(parent.get("closingIssuesReferences"))
        threads = [thread.get("comments") for thread in parent.get("reviewThreads").items()]
        for comments in (*map(parent.get, _COMMENT_LISTS), *threads):
            for comment in comments.items():
                self.add_comment(comment)
        timeline_keys = ("timelineItems", "timeline", "events", "event_data")
        if timeline := parent.get(*timeline_keys):
            self.add_timeline(self._listing(parent, *timeline_keys), timeline)
        self._add_latest_reviews(parent.get("latestReviews", "latestOpinionatedReviews"))

    def _listing(self, parent: JsonNode, *keys: str, total: int | None = None) -> Listing:
        """The list under the first of the keys that is there, with its pages in the objects before."""
        key = next(key for key in keys if parent.get(key))
        node = parent.get(key)
        if key in _WHOLE_LISTS and isinstance(node.value, list):
            return Listing(list(node.items()), Extent.WHOLE)
        earlier = self._previous_listings.get(key) if self._identity == self._previous_identity else None
        self._listings[key] = read_listing(node, total=total, earlier=earlier)
        return self._listings[key]

    def add_flag(self, field: str, value: bool, node: JsonNode) -> None:
        """Add a fact about a list as a whole, such as that it is complete."""
        self.facts.append(Fact(field, value, Evidence(node.place, "", "export")))

    def _mark_as_cut(self, field: str, node: JsonNode) -> None:
        self.facts.append(Fact("cutList", field, Evidence(node.place, "", "export")))

    def _add_files(self, parent: JsonNode) -> None:
        if not parent.get("files"):
            return
        files = self._listing(parent, "files", total=self._file_count)
        for file in files.items:
            self.add_fact("file", file.get("path", "filename").text, file)
        is_at_the_limit = len(files.items) == MAX_LISTED_FILES != self._file_count
        if files.extent is not Extent.WHOLE or is_at_the_limit:
            self._mark_as_cut("file", parent.get("files"))

    def _add_reviews(self, parent: JsonNode) -> None:
        keys = ("reviews", "reviews_data", "review_data")
        node = parent.get(*keys)
        if not node:
            return
        reviews = self._listing(parent, *keys)
        for review in reviews.items:
            self.add_review(review)
        is_readable = all(review.get("state").text for review in reviews.items)
        if is_readable and reviews.extent is Extent.WHOLE and reviews.is_presumed:
            evidence = Evidence(node.place, "", "the list is not as long as a usual page", inferred=True)
            self.facts.append(Fact("reviewsKnown", True, evidence))
        elif is_readable and reviews.extent is Extent.WHOLE:
            self.add_flag("reviewsKnown", True, node)
        elif reviews.items:
            self.add_flag("showsFirstReview", is_readable and reviews.extent is Extent.START, node)

    def _add_latest_reviews(self, latest: JsonNode) -> None:
        """Add each reviewer's last review, unless a fuller list has it. gh gives these no id, so the time tells."""
        if not latest:
            return
        known = {(str(event.actor or ""), event.when) for event in self.events if event.kind == "reviewed"}
        for review in latest.items():
            if (str(review.get("author").person() or ""), review.get("submittedAt", "createdAt").when) not in known:
                self.add_review(review)
                self.add_flag("showsFirstReview", False, latest)

    def add_timeline(self, timeline: Listing, node: JsonNode) -> None:
        """Add the items of a timeline. `node` is the evidence if it is cut off."""
        known = len(self.events)
        for item in timeline.items:
            self.add_timeline_item(item)
        if timeline.extent is not Extent.WHOLE:
            self.add_flag("incomplete", True, node)
        if any(event.kind == "reviewed" for event in self.events[known:]):
            self.add_flag("showsFirstReview", timeline.extent is not Extent.PART, node)

    def add_review(self, review: JsonNode) -> None:
        """Add a review, unless it is pending: that is a draft which only its writer sees."""
        if (verdict := review.get("state").text.lower()) in _REVIEW_VERDICTS:
            when = review.get("submitted_at", "submittedAt", "createdAt")
            self._add_review_or_comment("reviewed", review, when, {"verdict": verdict})

    def add_comment(self, comment: JsonNode) -> None:
        """Add a comment, unless it belongs to a pending review."""
        if comment.has("user", "author", "body") and comment.get("state").text != "PENDING":
            self._add_review_or_comment("commented", comment, comment.get("created_at", "createdAt"), {})

    def _add_review_or_comment(self, kind: str, node: JsonNode, when: JsonNode, details: dict[str, str]) -> None:
        """Add the event and its text, unless one with the same id has been added."""
        number = _database_id(node)
        if key := node.get("id").text or number:
            if (kind, key) in self._seen:
                return
            self._seen.add((kind, key))
        writer = self.person(node.get("user", "author", "actor"))
        self.events.append(Event(kind, node.evidence(), writer, when.when, details, id=number))
        if (body := node.get("body")).text:
            self.passages.append(Passage("comment", body.text, body.evidence(), writer))

    def add_timeline_item(self, item: JsonNode) -> None:
        name = item.get("event", "__typename").text.removesuffix("Event").replace("-", "_")
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
        if name in ("reviewed", "pull_request_review"):
            self.add_review(item)
        elif name in ("commented", "issue_comment"):
            self.add_comment(item)
        elif name == "line_commented":
            for comment in item.get("comments").items():
                self.add_comment(comment)
        elif name in EVENT_KINDS and item.has("created_at", "createdAt"):
            actor = self.person(item.get("actor"))
            self.add_event(EVENT_KINDS[name], item, actor, item.get("created_at", "createdAt").when)

    def add_event(self, kind: str, node: JsonNode, actor: Person | None, when: str) -> None:
        rename = node.get("rename")
        details = {
            "label": node.get("label").get("name").text,
            "milestone": (node.get("milestone").get("title") or node.get("milestoneTitle")).text,
            "oldTitle": (rename.get("from") or node.get("previousTitle")).text,
            "newTitle": (rename.get("to") or node.get("currentTitle")).text,
            "branch": node.get("mergeRefName").text,
            "commit": node.get("commit_id", "commit", "afterCommit").commit,
        }
        if kind == "referenced":
            in_rest = repository_of_commit(node.get("commit_url").text)
            details["repository"] = in_rest or node.get("commitRepository").repository
        target = self.person(node.get("requested_reviewer", "requested_team", "requestedReviewer", "assignee"))
        if kind == "review_dismissed":
            target = self.person(node.get("review").get("author"))
        known = {name: value for name, value in details.items() if value}
        self.events.append(Event(kind, node.evidence(), actor, when, known, target))


def _database_id(node: JsonNode) -> str:
    """GitHub's number for a review or a comment. gh gives it only inside the address."""
    if number := node.get("fullDatabaseId").text or node.get("databaseId", "id").count:
        return str(number)
    anchor = _ANCHOR_ID.search(node.get("html_url", "url").text)
    return anchor[1] if anchor else ""
