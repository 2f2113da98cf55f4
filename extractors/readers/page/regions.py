"""Tell the timeline from what people wrote in it, so that a comment which quotes an event is not one."""

import re
from collections.abc import Iterator

from extractors.model.addresses import LOGIN
from extractors.readers.page.boilerplate import is_badge, is_boilerplate, wording
from extractors.readers.page.phrase_matches import PhraseMatch, is_login
from extractors.readers.page.text import GLUED_BREAK, LINE_BREAK, SPACED_BREAK, Page

COMMENT_HEAD_KINDS = ("commented", "replied", "review_text", "opened")
# No extractor drops the date of these, and each is too easily said in passing.
_KINDS_THAT_NEED_A_DATE = ("reviewed", "merged", "closed", "reopened", "commented")
_AVATAR = re.compile(rf"@?({LOGIN})(?:\[bot\])?")
_HASH = re.compile("[0-9a-f]{7}")
_EVENT_START = re.compile(rf"@({LOGIN}) \1 ")


def trailing_description(page: Page, found: list[PhraseMatch]) -> range:
    """The pieces below the page's footer, where main-text extractors put the description.

    The range is empty if the page is not laid out like that.
    """
    flat = page.text.replace(LINE_BREAK, " ").replace(SPACED_BREAK, " ").replace(GLUED_BREAK, " ")
    start, footer = max((flat.rfind(footer), footer) for footer in wording("last_words") + wording("footers"))
    no_pieces = range(len(page), len(page))
    if start < 0:
        return no_pieces
    dated_comments = (item for item in found if item.kind == "commented" and "date" in item.slots)
    if any(item is found[0] or has_event_markup(item) for item in dated_comments):  # The comments are in their places.
        return no_pieces
    first = page.index(start + len(footer.rstrip()) - 1) + 1
    # The notice about Unicode may also stand above the timeline.
    if footer not in wording("last_words") and any(item.first >= first for item in found):
        return no_pieces
    return range(first, len(page))


def boxed_comments(page: Page, found: list[PhraseMatch], first: int, stop: int) -> Iterator[range]:
    """The pieces of each comment that is drawn as a table cell, as main-text extractors do.

    A cell is a bar, the text, and a bar. Either bar may be lost.
    """
    bars = [index for index in range(first, stop) if "|" in (page.pieces[index].text[0], page.pieces[index].text[-1])]
    event_ends = {item.stop for item in found}
    linked = [item.first for item in found if item.anchor]  # No cell reaches past an event that links to itself.
    done = first
    for position, index in enumerate(bars):
        text = page.pieces[index].text
        # Links cut a Markdown table's row into pieces, and only the first of them can open a cell.
        starts_line = index == 0 or page.pieces[index - 1].end == LINE_BREAK
        if index < done or not text.startswith("|") or not starts_line:
            continue
        if text != "|" and text.endswith("|"):
            yield range(index, index + 1)
            continue
        later_bars = bars[position + 1 : position + 50]
        closer = next((later for later in later_bars if page.pieces[later].text.endswith("|")), None)
        if closer is None or any(index < at < closer for at in linked):
            continue
        above = page.pieces[index - 1].text
        if page.pieces[closer].text != "|" or index in event_ends or above.endswith("|") or is_boilerplate(above):
            done = closer + 1
            yield range(index, done)


def without_quotes(page: Page, found: list[PhraseMatch], reviewers: set[str]) -> list[PhraseMatch]:
    """Drop the phrases that are part of a comment. `reviewers` are the sidebar's lower-case logins."""
    closed = _pieces_in_closed_comments(page, found)
    kept: list[PhraseMatch] = []
    comment: PhraseMatch | None = None
    for item in found:
        if item.phrase.region == "status":
            if item.first not in closed and (comment is None or _under_merge_box(page, item)):
                kept.append(item)
                comment = None
            continue
        if _is_commit_subject(item) or (item.kind == "replied" and not _is_reply(item)):
            continue
        if not has_event_markup(item):
            if item.first in closed or not _is_believable_by_words(item):
                continue
            is_listed_review = item.kind == "reviewed" and str(item.actor).lower() in reviewers
            needs_no_markup = item.phrase.bare or is_listed_review or item.kind in COMMENT_HEAD_KINDS
            if comment and not needs_no_markup and _is_inside_comment(item, comment):
                continue
        kept.append(item)
        comment = item if item.kind in COMMENT_HEAD_KINDS else None
    return kept


def _is_inside_comment(item: PhraseMatch, comment: PhraseMatch) -> bool:
    """Whether a phrase with no markup is text of the comment above it.

    Where a comment's head has an avatar or a link, so has every real event below it.
    """
    above = item.page.pieces[max(comment.stop, item.first - 200) : item.first]
    ended = any(piece.text.startswith(wording("after_comment")) for piece in above)
    return not ended and comment.has_login and _is_shown_as_account(comment)


def _is_commit_subject(item: PhraseMatch) -> bool:
    """Whether a phrase is only the subject of a commit, such as "added a label".

    A commit is listed as an avatar, its subject and its hash.
    """
    if "date" in item.slots or item.kind in COMMENT_HEAD_KINDS or item.is_linked_merge:
        return False
    below = "".join(piece.text for piece in item.page.pieces[item.stop : item.stop + 1])
    actor_is_an_avatar = item.has_login and item.page.text[item.match.start("actor") - 1] == "@"
    return actor_is_an_avatar or bool(_HASH.fullmatch(below))


def _is_reply(item: PhraseMatch) -> bool:
    """Whether a name and a date head a reply, as a badge, an avatar or a link shows.

    They are too little by themselves: an event in unknown words may end like that.
    """
    badged = any(is_badge(piece.text) for piece in item.page.pieces[item.stop : item.stop + 1])
    return item.has_login and (badged or _has_avatar(item) or item.anchor.startswith(("discussion_r", "issuecomment")))


def _is_believable_by_words(item: PhraseMatch) -> bool:
    """Whether a phrase says enough to count as an event without an avatar or a link."""
    if "date" in item.slots or item.phrase.bare or item.kind == "review_text":
        return True
    if item.is_linked_merge and not item.has_login:  # A clipper drops both the merger and the date.
        return True
    return item.has_login and item.kind not in _KINDS_THAT_NEED_A_DATE


def _under_merge_box(page: Page, item: PhraseMatch) -> bool:
    above = page.pieces[max(0, item.first - 30) : item.first]
    return any(piece.text in ("Merge info", "Merge state") for piece in above)


def _pieces_in_closed_comments(page: Page, found: list[PhraseMatch]) -> set[int]:
    """The pieces between the head of a comment and the reaction bar that closes it.

    There are none unless two thirds of the page's comments have such a bar.
    """
    closers = wording("comment_ends")
    heads = [item for item in found if item.kind in ("commented", "review_text")]
    if not heads or not any(closer in page.text for closer in closers):
        return set()
    stops = [*(later.first for later in heads[1:]), len(page)]
    comments: list[range] = []
    for head, stop in zip(heads, stops, strict=True):
        end = next((index for index in range(head.stop, stop) if page.pieces[index].text.startswith(closers)), None)
        if end is not None and not _is_review_head(head):
            comments.append(range(head.stop, end))
    if 3 * len(comments) < 2 * len(heads):
        return set()
    return {index for comment in comments for index in comment}


def _is_review_head(item: PhraseMatch) -> bool:
    return any(piece.text.startswith("View ") for piece in item.page.pieces[item.stop : item.stop + 1])


def has_event_markup(item: PhraseMatch) -> bool:
    """Whether a phrase is shown as GitHub shows an event: with an avatar, a link, a badge or a button."""
    page = item.page
    if item.anchor or "bot" in item.slots or (item.kind == "reviewed" and _is_review_head(item)):
        return True
    if item.has_login:
        return _is_shown_as_account(item)
    return "people" in item.slots and page.pieces[page.index(item.match.start("people"))].role == "name"


def _is_shown_as_account(item: PhraseMatch) -> bool:
    return item.page.pieces[item.page.index(item.match.start("actor"))].role == "name" or _has_avatar(item)


def _has_avatar(item: PhraseMatch) -> bool:
    login, before = item.slots["actor"], item.page.text[item.match.start() : item.match.start("actor")]
    return f"@{login} " in before or avatar_above(item.page, item.first, login) is not None


def avatar_above(page: Page, index: int, login: str) -> int | None:
    """The topmost piece with this login's avatar above the piece `index`, with only boilerplate between them."""
    avatar = None
    for above in range(index - 1, max(-1, index - 30), -1):
        text = page.pieces[above].text
        if text.removeprefix("@").removesuffix("[bot]") == login or (text.startswith(f"@{login} ") and len(text) < 80):
            avatar = above
        elif not is_boilerplate(text):
            break
    return avatar


def avatars_with_badge(page: Page, first: int, stop: int) -> Iterator[tuple[int, str]]:
    """The index and login of each avatar with a badge or a menu below it.

    That is what remains of a comment that has lost its head, "ada commented".
    """
    for index in range(first, stop - 1):
        below = page.pieces[index + 1].text
        # The first letter rules out most pieces quickly.
        if below[0] in "ACFMOS" and (is_badge(below) or below.startswith("Copy link")):
            piece = page.pieces[index]
            found = _AVATAR.fullmatch(piece.text)
            # Only the description's avatar has no "@".
            if found and piece.role != "quoted" and is_login(found[1]) and (piece.text[0] == "@" or index == first):
                yield index, piece.text.removeprefix("@")


def large_avatars(page: Page, first: int, stop: int) -> Iterator[tuple[int, str]]:
    """The index and login of each large avatar, which may be all that remains of a comment's head.

    The avatar of the signed-in user, above the reply box, is left out.
    """
    for index in range(first, stop - 1):
        piece = page.pieces[index]
        if not piece.is_large_avatar or piece.role == "quoted" or not piece.text.startswith("@"):
            continue
        below = page.pieces[index + 1].text
        if below != piece.text and below not in wording("sidebar") and not below.startswith(wording("reply_box")):
            yield index, piece.text.removeprefix("@")


def has_author_badge(page: Page, head: range, login: str) -> bool:
    """Whether a comment has the badge "Author", between its avatar and its head or after the head."""
    avatar = avatar_above(page, head.start, login)
    near = list(range(avatar + 1, head.start)) if avatar is not None else []
    for index in range(head.stop, min(len(page), head.stop + 12)):
        if not is_boilerplate(page.pieces[index].text):
            break
        near.append(index)
    texts = (page.pieces[index].text for index in near)
    return any(is_badge(text) and "Author" in text for text in texts)


def text_of_comment(page: Page, first: int, stop: int) -> range:
    """The pieces that somebody wrote, among those between a comment's head and the next event."""
    texts = [piece.text for piece in page.pieces[first:stop]]
    start = next((at for at, text in enumerate(texts) if not is_boilerplate(text)), len(texts))
    if any(text.startswith("No description provided") for text in texts[:start]):
        return range(0)
    end = start
    while end < len(texts):
        if texts[end].startswith(wording("after_comment")) or _EVENT_START.match(texts[end]):
            break
        if _HASH.fullmatch(texts[end]) and page.pieces[first + end].role != "quoted":
            # A commit is listed as its avatar, its subject, its signature and its hash.
            avatars = [at for at in range(max(start, end - 15), end) if re.fullmatch(r"(?:@\S+ ?)+", texts[at])]
            end = avatars[-1] if avatars else max(start, end - 1)
            break
        end += 1
    while end > start:
        ends_in_avatar = end > start + 1 and _is_avatar(texts[end - 1])
        if not ends_in_avatar and not is_boilerplate(texts[end - 1]):
            break
        end -= 1
    return range(first + start, first + end)


def _is_avatar(text: str) -> bool:
    return text.startswith("@") and bool(_AVATAR.fullmatch(text))
