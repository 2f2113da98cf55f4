"""`kg comment`, and the manual's workflow around it."""

import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import yaml
from fake_github import TOKEN
from helpers import ROOT, lacking
from kernels import KNOWN, converters, registered_kernels
from markdown_it import MarkdownIt
from repositories import Repository

WORKFLOW = re.search(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/workflow.md").read_text(encoding="utf-8"))[1]
NOW = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
BO = {"__typename": "User", "login": "bo"}
APPROVAL = {"id": "R1", "state": "APPROVED", "submittedAt": "2022-03-01T00:30:00Z", "body": "", "author": BO}


def put_reviewed(github, path):
    for number in (1, 2):
        merged = {"state": "MERGED", "mergedAt": "2022-03-01T00:40:00Z"}
        github.put(number, 60, reviews=[APPROVAL], files=[{"path": path}], **merged)


def put_open(github, number, path="a.c", **fields):
    github.put(number, 0, updatedAt=NOW, files=[{"path": path}], **fields)


def comments(github, number):
    return [comment["body"] for comment in github.pulls[number].get("comments", [])]


def writes(github):
    return sum(query.startswith("mutation") for query in github.queries)


def run_workflow(github, folder):
    """Run the steps that have a script, as a runner would. kg is installed, and the folder stands for the cache."""
    variables = folder / "variables"
    variables.write_text("")
    env = {name: value for name, value in os.environ.items() if not name.startswith(("GH_", "KG_"))}
    env |= {"GITHUB_SERVER_URL": f"http://{github.host}", "GITHUB_REPOSITORY": github.name, "no_proxy": "*"}
    env |= {"GITHUB_ENV": str(variables), "GIT_CONFIG_GLOBAL": os.devnull}
    log = ""
    for step in yaml.safe_load(WORKFLOW)["jobs"]["comment"]["steps"]:
        if "run" in step and step["name"] != "Install kg":
            assert "${{" not in step["run"]
            env |= dict(line.split("=", 1) for line in variables.read_text().splitlines())
            own = {name: value.replace("${{ github.token }}", TOKEN) for name, value in step.get("env", {}).items()}
            script = f'kg() {{ "{sys.executable}" -m kg "$@"; }}\n{step["run"]}'
            done = subprocess.run(["bash", "-ec", script], cwd=folder, env=env | own, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            log += done.stdout + done.stderr
    return log


def test_workflow_passes_actionlint():
    if not shutil.which("actionlint"):
        lacking("no actionlint on PATH")
    done = subprocess.run(["actionlint", "-"], input=WORKFLOW, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_workflow_keeps_one_comment_with_the_operators_of_a_forks_diff(empty_github, tmp_path):
    github, importer = empty_github, "frontend/onnx.py"
    repo = Repository(tmp_path / "upstream")
    github.git_folder = repo.path / ".git"
    repo.write("Add kernels (#1)", registered_kernels("src/ops", KNOWN))
    repo.write("Add an importer (#2)", {importer: converters(Softmax=3, Conv2d=3, Sigmoid=3)})
    put_reviewed(github, importer)

    def push(contents):
        repo.git("checkout", "--detach", "main")
        head = repo.write("Work", contents)
        repo.git("update-ref", "refs/pull/3/head", head)
        repo.git("checkout", "main")
        repo.git("update-server-info")
        return head

    title = "Tidy $(touch ran) `touch ran`\n::error::@everyone"
    head = push({importer: converters(Softmax=9, Conv2d=3, Sigmoid=3), "kg/__main__.py": "open('ran', 'w')\n"})
    put_open(github, 3, importer, title=title, headRefOid=head)
    runner = tmp_path / "runner"
    runner.mkdir()
    log = run_workflow(github, runner)
    [body] = comments(github, 3)
    assert "- `bo`: `reviewed 1 in frontend/onnx.py" in body
    assert "**Operators touched:** `softmax`\n" in body
    assert ("@" in body, "::error::" in log) == (False, False)

    github.pulls[3]["headRefOid"] = push(registered_kernels("src/ops", ["gelu"]))
    assert "#3: updated the comment" in run_workflow(github, runner)
    [body] = comments(github, 3)
    assert "**Operators touched:** `gelu`\n" in body
    assert sorted(path.name for path in runner.iterdir()) == [".kg", "variables"]
    assert not any(TOKEN.encode() in path.read_bytes() for path in runner.rglob("*") if path.is_file())


def test_only_recent_pull_requests_that_are_ready_get_a_comment_and_only_once(cli, store, empty_github):
    github = empty_github
    put_reviewed(github, "a.c")
    put_open(github, 3, title="Fix the layer_norm op")
    put_open(github, 4, isDraft=True)
    put_open(github, 5, locked=True)
    github.put(6, 70)
    store.sync("acme/engine", quick=True)
    put_open(github, 7)
    draft = cli("comment", "acme/engine").stdout
    assert ("`layer_norm` (from its title and paths" in draft, writes(github)) == (True, 0)
    said = cli("comment", "acme/engine", "--post").stdout
    assert ("#3: added" in said, "#7: the store does not have it yet" in said, writes(github)) == (True, True, 1)
    github.put(8, 80, reviews=[APPROVAL], files=[{"path": "a.c"}], updatedAt=NOW, state="CLOSED")
    del github.pulls[7]
    store.sync("acme/engine", quick=True)
    assert ("up to date" in cli("comment", "acme/engine", "--post").stdout, writes(github)) == (True, 1)
    cli("comment", "acme/engine", 3, "--post", "--mention")
    [body] = comments(github, 3)
    assert "- @bo: `reviewed 3 in a.c" in body


def test_paths_stay_text_and_a_copy_of_the_marker_is_left_alone(cli, store, empty_github):
    github, path = empty_github, "a`` @all #1 <img src=x>\n\n# [b](c) `.c"
    put_reviewed(github, path)
    copy = {"id": "C", "body": "<!-- kg comment 0 -->", "createdAt": NOW, "author": BO, "viewerDidAuthor": False}
    put_open(github, 3, path, comments=[copy] * 120)
    store.sync("acme/engine", quick=True)
    for _ in range(2):
        cli("comment", "acme/engine", "--post")
    *others, body = comments(github, 3)
    assert others == ["<!-- kg comment 0 -->"] * 120
    parts = [part for block in MarkdownIt().parse(body) for part in block.children or ()]
    assert [part.type for part in parts if "@all" in part.content or "[b]" in part.content] == ["code_inline"]
    assert "link_open" not in [part.type for part in parts]


@pytest.mark.parametrize("answer", [(403, {}, {"message": "Not accessible"}), (503, {"retry-after": "1"}, "")])
def test_write_that_fails_is_reported_and_not_sent_again(cli, store, empty_github, answer):
    github = empty_github
    put_reviewed(github, "a.c")
    put_open(github, 3)
    put_open(github, 4)
    store.sync("acme/engine", quick=True)
    github.interfere = lambda variables: answer if variables.get("id") == "PR_3" else None
    assert cli("comment", "acme/engine", "--post", status=1).stderr.startswith("#3: GitHub")
    assert (len(comments(github, 4)), writes(github)) == (1, 2)
