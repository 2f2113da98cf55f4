"""The SDK's own client against a real `kg mcp`."""

import json
import sys

import anyio
import pytest
from helpers import ROOT
from mcp import Client, StdioServerParameters
from repositories import Repository, two_importers
from servers import RUNAWAY

from kg.answers.questions import QUESTIONS

pytestmark = pytest.mark.slow

CALLS = {
    "search": {"words": "loom 475"},
    "experts": {"subject": "layer_norm", "frontend": "onnx", "since": 2020},
    "history": {"operator": "layer_norm", "repo": ["engine", "loom"]},
    "release": {"version": "v0.2.0"},
    "suspects": {"words": "layer_norm", "good": "v0.1.0", "bad": "v0.2.0"},
    "support": {"operator": "layer_norm"},
    "project": {},
    "reviewers": {"change": ["frontend/onnx.py"]},
    "owners": {"repo": "acme/engine"},
    "people": {"limit": 2},
    "work": {"person": "cy"},
    "report": {},
    "show": {"thing": "engine#3", "why": True},
    "status": {},
    "schema": {},
    "query": {"query": "who-knows", "parameters": {"operator": ["gather", "layer_norm"]}},
}


@pytest.fixture
def talk(store, tmp_path):
    store.ingest(ROOT / "data/samples", two_importers(tmp_path / "clone").path)

    def talk(conversation, *options):
        async def connected():
            arguments = ["-m", "kg", "mcp", "--store", str(store.path), *options]
            async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
                return await conversation(client)

        return anyio.run(connected)

    return talk


def test_every_tool_is_listed_read_only_and_answers_with_addresses_and_its_rule(talk):
    async def call_all(client):
        tools = (await client.list_tools()).tools
        misspelt = await client.call_tool("history", {"operator": "layer_norm", "repository": "engine"})
        return tools, {tool.name: await client.call_tool(tool.name, CALLS[tool.name]) for tool in tools}, misspelt

    tools, results, misspelt = talk(call_all)
    assert (misspelt.is_error, 'no parameter "repository"' in misspelt.content[0].text) == (True, True)
    assert all(tool.input_schema["additionalProperties"] is False for tool in tools)
    assert results.keys() == CALLS.keys() > QUESTIONS.keys()
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert [result.content[0].text for result in results.values() if result.is_error] == []
    answers = {name: json.loads(result.content[0].text) for name, result in results.items()}
    assert all(answer["rule"] for name, answer in answers.items() if name != "schema")
    assert [row["login"] for row in answers["experts"]["rows"]] == ["cy"]
    assert answers["history"]["addresses"]["acme/engine#3"] == "https://github.com/acme/engine/pull/3"
    repositories = {row["pull request"].partition("#")[0] for row in answers["history"]["rows"]}
    assert repositories == {"acme/engine", "example-ml/loom"}
    assert (answers["history"]["cut"], "2 of" in answers["people"]["cut"]) == (False, True)


def test_runaway_update_and_mistake_are_refused_and_the_server_goes_on(talk):
    queries = [RUNAWAY, "CLEAR ALL", "SELCT * {}", "SELECT * { ?s ?p ?o }"]

    async def ask_all(client):
        return [await client.call_tool("query", {"query": query}) for query in queries]

    *refused, answered = talk(ask_all, "--timeout", "10")
    for result, words in zip(refused, ("limit of 10 s", "only read", "Did you mean SELECT"), strict=True):
        assert (result.is_error, words in result.content[0].text) == (True, True)
    assert (len(answered.structured_content["rows"]), "more" in answered.structured_content["cut"]) == (50, True)


def test_results_and_errors_have_no_marks_that_turn_or_hide_text(talk):
    async def ask(client):
        query = 'SELECT ?text { BIND("a\u202eb\u200fc\U000e0041" AS ?text) }'
        return await client.call_tool("query", {"query": query}), await client.call_tool("show", {"thing": "q\u202ez"})

    result, error = talk(ask)
    assert result.structured_content["rows"] == [{"text": "a\ufffdb\ufffdc\ufffd"}]
    assert "q\ufffdz" in error.content[0].text


def test_no_result_names_a_folder_of_this_machine(store, talk, tmp_path):
    other = Repository(tmp_path / 'a "quoted" name', "https://github.com/acme/other")
    other.commit("One (#1)", author="Al <5+al-x@users.noreply.github.com>")
    other.commit("Two (#2)", author="Al <someone@work.test>")
    store.ingest(other.path)
    calls = [
        ("status", {"sources": True}),
        ("show", {"thing": "other#1", "why": True}),
        ("people", {"repo": "other"}),
        ("query", {"query": "SELECT ?path { ?source kg:path ?path }"}),
    ]

    async def call_all(client):
        return [(await client.call_tool(*call)).content[0].text for call in calls]

    results = talk(call_all)
    assert [text for text in results if str(tmp_path) in text or str(ROOT) in text] == []
    assert {row["source"] for row in json.loads(results[0])["rows"]} > {"clone", 'a "quoted" name', "loom-475.txt"}
    assert "into store/people.txt" in results[2]
