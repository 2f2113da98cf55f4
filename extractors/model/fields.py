"""The one table of fields. Merging, RDF, `kg show` and the pages all follow it, and an unknown field is an error."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class Kind(StrEnum):
    """What a record describes. The value is its class in the vocabulary."""

    PULL_REQUEST = "PullRequest"
    COMMIT = "Commit"
    RELEASE = "Release"
    IMPLEMENTATION = "Implementation"
    PORT = "Port"
    """An implementation on one back end."""
    IMPORT = "Import"
    """An implementation in the importer of one front end."""

    @property
    def is_change(self) -> bool:
        return self in (Kind.PULL_REQUEST, Kind.COMMIT)

    @property
    def repository_field(self) -> str:
        """The field that names the repository of a record of this kind.

        Each kind has its own, so that a query for the pull requests of a repository gets nothing else.
        """
        others = {
            Kind.RELEASE: "releaseOf",
            Kind.IMPLEMENTATION: "implementedIn",
            Kind.PORT: "portedIn",
            Kind.IMPORT: "importedIn",
        }
        return others.get(self, "repository")


class Policy(Enum):
    """How the values that several records give become those of the graph."""

    ONE = auto()
    """The best value wins, and the others stay visible as overruled."""
    CURRENT = auto()
    """The latest list, changed by the events since."""
    FROM_TITLE = auto()
    """All values, except those of records with an older title."""
    GATHERED = auto()
    """All values."""
    LISTED = auto()
    """One record's list, and git's if there is one. A list that is cut off is filled up from the next records."""
    IMPLIED = auto()
    """No record has the field. Its values follow from the timeline."""
    INTERNAL = auto()
    """The field steers the merge, and is not in the graph."""


class Type(Enum):
    """The type that a field's value has in RDF."""

    TEXT = auto()
    INTEGER = auto()
    BOOLEAN = auto()
    MOMENT = auto()
    """A day (2022-03-25) or a UTC instant (2022-03-25T10:00:00Z). The field `merged` gives mergedOn and mergedAt."""
    ACCOUNT = auto()
    REPOSITORY = auto()
    OPERATOR = auto()
    CHANGE = auto()
    """A pull request's number as an integer, a commit's hash, or `owner/name#12` for another repository's."""
    ISSUE = auto()
    """An issue's number as an integer, or `owner/name#12` for another repository's."""
    RELEASE = auto()
    """A tag of the same repository."""


@dataclass(frozen=True, slots=True)
class Field:
    """A row of the table of fields."""

    name: str
    """The field's name, which is also that of its property in the vocabulary."""
    policy: Policy
    type: Type
    words: str = ""
    """The label that is shown, such as "approved by"."""
    reverse: str = ""
    """The label that is shown on the thing that the field points at, such as "approved"."""
    ignores_case: bool = False


# In the order in which they are shown. Of two links between the same things, the first says more.
_TABLE = (
    Field("number", Policy.ONE, Type.INTEGER, "number"),
    Field("repository", Policy.ONE, Type.REPOSITORY, "repository", "pull request", ignores_case=True),
    Field("title", Policy.ONE, Type.TEXT, "title"),
    Field("state", Policy.ONE, Type.TEXT, "state"),
    Field("draft", Policy.ONE, Type.BOOLEAN, "draft"),
    Field("author", Policy.ONE, Type.ACCOUNT, "author", "wrote"),
    Field("coAuthor", Policy.GATHERED, Type.ACCOUNT, "co-author", "co-wrote"),
    Field("approvedBy", Policy.IMPLIED, Type.ACCOUNT, "approved by", "approved"),
    Field("reviewedBy", Policy.IMPLIED, Type.ACCOUNT, "reviewed by", "reviewed"),
    Field("mergedBy", Policy.ONE, Type.ACCOUNT, "merged by", "merged"),
    Field("requestedReviewer", Policy.IMPLIED, Type.ACCOUNT, "asked to review", "asked to review"),
    Field("commenter", Policy.IMPLIED, Type.ACCOUNT, "commenter", "commented on"),
    Field("created", Policy.ONE, Type.MOMENT, "created"),
    Field("ready", Policy.IMPLIED, Type.MOMENT, "ready for review"),
    Field("merged", Policy.ONE, Type.MOMENT, "merged"),
    Field("closed", Policy.ONE, Type.MOMENT, "closed"),
    Field("baseBranch", Policy.ONE, Type.TEXT, "base branch"),
    Field("headBranch", Policy.ONE, Type.TEXT, "head branch"),
    Field("mergeCommit", Policy.ONE, Type.TEXT, "merge commit"),
    Field("firstRelease", Policy.ONE, Type.RELEASE, "first release", "first shipped"),
    Field("unreleased", Policy.ONE, Type.BOOLEAN, "not released yet"),
    Field("onReleaseBranch", Policy.ONE, Type.BOOLEAN, "only on a release's branch"),
    Field("landedWith", Policy.ONE, Type.CHANGE, "landed with", "brought in"),
    Field("mechanical", Policy.ONE, Type.BOOLEAN, "mechanical"),
    Field("breaking", Policy.ONE, Type.BOOLEAN, "breaking"),
    Field("additions", Policy.ONE, Type.INTEGER, "lines added"),
    Field("deletions", Policy.ONE, Type.INTEGER, "lines deleted"),
    Field("commitCount", Policy.ONE, Type.INTEGER, "commits"),
    Field("reviewsKnown", Policy.ONE, Type.BOOLEAN, "reviews known"),
    Field("description", Policy.ONE, Type.TEXT, "description"),
    # An empty label or assignee says that there is none, which is more than not knowing.
    Field("label", Policy.CURRENT, Type.TEXT, "label", ignores_case=True),
    Field("assignee", Policy.CURRENT, Type.ACCOUNT, "assignee", "assigned to"),
    Field("operator", Policy.FROM_TITLE, Type.OPERATOR, "operator", "subject of"),
    Field("operatorFramework", Policy.FROM_TITLE, Type.TEXT, "names as in"),
    Field("changeKind", Policy.FROM_TITLE, Type.TEXT, "change"),
    Field("tag", Policy.FROM_TITLE, Type.TEXT, "tag", ignores_case=True),
    Field("mentionsOperator", Policy.GATHERED, Type.OPERATOR, "mentions", "mentioned in"),
    Field("touchesOperator", Policy.GATHERED, Type.OPERATOR, "touches", "touched by"),
    Field("addsOperator", Policy.GATHERED, Type.OPERATOR, "adds", "added by"),
    Field("removesOperator", Policy.GATHERED, Type.OPERATOR, "removes", "removed by"),
    Field("backend", Policy.GATHERED, Type.TEXT, "back end"),
    Field("frontend", Policy.GATHERED, Type.TEXT, "front end"),
    Field("dtype", Policy.GATHERED, Type.TEXT, "data type"),
    Field("referencedFrom", Policy.IMPLIED, Type.REPOSITORY, "referenced from", "references"),
    Field("reverts", Policy.GATHERED, Type.CHANGE, "reverts", "reverted by"),
    Field("causedBy", Policy.GATHERED, Type.CHANGE, "caused by", "fixed by"),
    Field("closes", Policy.GATHERED, Type.ISSUE, "closes", "closed by"),
    Field("mentions", Policy.GATHERED, Type.CHANGE, "refers to", "referred to by"),
    Field("inRelease", Policy.GATHERED, Type.RELEASE, "in release", "has"),
    Field("backportedTo", Policy.GATHERED, Type.RELEASE, "backported to", "has a backport of"),
    Field("includesCommit", Policy.LISTED, Type.TEXT, "commit"),
    Field("file", Policy.LISTED, Type.TEXT, "file"),
    # Of a release.
    Field("version", Policy.ONE, Type.TEXT, "version"),
    Field("releaseOf", Policy.ONE, Type.REPOSITORY, "release of", ignores_case=True),
    Field("released", Policy.ONE, Type.MOMENT, "released"),
    Field("taggedCommit", Policy.ONE, Type.TEXT, "commit"),
    Field("package", Policy.ONE, Type.TEXT, "package"),
    Field("follows", Policy.GATHERED, Type.RELEASE, "follows"),
    Field("descendsFrom", Policy.GATHERED, Type.RELEASE, "descends from"),
    # Of an implementation.
    Field("implements", Policy.ONE, Type.OPERATOR, "implements"),
    Field("implementedIn", Policy.ONE, Type.REPOSITORY, "implemented in", ignores_case=True),
    Field("definedIn", Policy.ONE, Type.TEXT, "defined in"),
    Field("registered", Policy.ONE, Type.BOOLEAN, "registered"),
    Field("onBackend", Policy.GATHERED, Type.TEXT, "on back end"),
    Field("notOnBackend", Policy.GATHERED, Type.TEXT, "not on back end"),
    Field("importsFrom", Policy.GATHERED, Type.TEXT, "imports from"),
    Field("spelling", Policy.ONE, Type.TEXT, "spelled"),
    Field("codeRole", Policy.ONE, Type.TEXT, "role of that code"),
    Field("defined", Policy.ONE, Type.MOMENT, "that code came"),
    Field("definedByCommit", Policy.ONE, Type.TEXT, "that code came by commit"),
    Field("definedWith", Policy.ONE, Type.CHANGE, "that code came with"),
    Field("definedInRelease", Policy.ONE, Type.RELEASE, "that code came in release"),
    Field("added", Policy.ONE, Type.MOMENT, "added"),
    Field("addedByCommit", Policy.ONE, Type.TEXT, "added by commit"),
    Field("addedWith", Policy.ONE, Type.CHANGE, "added with"),
    Field("addedInRelease", Policy.ONE, Type.RELEASE, "added in release"),
    Field("removed", Policy.ONE, Type.MOMENT, "removed"),
    Field("removedByCommit", Policy.ONE, Type.TEXT, "removed by commit"),
    Field("removedWith", Policy.ONE, Type.CHANGE, "removed with"),
    Field("removedInRelease", Policy.ONE, Type.RELEASE, "removed in release"),
    # Of a port.
    Field("portOf", Policy.ONE, Type.OPERATOR, "port of"),
    Field("portedIn", Policy.ONE, Type.REPOSITORY, "ported in", ignores_case=True),
    Field("portedTo", Policy.ONE, Type.TEXT, "ported to"),
    Field("portDefinedIn", Policy.ONE, Type.TEXT, "defined in"),
    Field("portRegistered", Policy.ONE, Type.BOOLEAN, "registered"),
    Field("ported", Policy.ONE, Type.MOMENT, "ported"),
    Field("portedByCommit", Policy.ONE, Type.TEXT, "ported by commit"),
    Field("portedWith", Policy.ONE, Type.CHANGE, "ported with"),
    Field("portedInRelease", Policy.ONE, Type.RELEASE, "ported in release"),
    # Of an import.
    Field("importOf", Policy.ONE, Type.OPERATOR, "import of"),
    Field("importedIn", Policy.ONE, Type.REPOSITORY, "imported in", ignores_case=True),
    Field("importedFrom", Policy.ONE, Type.TEXT, "imported from"),
    Field("importDefinedIn", Policy.ONE, Type.TEXT, "defined in"),
    Field("importRegistered", Policy.ONE, Type.BOOLEAN, "registered"),
    Field("imported", Policy.ONE, Type.MOMENT, "imported"),
    Field("importedByCommit", Policy.ONE, Type.TEXT, "imported by commit"),
    Field("importedWith", Policy.ONE, Type.CHANGE, "imported with"),
    Field("importedInRelease", Policy.ONE, Type.RELEASE, "imported in release"),
    # The repository's host and forge, the owner that the base branch shows, and the repository's old name.
    Field("host", Policy.INTERNAL, Type.TEXT),
    Field("forge", Policy.INTERNAL, Type.TEXT),
    Field("owner", Policy.INTERNAL, Type.TEXT),
    Field("formerRepository", Policy.INTERNAL, Type.REPOSITORY),
    # How fresh and how whole the record is. A page may hide some of its events.
    Field("updated", Policy.INTERNAL, Type.MOMENT),
    Field("incomplete", Policy.INTERNAL, Type.BOOLEAN),
    # The name of a field, such as "file", of which the record may not list all values.
    Field("cutList", Policy.INTERNAL, Type.TEXT),
    # Of a record that lacks some reviews: whether those that it has start with the first.
    Field("showsFirstReview", Policy.INTERNAL, Type.BOOLEAN),
    # Who last committed to its branch. That is its author if the fork's owner turns out to be a company.
    Field("branchAuthor", Policy.INTERNAL, Type.ACCOUNT),
    # Why one commit that claims a number is believed before another.
    Field("committedByForge", Policy.INTERNAL, Type.BOOLEAN),
    Field("onFirstParentLine", Policy.INTERNAL, Type.BOOLEAN),
    # It was written in another repository, so a bare number in its text is one of that repository.
    Field("hasForeignNumbers", Policy.INTERNAL, Type.BOOLEAN),
    # What the description says it adds or fixes. That is its operator unless some title names one.
    Field("describedOperator", Policy.INTERNAL, Type.OPERATOR),
    # The change's operators come from its diff. Its title may then name operators that only its project has.
    Field("diffRead", Policy.INTERNAL, Type.BOOLEAN),
    Field("changedOperator", Policy.INTERNAL, Type.TEXT),
    # A titled operator whose file it edits. In a record of version 0.1 it is true, which stands for any.
    Field("editsOperatorCode", Policy.INTERNAL, Type.TEXT),
    Field("projectOperator", Policy.INTERNAL, Type.TEXT),
    # The shape of its diff to the product: lines of work, and how many more of each there are afterwards.
    Field("linesAdded", Policy.INTERNAL, Type.INTEGER),
    Field("linesRemoved", Policy.INTERNAL, Type.INTEGER),
    Field("newDefinitions", Policy.INTERNAL, Type.INTEGER),
    Field("filesRead", Policy.INTERNAL, Type.INTEGER),
    Field("newFiles", Policy.INTERNAL, Type.INTEGER),
    # The change's words show that it is about deep learning, or only suggest it by calling something an "op".
    Field("showsDeepLearning", Policy.INTERNAL, Type.BOOLEAN),
    Field("suggestsDeepLearning", Policy.INTERNAL, Type.BOOLEAN),
)


class UnknownFieldError(LookupError):
    """A name is not in the table of fields. That is a fault in kg itself, and never in a source."""


class _Fields(dict[str, Field]):
    def __missing__(self, name: str) -> Field:
        raise UnknownFieldError(f'"{name}" is not a field. Add it to the table in extractors/model/fields.py.')


FIELDS = _Fields({field.name: field for field in _TABLE})

MOMENT_FIELDS = {name for name, field in FIELDS.items() if field.type is Type.MOMENT}
OPERATOR_FIELDS = {"operator", "describedOperator", "mentionsOperator", "touchesOperator"}
OPERATOR_FIELDS |= {"operatorFramework", "showsDeepLearning", "suggestsDeepLearning"}
"""The fields that depend on the catalogue, and are worked out again when it changes."""


@dataclass(frozen=True, slots=True)
class Detail:
    """Something that an event may say besides who, when and to whom. Its value is kept as text."""

    term: str
    """The property in the vocabulary. It differs from the detail's name where a pull request has that property."""
    type: Type = Type.TEXT


DETAILS = {
    "verdict": Detail("verdict"),
    "label": Detail("labelName"),
    "milestone": Detail("milestone"),
    "oldTitle": Detail("oldTitle"),
    "newTitle": Detail("newTitle"),
    "branch": Detail("branch"),
    "previousBranch": Detail("previousBranch"),
    "commit": Detail("commit"),
    "previousCommit": Detail("previousCommit"),
    "repository": Detail("inRepository", Type.REPOSITORY),
    "release": Detail("release", Type.RELEASE),
    "pullRequest": Detail("pullRequestNumber", Type.INTEGER),
    "count": Detail("count", Type.INTEGER),
    "codeOwner": Detail("codeOwner", Type.BOOLEAN),
}


def fields_with(policy: Policy) -> list[Field]:
    return [field for field in _TABLE if field.policy is policy]
