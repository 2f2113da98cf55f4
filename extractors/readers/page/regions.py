"""Tell the timeline from what people wrote in it, so that a comment which quotes an event is not one."""

import re
from collections.abc import Iterator

from extractors.model.addresses import LOGIN
from extractors.readers.page.boilerplate import is_badge, is_boilerplate, wording
from extractors.readers.page.phrase_matches import PhraseMatch, is_login
from extractors.readers.page.text import CELL, GLUE, LINE, Page

COMMENT_HEADS = ("commented", "replied", "review_text", "opened")
# No extractor drops the date of these, and each is too easily said in passing.
_NEED_A_DATE = ("reviewed", "merged", "closed", "reopened", "commented")
_AVATAR = re.compile(rf"@?({LOGIN})(?:\[bot\])?")
_HASH = re.compile("[0-9a-f]{7}")
_EVENT_START = re.compile(rf"@({LOGIN}) \1 ")


def trailing_description(page: Page, found: list[PhraseMatch]) -> range:
    """Main-text extractors move the description to the very end, below the page's footer."""
    flat = page.text.replace(LINE, " ").replace(CELL, " ").replace(GLUE, " ")
    start, footer = max((flat.rfind(footer), footer) for footer in wording("last_words") + wording("footers"))
    if start < 0 or any(
        item.kind == "commented" and "date" in item.slots and _heads_page(item, found) for item in found
    ):
        return range(len(page), len(page))
    first = page.index(start + len(footer.rstrip()) - 1) + 1
    # The notice about Unicode may also stand above the timeline.
    if footer not in wording("last_words") and any(item.first >= first for item in found):
        return range(len(page), len(page))
    return range(first, len(page))


def _heads_page(comment: PhraseMatch, found: list[PhraseMatch]) -> bool:
    return comment is found[0] or is_vouched(comment)


def boxed_comments(page: Page, found: list[PhraseMatch], first: int, stop: int) -> Iterator[range]:
    """Main-text extractors draw a comment as a table cell: a bar, the text, and a bar. Either may be lost."""
    bars = [index for index in range(first, stop) if "|" in (page.pieces[index].text[0], page.pieces[index].text[-1])]
    event_ends = {item.stop for item in found}
    linked = [item.first for item in found if item.anchor]  # No cell reaches past an event that links to itself.
    done = first
    for position, index in enumerate(bars):
        text = page.pieces[index].text
        # Links cut a Markdown table's row into pieces, and only the first of them can open a cell.
        starts_line = index == 0 or page.pieces[index - 1].end == LINE
        if index < done or not text.startswith("|") or not starts_line:
            continue
        if text != "|" and text.endswith("|"):
            yield range(index, index + 1)
            continue
        closer = next(
            (later for later in bars[position + 1 : position + 50] if page.pieces[later].text[-1] == "|"), None
        )
        if closer is None or any(index < at < closer for at in linked):
            continue
        above = page.pieces[index - 1].text
        if page.pieces[closer].text != "|" or index in event_ends or above.endswith("|") or is_boilerplate(above):
            done = closer + 1
            yield range(index, done)


def without_quotes(page: Page, found: list[PhraseMatch], reviewers: set[str]) -> list[PhraseMatch]:
    """Drop the phrases that are part of a comment. `reviewers` are the sidebar's lower-case logins."""
    closed = _closed_comments(page, found)
    kept: list[PhraseMatch] = []
    comment: PhraseMatch | None = None
    for item in found:
        vouched = is_vouched(item)
        if item.phrase.region == "status":
            if item.first not in closed and (comment is None or _under_merge_box(page, item)):
                kept.append(item)
                comment = None
            continue
        if _is_commit_subject(item) or (item.kind == "replied" and not _is_reply(item)):
            continue
        if not vouched:
            listed = item.kind == "reviewed" and str(item.actor).lower() in reviewers
            if item.first in closed or not _stands_alone(item):
                continue
            if comment and not (item.phrase.bare or listed or item.kind in COMMENT_HEADS) and _is_inside(item, comment):
                continue
        kept.append(item)
        comment = item if item.kind in COMMENT_HEADS else None
    return kept


def _is_inside(item: PhraseMatch, comment: PhraseMatch) -> bool:
    """Where a comment's head has an avatar or a link, so has every real event below it."""
    above = item.page.pieces[max(comment.stop, item.first - 200) : item.first]
    ended = any(piece.text.startswith(wording("after_comment")) for piece in above)
    return not ended and comment.named and _is_shown_as_account(comment)


def _is_commit_subject(item: PhraseMatch) -> bool:
    """A commit is listed as an avatar, a subject such as "added a label", and a hash."""
    if "date" in item.slots or item.kind in COMMENT_HEADS or item.is_linked_merge:
        return False
    below = "".join(piece.text for piece in item.page.pieces[item.stop : item.stop + 1])
    return bool(_HASH.fullmatch(below)) or (item.named and item.page.text[item.match.start("actor") - 1] == "@")


def _is_reply(item: PhraseMatch) -> bool:
    """A name and a date are too little to go on: an event in unknown words may end like that."""
    badged = any(is_badge(piece.text) for piece in item.page.pieces[item.stop : item.stop + 1])
    return item.named and (badged or _has_avatar(item) or item.anchor.startswith(("discussion_r", "issuecomment")))


def _stands_alone(item: PhraseMatch) -> bool:
    """Whether the words alone are enough to believe it."""
    if "date" in item.slots or item.phrase.bare or item.kind == "review_text":
        return True
    if item.is_linked_merge and not item.named:  # A clipper drops both the merger and the date.
        return True
    return item.named and item.kind not in _NEED_A_DATE


def _under_merge_box(page: Page, item: PhraseMatch) -> bool:
    return any(
        piece.text in ("Merge info", "Merge state") for piece in page.pieces[max(0, item.first - 30) : item.first]
    )


def _closed_comments(page: Page, found: list[PhraseMatch]) -> set[int]:
    """Where every comment ends in its reaction bar, all that stands between its head and that bar is its text."""
    heads = [item for item in found if item.kind in ("commented", "review_text")]
    if not heads or not any(closer in page.text for closer in wording("comment_ends")):
        return set()
    inside: list[range] = []
    for head, stop in zip(heads, [*(later.first for later in heads[1:]), len(page)], strict=True):
        end = next(
            (index for index in range(head.stop, stop) if page.pieces[index].text.startswith(wording("comment_ends"))),
            None,
        )
        if end is not None and not _is_review_head(head):
            inside.append(range(head.stop, end))
    return {index for span in inside for index in span} if 3 * len(inside) >= 2 * len(heads) else set()


def _is_review_head(item: PhraseMatch) -> bool:
    return any(piece.text.startswith("View ") for piece in item.page.pieces[item.stop : item.stop + 1])


def is_vouched(item: PhraseMatch) -> bool:
    """Whether the page shows it as GitHub shows an event: with an avatar, a link, a badge or a button."""
    page = item.page
    if item.anchor or "bot" in item.slots or (item.kind == "reviewed" and _is_review_head(item)):
        return True
    if item.named:
        return _is_shown_as_account(item)
    return "people" in item.slots and page.pieces[page.index(item.match.start("people"))].role == "name"


def _is_shown_as_account(item: PhraseMatch) -> bool:
    return item.page.pieces[item.page.index(item.match.start("actor"))].role == "name" or _has_avatar(item)


def _has_avatar(item: PhraseMatch) -> bool:
    login, before = item.slots["actor"], item.page.text[item.match.start() : item.match.start("actor")]
    return f"@{login} " in before or avatar_above(item.page, item.first, login) is not None


def avatar_above(page: Page, index: int, login: str) -> int | None:
    """The first piece with this login's avatar, if only boilerplate stands between it and a piece."""
    avatar = None
    for above in range(index - 1, max(-1, index - 30), -1):
        text = page.pieces[above].text
        if text.removeprefix("@").removesuffix("[bot]") == login or (text.startswith(f"@{login} ") and len(text) < 80):
            avatar = above
        elif not is_boilerplate(text):
            break
    return avatar


def nameplates(page: Page, first: int, stop: int) -> Iterator[tuple[int, str]]:
    """Comments that have lost their head and kept the avatar: a login alone, with a badge or a menu below it."""
    for index in range(first, stop - 1):
        below = page.pieces[index + 1].text
        if below[0] in "ACFMOS" and (is_badge(below) or below.startswith("Copy link")):
            piece = page.pieces[index]
            found = _AVATAR.fullmatch(piece.text)
            # Only the description's avatar has no "@".
            if found and piece.role != "quoted" and is_login(found[1]) and (piece.text[0] == "@" or index == first):
                yield index, piece.text.removeprefix("@")


def portraits(page: Page, first: int, stop: int) -> Iterator[tuple[int, str]]:
    """Comments that have kept only their large avatar. The reader's own stands above the reply box."""
    for index in range(first, stop - 1):
        piece = page.pieces[index]
        if not piece.is_portrait or piece.role == "quoted" or not piece.text.startswith("@"):
            continue
        below = page.pieces[index + 1].text
        if below != piece.text and below not in wording("sidebar") and not below.startswith(wording("reply_box")):
            yield index, piece.text.removeprefix("@")


def has_author_badge(page: Page, head: range, login: str) -> bool:
    """The badge stands between the avatar and the head, or after the head."""
    avatar = avatar_above(page, head.start, login)
    near = list(range(avatar + 1, head.start)) if avatar is not None else []
    for index in range(head.stop, min(len(page), head.stop + 12)):
        if not is_boilerplate(page.pieces[index].text):
            break
        near.append(index)
    return any(is_badge(text := page.pieces[index].text) and "Author" in text for index in near)


def text_of_comment(page: Page, first: int, stop: int) -> range:
    """The pieces that somebody wrote, among those between a comment's head and the next event."""
    texts = [piece.text for piece in page.pieces[first:stop]]
    start = next((at for at, text in enumerate(texts) if not is_boilerplate(text)), len(texts))
    if any(text.startswith("No description provided") for text in texts[:start]):
        return range(0)
    end = start
    while (
        end < len(texts) and not texts[end].startswith(wording("after_comment")) and not _EVENT_START.match(texts[end])
    ):
        if _HASH.fullmatch(texts[end]) and page.pieces[first + end].role != "quoted":
            # A commit is listed as its avatar, its subject, its signature and its hash.
            avatars = [at for at in range(max(start, end - 15), end) if re.fullmatch(r"(?:@\S+ ?)+", texts[at])]
            end = avatars[-1] if avatars else max(start, end - 1)
            break
        end += 1
    while end > start and (is_boilerplate(texts[end - 1]) or (end > start + 1 and _is_avatar(texts, end - 1))):
        end -= 1
    return range(first + start, first + end)


def _is_avatar(texts: list[str], at: int) -> bool:
    return texts[at].startswith("@") and bool(_AVATAR.fullmatch(texts[at]))
