"""Follow the links of served pages, and report those that lead nowhere."""

import re
from collections import Counter, deque
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit

_AND_MORE = re.compile(r"\band [\d,]+ more\b")
_CUT_SHORT = re.compile(r"These are the first [\d,]+ of")
_TERMINAL_ADVICE = re.compile(
    r"(?<![\w-])--[a-z]{3,}|\bkg (?:search|show|project|experts|history|operators|owners|release|support|suspects)\b"
)
_KIND_OF_THING = re.compile(r"/pull/|/commit/|/issues/|/tag/|#operator/|^urn:pullgraph:\w+")
_VOID_TAGS = ("base", "br", "input", "link", "meta", "option", "wbr")


class Page(HTMLParser):
    """A page's links, its anchors, and its faults."""

    def __init__(self, text):
        super().__init__()
        self.links, self.anchors, self.faults = [], set(), []
        self._open = []
        self._section_text = ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if tag not in _VOID_TAGS:
            is_users_text = attributes.get("data-column") in ("title", "text") or attributes.get("class") == "facts"
            self._open.append("q" if is_users_text else tag)
        if tag == "a":
            self.links.append(attributes["href"])
        if tag == "section":
            self._section_text = ""
        if attributes.get("id") in self.anchors:
            self.faults.append(f"two elements have the id {attributes['id']}")
        if "id" in attributes:
            self.anchors.add(attributes["id"])

    def handle_endtag(self, tag):
        if tag not in _VOID_TAGS:
            self._open.pop()
        if tag == "section" and _CUT_SHORT.search(self._section_text) and "Show all" not in self._section_text:
            self.faults.append(f"no way to the other rows: {self._section_text.split()[:4]}")

    def handle_data(self, data):
        if {"script", "style", "blockquote"} & set(self._open):
            return
        self._section_text += data
        if _AND_MORE.search(data) and self._open[-1] != "summary":
            self.faults.append(f"dead: {data.strip()}")
        if "q" not in self._open and _TERMINAL_ADVICE.search(data):
            self.faults.append(f"advice for a terminal: {data.strip()}")


@dataclass
class Crawl:
    pages: dict[str, Page] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


def _form_of(address):
    """What the addresses of similar pages share: the route, the fields, the unfolded sections and the kind of thing."""
    parts = urlsplit(address)
    fields = parse_qs(parts.query)
    thing = fields.get("thing", [""])[0]
    kind = _KIND_OF_THING.search(thing)
    if thing.startswith("./"):
        kind_of_thing = "file" if "." in thing.rpartition("/")[2] else "folder"
    else:
        kind_of_thing = kind[0] if kind else thing.count("/")
    return parts.path, kind_of_thing, *sorted(fields), *fields.get("whole", [])[-1:]


def crawl(client, *starts, pages_of_each_form):
    """Visit the pages that can be reached from `starts`. Of the thousands that are alike, it takes the first few."""
    done, site = Crawl(), str(client.base_url)
    waiting = deque((urljoin(site, start), "the start") for start in starts)
    visits = Counter()
    while waiting:
        link, origin = waiting.popleft()
        address, anchor = urldefrag(link)
        if address not in done.pages:
            if not link.startswith(site) or visits[_form_of(address)] == pages_of_each_form:
                continue
            visits[_form_of(address)] += 1
            response = client.get(address)
            page = done.pages[address] = Page(response.text)
            if response.status_code != 200:
                done.faults.append(f"{response.status_code} at {address}, from {origin}")
                continue
            done.faults += [f"{fault}, at {address}" for fault in page.faults]
            waiting.extend((urljoin(address, each), address) for each in page.links)
        if anchor and anchor not in done.pages[address].anchors:
            done.faults.append(f"no anchor {link}, from {origin}")
    return done
