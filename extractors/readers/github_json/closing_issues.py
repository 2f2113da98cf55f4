"""Read GitHub's own list of the issues that a pull request closes. It also has those that were linked by hand."""

from collections.abc import Iterator

from extractors.model.addresses import match_thing
from extractors.model.record import Link, Relation, Target, TargetKind
from extractors.readers.github_json.json_node import JsonNode


def closing_links(issues: JsonNode) -> Iterator[Link]:
    """An issue that names no repository is taken for one of the pull request's own."""
    for issue in issues.items():
        address = match_thing(issue.get("url").text)
        number = int(address.key) if address and address.page == "issue" else issue.get("number").count
        repository = address.name if address else issue.get("repository").repository
        if number:
            title = " ".join(issue.get("title").text.split())
            yield Link(Relation.CLOSES, Target(TargetKind.ISSUE, number, repository, title), issue.evidence())
