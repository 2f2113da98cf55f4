import io
import json

import pytest
from helpers import column, node

from kg.export.files import export_graph
from kg.progress import silent
from kg.rdf.source_names import shareable_source_name
from kg.store.snapshot import reading
from kg.view.drawing import draw_file
from kg.view.pages import render_report
from kg.view.period import Period
from kg.view.selection import Selection


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("/home/ada/work/pulls.json", "pulls.json"),
        ("C:\\Users\\ada\\pages.zip/inner/1.html", "1.html"),
        ("/home/ada", "~"),
        ("/Users/ada/Ada-engine/.git", "~-engine"),
        ("file:///home/ada/engine.git", "engine.git"),
        ("ssh://ada@buildbox/home/ada/engine.git", "engine.git"),
        ("https://github.com/acme/engine.git", "https://github.com/acme/engine.git"),
        ("stdin:0123456789ab", "stdin:0123456789ab"),
    ],
)
def test_name_has_no_folder_and_no_user(source, name):
    assert shareable_source_name(source) == name


def test_files_that_leave_have_no_folders_and_no_marks_that_turn_text_around(store, write):
    pulls = json.dumps([node(1, "Fix gather \u202egnp.exe", "ada", "2024-01-02", files=["a\u2067b/c.py"])])
    paths = [write(f"{folder}/pulls.json", pulls) for folder in ("private-one", "private-two")]
    store.ingest(*paths)
    export, period = io.BytesIO(), Period()
    report = store.report()
    pages = [render_report(report.title + "\u202e", report.sections)]
    with reading(store.path) as snapshot:
        export_graph(snapshot, "nt", export)
        for subject in (None, "tvm#1"):
            pages.append(draw_file(snapshot, Selection(snapshot, period).picture_of(subject), period, silent))
    assert export.getvalue().count(b'#path> "pulls.json"') == 2
    assert b"private-" not in export.getvalue()
    assert [mark for mark in ("private-", "\u202e", "\u2067") if mark in "".join(pages)] == []
    assert sorted(column(store, "SELECT ?path { ?source kg:path ?path }")) == list(map(str, paths))
