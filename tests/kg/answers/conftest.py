import json

import pytest
from helpers import node
from repositories import Repository

import kg


@pytest.fixture(scope="session")
def varied_store(tmp_path_factory):
    """Two repositories and a clone, with names, numbers and titles that resemble each other. Do not change it."""
    folder = tmp_path_factory.mktemp("varied")
    renamed = {"__typename": "RenamedTitleEvent", "createdAt": "2022-03-02T10:30:00Z"}
    renamed |= {"previousTitle": "WIP frobnicate", "currentTitle": "新增 scatter_nd 算子"}
    nodes = [
        node(1500, "Add scatter_nd op", "ada", 1, repository="PaddlePaddle/CINN"),
        node(1500, "Fix scatter op", "adam", 1) | {"mergeCommit": {"oid": "abcdef1234" * 4}},
        node(2, "新增 scatter_nd 算子", "adam", 2) | {"timelineItems": [renamed]},
        node(3, "Raise the limit to 1500", "adam", 3) | {"body": "It was a half_baked idea."},
        node(4, "Fix scatter_nd_add op", "adams", 4),
    ]
    (folder / "pulls.json").write_text(json.dumps(nodes))
    clone = Repository(folder / "clone")
    for number, name in enumerate(["Cy Twombly", "Cy Twombly", "Cyrus T. Other"], 1):
        clone.commit(f"Tidy (#{number})", author=f"{name} <8+cy@users.noreply.github.com>")
    store = kg.open(folder / ".kg")
    store.ingest(folder)
    return store
