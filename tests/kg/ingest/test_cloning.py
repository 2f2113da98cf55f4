"""`kg clone`, over file:// and from git's own server on loopback."""

import base64
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import column, triples
from repositories import Repository

import kg
from kg.ingest import cloning
from kg.ingest.planning import IngestOptions, parse_repo_option

pytestmark = pytest.mark.slow

NUMBERS = "SELECT ?n { ?pr kg:number ?n }"
SECRET = "invented-secret"


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "served/acme").mkdir(parents=True)
    repo = Repository(tmp_path / "served/acme/engine")
    repo.commit("One (#1)", "a.cc")
    repo.git("tag", "v1.0")
    commits = repo.pull(2, ("Two", "b.cc"))
    repo.commit("Direct", "c.cc")
    repo.pick(*commits)
    return repo


@pytest.fixture
def server(repo, tmp_path):
    """`git http-backend` over HTTP. It wants the login `ada` once its `private` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            login = base64.b64encode(f"ada:{SECRET}".encode()).decode()
            if site.private and self.headers["Authorization"] != f"Basic {login}":
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="git"')
                self.end_headers()
                return
            path, _, query = self.path.partition("?")
            env = {"PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": str(tmp_path / "served"), "GIT_HTTP_EXPORT_ALL": "1"}
            env |= {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command}
            env |= {"CONTENT_TYPE": self.headers["Content-Type"] or ""}
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            answer = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
            status = b"404 Not Found" if answer.startswith(b"Status: 404") else b"200 OK"
            self.wfile.write(b"HTTP/1.0 " + status + b"\r\n" + answer)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.private, site.host = False, f"127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever).start()
        yield site
        site.shutdown()


def test_clone_reads_pull_refs_tags_and_commits_and_then_only_what_is_new(cli, store, repo, tmp_path):
    url = repo.path.as_uri()
    assert "2 pull requests and 2 commits" in cli("clone", url, "--repo", "acme/engine").stdout
    assert store.ask('ASK { ?pr kg:number 1 ; kg:firstRelease/kg:version "v1.0" }')
    assert "Nothing is new" in cli("clone", url).stdout
    repo.commit("Three (#3)")
    repo.git("tag", "--delete", "v1.0")
    repo.git("tag", "v2.0")
    store.clone(url)
    (fresh := kg.open(tmp_path / "fresh")).clone(url, repo="acme/engine")
    assert (column(store, NUMBERS), triples(store)) == ([1, 2, 3], triples(fresh))
    cli("forget", url)
    assert (column(store, NUMBERS), list((store.path / "clones").iterdir())) == ([], [])


def test_forgetting_a_clone_by_its_url_keeps_the_folder_that_was_ingested(store, repo):
    store.clone(repo.path.as_uri(), repo="acme/engine")
    store.ingest(repo.path, repo="acme/engine")
    store.forget(repo.path.as_uri())
    assert [row["source"] for row in store.status(sources=True)] == [str(repo.path)]


def test_password_in_the_url_is_used_and_neither_stored_nor_printed(cli, store, server, tmp_path):
    server.private = True
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {tmp_path / 'store/kept'}\n")
    env = {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    done = cli("clone", f"http://ada:{SECRET}@{server.host}/acme/engine", env=env)
    assert column(store, "SELECT ?pr { ?pr kg:number 2 }") == [f"https://{server.host}/acme/engine/pull/2"]
    refused = cli("clone", f"http://ada:not-{SECRET}@{server.host}/acme/engine", status=1)
    assert SECRET not in done.stdout + done.stderr + refused.stderr
    assert [path for path in store.path.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()] == []


def test_git_never_asks_for_a_password(cli, server, write, tmp_path):
    server.private = True
    askpass = write("askpass", f"#!/bin/sh\ntouch '{tmp_path}/asked'\n")
    askpass.chmod(0o755)
    done = cli("clone", f"http://{server.host}/acme/engine", status=1, env={"SSH_ASKPASS": str(askpass)})
    assert not (tmp_path / "asked").exists()
    assert "credential helper" in done.stderr


def test_wrong_names_are_explained(cli, server):
    assert "Check the name" in cli("clone", f"http://{server.host}/acme/nothing", status=1).stderr
    assert "OWNER/NAME" in cli("clone", "--", "--upload-pack=x", status=2).stderr


def test_interrupted_clone_goes_on(store, repo):
    def interrupt(task, done, total):
        if task.endswith("objects"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cloning.clone(store.path, repo.path.as_uri(), IngestOptions(parse_repo_option("acme/engine")), interrupt)
    [copy] = (store.path / "clones").glob("*.git")
    for leftover in ("packed-refs.lock", "packed-refs.new"):  # As a killed git leaves them.
        (copy / leftover).touch()
    assert store.clone(repo.path.as_uri(), repo="acme/engine").pull_requests == 2


def in_copy(store, repo, *arguments):
    [copy] = (store.path / "clones").glob("*.git")
    return repo.git(f"--git-dir={copy}", *arguments)


def script(write, name, text):
    path = write(name, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_pull_ref_that_the_forge_deleted_is_kept(store, repo, write, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write("gitconfig", "[fetch]\nprune = true\n")))
    repo.git("update-ref", "refs/merge-requests/2/head", "refs/pull/2/head")
    repo.git("update-ref", "-d", "refs/pull/2/head")
    store.clone(repo.path.as_uri(), repo="gitlab.com/acme/engine")
    repo.git("update-ref", "-d", "refs/merge-requests/2/head")
    repo.commit("Later")
    store.clone(repo.path.as_uri())
    assert column(store, "SELECT ?title { ?pr kg:number 2 ; kg:title ?title }") == ["Two"]


def test_sha256_upstream_under_explicit_bare_repositories(store, tmp_path, write, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write("gitconfig", "[safe]\nbareRepository = explicit\n")))
    repo = Repository(tmp_path / "new", object_format="sha256")
    commit = repo.commit("One (#1)", "a.cc")
    store.clone(repo.path.as_uri(), repo="acme/engine")
    assert column(store, 'SELECT ?commit { ?pr kg:file "a.cc" ; kg:mergeCommit ?commit }') == [commit]


def test_only_the_default_branch_and_the_chosen_one_are_fetched(store, repo):
    url, default = repo.path.as_uri(), "next\u2028line"
    repo.git("checkout", "-b", "gh-pages")
    pages = repo.commit("Publish (#8)", "index.html")
    repo.git("checkout", "-b", default, "main")
    repo.commit("Three (#3)")
    for remote in "abcdefg":
        repo.git("update-ref", f"refs/remotes/{remote}/main", "main")
        repo.git("symbolic-ref", f"refs/remotes/{remote}/HEAD", f"refs/remotes/{remote}/main")
    store.clone(url, repo="acme/engine")
    assert column(store, NUMBERS) == [1, 2, 3]
    assert pages not in in_copy(store, repo, "cat-file", "--batch-all-objects", "--batch-check")

    store.clone(url, ref="main")
    repo.git("checkout", "main")
    repo.commit("Four (#4)")
    repo.git("checkout", default)
    store.clone(url)  # The branch is remembered.
    assert column(store, NUMBERS) == [1, 2, 4]
    store.clone(url, ref=pages[:12])
    assert column(store, NUMBERS) == [1, 2, 8]


def test_upstream_with_a_detached_head_that_is_shallow_at_first(store, repo, tmp_path):
    mirror = tmp_path / "mirror"
    repo.commit("Three (#3)")
    repo.git("clone", "--depth=1", repo.path.as_uri(), str(mirror))
    repo.git("-C", str(mirror), "checkout", "--detach")
    store.clone(mirror.as_uri(), repo="acme/engine")
    assert column(store, NUMBERS) == [3]
    repo.git("-C", str(mirror), "fetch", "--unshallow")
    store.clone(mirror.as_uri())
    assert column(store, NUMBERS) == [1, 3]


@pytest.mark.parametrize("way", ["core.sshCommand", "GIT_SSH", "GIT_SSH_COMMAND"])
def test_users_own_ssh_command_and_insteadof_connect(store, repo, write, monkeypatch, way):
    connect = script(write, "connect", '[ "$1" = box ] && exec sh -c "$2"')  # It takes no options.
    script(write, "bin/ssh", "exit 1")
    monkeypatch.setenv("PATH", str(connect.parent / "bin"), prepend=os.pathsep)
    settings = f'[url "box:{repo.path.parent}/"]\ninsteadOf = ssh://git@forge.invalid/acme/\n'
    if way == "core.sshCommand":
        own = write("own", f"[core]\nsshCommand = {connect}\n")
        settings += f'[includeIf "gitdir:{store.path}/"]\npath = {own}\n'
    else:
        monkeypatch.setenv(way, str(connect))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write("gitconfig", settings)))
    store.clone("ssh://git@forge.invalid/acme/engine")
    assert column(store, "SELECT ?pr { ?pr kg:number 1 }") == ["https://forge.invalid/acme/engine/pull/1"]


def test_openssh_keeps_the_users_options_and_asks_nothing(store, write, monkeypatch, tmp_path):
    ssh = script(write, "bin/ssh", f'echo "$@" > {tmp_path}/arguments; exit 1')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write("gitconfig", f"[core]\nsshCommand = {ssh} -i work-key\n")))
    monkeypatch.setenv("PATH", str(ssh.parent), prepend=os.pathsep)
    with pytest.raises(kg.KgError, match="Cannot fetch"):
        store.clone("git@forge.invalid:acme/engine")
    assert (tmp_path / "arguments").read_text().startswith("-i work-key -o BatchMode=yes")
    assert list((store.path / "clones").glob("*.git")) == []


AS_ON_WINDOWS = """
import os, sys, kg

def refuse_read_only_files(event, arguments):
    if event == "os.remove":
        path, folder = arguments
        if not os.stat(path, dir_fd=None if folder == -1 else folder).st_mode & 0o200:
            raise PermissionError(path)

sys.addaudithook(refuse_read_only_files)
kg.open(sys.argv[1]).forget(sys.argv[2])
"""


def test_forget_removes_read_only_packs(store, repo):
    store.clone(repo.path.as_uri(), repo="acme/engine")
    subprocess.run([sys.executable, "-c", AS_ON_WINDOWS, store.path, repo.path.as_uri()], check=True)
    assert list((store.path / "clones").iterdir()) == []
