"""Build real git repositories, with invented people."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

ADA, BO = "Ada L <ada@work.test>", "Bo <7+bo@users.noreply.github.com>"


class Repository:
    def __init__(self, path, remote="git@github.com:acme/engine.git", object_format="sha1"):
        self.path, self.clock = path, 1_650_000_000
        path.mkdir()
        self.git("init", "-b", "main", f"--object-format={object_format}")
        self.git("remote", "add", "origin", remote)
        self.commit("Start")

    def git(self, *arguments, author=ADA, committer="noreply@github.com"):
        name, _, address = author.removesuffix(">").partition(" <")
        env = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": address, "GIT_COMMITTER_NAME": "C"}
        env |= {"GIT_COMMITTER_EMAIL": committer, "GIT_COMMITTER_DATE": f"{self.clock} +0200"}
        env |= {"GIT_AUTHOR_DATE": f"{self.clock} +0200"}
        env |= {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.run(
            ["git", *arguments], cwd=self.path, env=env, check=True, capture_output=True, text=True
        ).stdout

    def commit(self, message, *files, **people):
        self.clock += 3600
        for name in files:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(f"{name} {self.clock}\n")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message, **people)
        return self.git("rev-parse", "HEAD").strip()

    def write(self, message, contents, **people):
        """Commit some files with these contents. None deletes one."""
        for name, text in contents.items():
            if text is None:
                (self.path / name).unlink()
            else:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).write_bytes(text.encode())
        return self.commit(message, **people)

    def add_empty_commits(self, count, subject="Step {number}"):
        """Make a long history quickly. The numbers start at 1."""
        script = ""
        for number in range(count):
            self.clock += 3600
            script += f"commit refs/heads/main\ncommitter {ADA} {self.clock} +0200\n"
            script += f"data <<END\n{subject.format(number=number + 1)}\nEND\n"
            if number == 0:
                script += "from refs/heads/main^0\n"
        subprocess.run(["git", "fast-import", "--quiet"], cwd=self.path, input=script, text=True, check=True)

    def pull(self, number, *commits, **people):
        """Offer some commits as a pull request, which leaves its pull ref. Returns their hashes."""
        self.git("checkout", "--detach")
        hashes = [self.commit(*commit, committer="ada@work.test", **people) for commit in commits]
        self.git("update-ref", f"refs/pull/{number}/head", "HEAD")
        self.git("checkout", "main")
        return hashes

    def pick(self, *arguments):
        self.clock += 3600
        self.git("cherry-pick", *arguments, committer="ada@work.test")
        return self.git("rev-parse", "HEAD").strip()

    def merge(self, message, *commits, **people):
        self.git("checkout", "-B", "side")
        for commit in commits:
            self.commit(*commit, **people)
        self.git("checkout", "main")
        self.commit("Meanwhile", "other.txt")
        self.git("merge", "--no-ff", "side", "-m", message, author=BO)


def kernel(name, factor=1):
    """The source of an operator, as an argument of `Repository.write`."""
    text = f"void {name}(Tensor x) {{\n  run(x, {factor});\n}}\nREGISTER_OPERATOR({name}, Kernel);\n"
    return {f"src/ops/{name}.cc": text}


@contextmanager
def input_of_git(option, folder):
    """Put a script before git on PATH. Afterwards, the list has each line that was given to a git with this option."""
    git, log, script = shutil.which("git"), folder / "asked.log", folder / "bin/git"
    log.write_text("")
    script.parent.mkdir(exist_ok=True)
    script.write_text(
        f'#!/bin/sh\ncase " $* " in *" {option} "*) tee -a {log} | {git} "$@";; *) exec {git} "$@";; esac\n'
    )
    script.chmod(0o755)
    asked = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(script.parent), prepend=os.pathsep)
        yield asked
    asked += log.read_text().splitlines()


def two_importers(path):
    """A project in which Cy fixed layer_norm in the ONNX importer for v0.2.0, and Bo worked on it elsewhere."""
    cy = "Cy <8+cy@users.noreply.github.com>"
    repo = Repository(path)

    def importer(bias):
        return f"class LayerNormalization(Converter):\n    def convert(self, x):\n        return norm(x, {bias})\n"

    repo.write("Add layer_norm op (#1)", {"src/ops/arm/layer_norm.cc": "void layer_norm(Tensor x) {\n  run(x);\n}\n"})
    repo.write("[ONNX] Add layer_norm (#2)", {"frontend/onnx.py": importer(0)}, author=cy)
    repo.git("tag", "v0.1.0")
    repo.write("[ONNX] Fix the bias of layer_norm (#3)", {"frontend/onnx.py": importer(1)}, author=cy)
    repo.git("tag", "v0.2.0")
    for number in (4, 5, 6):
        repo.write(f"[PyTorch] Fix layer_norm (#{number})", {"frontend/pytorch.py": importer(number)}, author=BO)
    repo.git("tag", "v0.3.0")
    return repo
