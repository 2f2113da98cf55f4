"""Grow a repository by random steps, of all the kinds that can change what is true of an old commit."""

import random
import subprocess
from contextlib import suppress

from kernels import GROWN, converters, kernel
from repositories import ADA, BO

PEOPLE = (ADA, BO, "Cy Young <cy@work.test>", "Cy Young <9+cyoung@users.noreply.github.com>", "dora-x <d@work.test>")
NAMES = (*GROWN, "warp_blend", "fused_warp_blend")


class RandomHistory:
    def __init__(self, repo, seed):
        self.repo, self.dice, self.number, self.open = repo, random.Random(seed), 0, []
        self.steps = [getattr(self, name) for name in dir(self) if name.startswith("step_")]
        self.steps += [self.step_squash] * 4

    def grow(self, steps):
        for step in self.dice.choices(self.steps, k=steps):
            with suppress(subprocess.CalledProcessError):  # Such as a conflict.
                step()
            self.repo.git("checkout", "--force", "main")
            self.repo.git("reset", "--hard")

    def _next(self):
        self.number += 1
        return self.number

    def _old(self):
        return self.dice.choice(self.repo.git("rev-list", "--max-count=12", "main").split())

    def _sources(self):
        return self.repo.git("ls-files", "src").split()

    def _write(self, message):
        dice, name = self.dice, self.dice.choice(NAMES)
        folder = dice.choice(["src/ops", "src/ops", "src/backends/cuda", "src/backends/arm"])
        text = kernel(name, dice.randint(2, 12)) + dice.choice(["", f"REGISTER_KERNEL({name}, Impl);\n"])
        files = {f"{folder}/{name}.cc": text}
        if dice.random() < 0.3:
            sizes = {each.title().replace("_", ""): dice.randint(1, 9) for each in dice.sample(NAMES, 5)}
            files = {"frontend/onnx.py": converters(**sizes)}
        if dice.random() < 0.2:
            files["src/common.cc"] = kernel(dice.choice(NAMES), dice.randint(2, 12))
        title = f"{dice.choice(['Fix', 'Add'])} {dice.choice([name, dice.choice(NAMES).replace('_', ' ')])}"
        words = dice.choice(["", f"See #{self.number + dice.randint(-5, 5)}.", f"After {self._old()[:9]}.", "@dora-x"])
        return self.repo.write(f"{message.format(title=title)}\n\n{words}", files, author=dice.choice(PEOPLE))

    def step_squash(self):
        self._write(f"{{title}} (#{self._next()})")

    def step_push(self):
        self._write("{title}")

    def step_offer(self):
        """Open a pull request, push to one, or force a push."""
        number = self.dice.choice([*self.open, self._next()])
        starts = ["main", self._old(), *(f"refs/pull/{each}/head" for each in self.open[-2:])]
        self.repo.git("checkout", "--detach", self.dice.choice(starts))
        for _ in range(self.dice.randint(1, 3)):
            self._write("{title}")
        self.repo.git("update-ref", f"refs/pull/{number}/head", "HEAD")
        self.open = [*(each for each in self.open if each != number), number]

    step_offer_again = step_offer

    def step_land(self):
        if not self.open:
            return
        number = self.dice.choice(self.open)
        ref = f"refs/pull/{number}/head"
        self.repo.clock += 3600
        merge = ("merge", "--no-ff", "--strategy-option=theirs", ref, "-m")
        match self.dice.randrange(4):
            case 0:
                self.repo.git(*merge, f"Merge pull request #{number} from cyoung/topic\n\nA branch")
            case 1:
                self.repo.git(*merge, "Take a branch")
            case 2:
                self.repo.pick("--strategy-option=theirs", ref)
            case 3:
                self._write(f"{{title}} (#{number})")

    step_land_another = step_land

    def step_delete_ref(self):
        if self.open:
            self.repo.git("update-ref", "-d", f"refs/pull/{self.open.pop(0)}/head")

    def step_revert(self):
        old = self._old()
        subject = self.repo.git("log", "-1", "--format=%s", old).strip()
        number = self.dice.choice(["", f" (#{self._next()})"])
        self.repo.commit(
            self.dice.choice([f'Revert "{subject}"{number}', f"Undo{number}\n\nThis reverts commit {old}."])
        )

    def step_land_again(self):
        self._write(f"{{title}} (#{self.dice.randint(max(1, self.number - 6), self.number + 1)})")

    def step_move(self):
        if sources := self._sources():
            old = self.dice.choice(sources)
            self.repo.git("mv", old, f"{old.rpartition('/')[0]}/{self.dice.choice(NAMES)}.cc")
            self.repo.commit(f"Move it (#{self._next()})")

    def step_delete(self):
        if sources := self._sources():
            self.repo.write(f"Remove it (#{self._next()})", {self.dice.choice(sources): None})

    def step_change_the_clock(self):
        self.repo.clock += 86400 * self.dice.choice([-1, -1, 10, 100])

    def step_list(self):
        files = {".git-blame-ignore-revs": f"{self._old()}\n", "CONTRIBUTORS.md": "Cy Young @cyoung\n"}
        self.repo.write("List them", dict([self.dice.choice(sorted(files.items()))]))

    def step_release(self):
        if self.dice.random() < 0.4:
            self.repo.git("checkout", "--detach", self._old())
            self._write(self.dice.choice(["{title}", f"{{title}} (#{self.number + 2})"]))
            self.repo.git("tag", f"v1.{self._next()}")
