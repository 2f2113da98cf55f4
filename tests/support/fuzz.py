"""Feed damaged pages to the readers and on to the triples.

    python tests/support/fuzz.py SECONDS [MORE FILES TO START FROM]

Each input that raises an unexpected error, or takes long, is saved as build/fuzz/SEED.
"""

import contextlib
import email.message
import io
import json
import random
import re
import sys
import tarfile
import tempfile
import time
import traceback
import zipfile
from pathlib import Path

import pyoxigraph
from xopen import xopen

from extractors.enrich.steps import enrich
from extractors.errors import SourceError
from extractors.model.record import Record
from extractors.operators.catalogue import Catalogue
from extractors.readers import formats
from extractors.readers.page.grammar import phrases
from extractors.readers.source_file import SourceFile
from extractors.settings import load_settings
from kg.merge.context import MergeContext
from kg.merge.values import merge
from kg.rdf.shared_things import SharedTripleCounts
from kg.rdf.terms import lines
from kg.rdf.triples import EntityTriples
from kg.store.records.rows import entities_of, to_row

ROOT = Path(__file__).parents[2]
FILES = [*sorted((ROOT / "data/samples").iterdir())[:4], *sorted((ROOT / "tests/pages").iterdir())]
CORPUS = [path.read_text(encoding="utf-8") for path in FILES]
_URL = "https://github.com/acme/engine/pull/12"
_REVIEW = {"user": {"login": "bo"}, "state": "APPROVED", "submitted_at": "2022-03-02 09:00:00 UTC", "url": _URL}
EXPORTS = [
    f'url,number,repo,title,author,merged,created,labels,files\n{_URL},12,,"A, b",ada,true,2022-03-01,"a,b",c.py\n' * 2,
    "PR\tRepo\tTitle\tState\n#12\tacme/engine\tAdd relu\tMERGED\nacme/engine#13\t\tFix\topen\n",
    json.dumps({"payload": json.dumps({"action": "opened", "pull_request": {"url": _URL, "review_data": [_REVIEW]}})}),
    json.dumps({"reviews": [_REVIEW], "comments": [_REVIEW]}, indent=1),
]
SETTINGS, CATALOGUE = load_settings(), Catalogue()
MARKUP = ["\n", "|", "\n|\n", "#", " #12", "#0", "@", "[", "]", "](", ")", "**", "~~", "`", "```\n", "---\n", "> "]
HTML = ["<", ">", "</div>", "<pre>", "&#xD800;", "&#0;"]
CHARACTERS = ["\x1b", "\u2028", "\ue000", "\ue001", "٣", "²", "9" * 30, ",", '"', "{", "\\"]
HEADINGS = ["\nConversation\n", "\nLabels\n", "\nReviewers\n", "\nAssignees\n", "\nAuthor\n", "\nMerged\n"]
DATES = ["Feb 30, 0000", "0001-01-01T00:00:00+14:00", "Dec 31, 9999", "Jan 1, 0001"]
VALUES = ["ghost", "null", "[]", "{}", "-1", "1e999"]
EVENTS = [f"\n{phrase.example}\n" for phrase in phrases()]
FRAGMENTS = [*MARKUP, *HTML, *CHARACTERS, *HEADINGS, *DATES, *VALUES, *EVENTS]
"""What `mutate` inserts: text that means something to one reader or another."""


def mutate(rng, text):
    """The text as bytes after a few random edits.

    Now and then it is also rewrapped, put in a crawl's row or cut off.
    """
    for _ in range(rng.randint(1, 8)):
        at = rng.randint(0, len(text))
        to = min(len(text), at + rng.choice([0, 0, 1, 5, 40, 400]))
        other = rng.choice(CORPUS)
        start = rng.randrange(len(other))
        patch = rng.choice(
            ["", rng.choice(FRAGMENTS), rng.choice(FRAGMENTS), text[at:to] * 3, other[start : start + 300]]
        )
        text = text[:at] + patch + text[to:]
    if rng.random() < 0.1:
        text = re.sub(r"\s+", rng.choice([" ", "\n", "\t", ""]), text)
    if rng.random() < 0.1:
        text = json.dumps({"text": text + rng.choice(["", "\ud800"])})
    content = text.encode("utf-16" if rng.random() < 0.1 else "utf-8")
    if rng.random() < 0.1:
        content = content[: rng.randint(0, 999)]
    return content


def pack(rng, content):
    """The content compressed, archived or saved as MHTML. The container's own bytes may be damaged too."""
    output = io.BytesIO()
    form = rng.choice(["gz", "xz", "bz2", "zst", "zip", "tar", "mhtml"])
    if form == "zip":
        method = rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
        with zipfile.ZipFile(output, "w", method) as archive:
            archive.writestr("页面/a.txt", content)
    elif form == "tar":
        with tarfile.open(fileobj=output, mode="w") as archive:
            entry = tarfile.TarInfo("页面/a.txt")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    elif form == "mhtml":
        message = email.message.EmailMessage()
        message.add_related(content, "text", "html", cte="quoted-printable", headers=[f"Content-Location: {_URL}"])
        output.write(message.as_bytes())
    else:
        with xopen(output, "wb", format=form, threads=0) as stream:
            stream.write(content)
    packed = bytearray(output.getvalue())
    for _ in range(rng.choice([0, 1, 3])):
        near_an_end = rng.randrange(min(200, len(packed))) * rng.choice([1, -1])
        packed[rng.choice([near_an_end, rng.randrange(len(packed))])] = rng.randrange(256)
    if rng.random() < 0.2:
        packed = packed[: rng.randrange(len(packed))]
    return bytes(packed)


def read_all(content):
    """The triples of each pull request in the content. Raises an error if they are not valid N-Triples."""
    graphs = []
    with tempfile.NamedTemporaryFile() as file, contextlib.suppress(SourceError):
        file.write(content)
        file.flush()
        for item in formats.read(SourceFile(Path(file.name), "page")):
            if isinstance(item, Record):
                record = enrich(item, SETTINGS, CATALOGUE)
                row = to_row(record)
                [iri] = entities_of(row.key, [row.identity])
                description = EntityTriples(merge(iri, [record, record], MergeContext()), SETTINGS)
                counts = SharedTripleCounts()
                counts.add(description.shared)
                text = lines([*description.triples, *counts.spelled_out(CATALOGUE)]).encode()
                graphs.append(list(pyoxigraph.parse(text, pyoxigraph.RdfFormat.N_TRIPLES)))
    return graphs


def main(seconds, *paths):
    corpus = CORPUS + EXPORTS + [Path(path).read_text(encoding="utf-8") for path in paths]
    # A name of several words loads spaCy, which would pass for a slow input.
    read_all(b"url,title\nhttps://github.com/acme/engine/pull/1,Fix instance norm\n")
    end = time.monotonic() + float(seconds)
    runs = faults = 0
    while (start := time.monotonic()) < end:
        seed = random.getrandbits(48)
        rng = random.Random(seed)
        content = mutate(rng, rng.choice(corpus))
        while content and rng.random() < 0.35:
            content = pack(rng, content)
        try:
            read_all(content)
            assert time.monotonic() - start < 3, "too slow"
        except Exception:
            faults += 1
            (ROOT / "build/fuzz").mkdir(parents=True, exist_ok=True)
            (ROOT / f"build/fuzz/{seed}").write_bytes(content)
            print(seed, *traceback.format_exc().splitlines()[-4:], sep="\n")
        runs += 1
    print(f"{runs} inputs, {faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
