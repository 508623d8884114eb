"""Seeded random actions against the real window: soak.py PROGRAM [ACTIONS [SEED]]. tests/soak builds PROGRAM.

Most actions do not wait for the work of the one before. After every round the window must come to rest in a new
workspace, where its heap is measured. The seed fixes the choices, but what there is to choose
from depends on timing.
"""

import collections
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from driver import Window, xdotool
from PIL import Image

ROUND = 500
KEYS = """space Right Right Left Home End Escape Escape Return a d k f 1 equal minus m c n s i F4 F4 F5 F6 F7 F8 F9 F10
F11 ctrl+F5 ctrl+F10 shift+F11 ctrl+1 ctrl+2 ctrl+3 ctrl+4 ctrl+5 ctrl+z ctrl+y ctrl+r ctrl+s ctrl+e ctrl+alt+s ctrl+l
ctrl+Right ctrl+Right ctrl+Left ctrl+equal ctrl+minus ctrl+0 BackSpace Tab""".split()  # noqa: SIM905
WORDS = ["0", "1", "7", "64", "-3", "0.5", "1e9", "nan", "x", "x == 3", "width", "%s%n", "a##b", "(", "9 7 3", "żółć"]
# The first would end the run, and the second could lead out of its folder.
AVOIDED = {"File/Quit", "Up"}
DATA = Path(__file__).parents[1] / "data"


def make_files(folder):
    pixels = np.random.default_rng(1).integers(0, 256, (37, 53, 4), dtype="u1")
    Image.fromarray(pixels).save(folder / "rgba.png")
    Image.fromarray(pixels[:1, :1, 0]).save(folder / "one.png")
    Image.fromarray(pixels[..., :3]).save(folder / "写真.jpg")
    np.save(folder / "signal.npy", np.sin(np.arange(100, dtype="f4")))
    np.save(folder / "holes.npy", np.where(pixels[..., 0] > 200, np.nan, 1e30).astype("f4"))
    shutil.copy(DATA / "version-1.warploupe", folder)
    for name in "cut.png", "cut.warploupe", "cut.lesson", "cut.cu":
        (folder / name).write_bytes((folder / "rgba.png").read_bytes()[:99])


class Monkey:
    def __init__(self, window, seed):
        self.window = window
        self.random = random.Random(seed)
        self.recent = collections.deque(maxlen=25)
        self.reached = set()

    def send(self, *words):
        """Waits only until the window has drawn again, which it must however busy it is."""
        window = self.window
        self.recent.append(words)
        inputs, frame = window.state["inputs"], window.state["frame"]
        xdotool(*words, "mousemove_relative", "--", self.random.choice([-1, 1]), 0)
        window.wait_until(lambda: window.state["inputs"] > inputs and window.state["frame"] > frame + 1)

    def target(self):
        """A control, with an equal chance for each group of them. An open list or dialog mostly comes first."""
        areas = self.window.state["areas"]
        groups = collections.defaultdict(list)
        for name in sorted(set(areas) - AVOIDED):
            groups[name.split("/")[0]].append(name)
        fresh = [group for group in groups if set(groups[group]) - self.before]
        self.before = set(areas)
        likely = fresh + [group for group in groups if group in ("Tile", "Lesson", "Choice", "Show me", "Run the code")]
        name = self.random.choice(
            groups[self.random.choice(likely if likely and self.random.random() < 0.6 else list(groups))]
        )
        self.recent.append(name)
        self.reached.add(name)
        left, top, right, bottom = areas[name]
        point = self.random.uniform(left, right), self.random.uniform(top, bottom)
        return self.move_to(*(min(max(value, 2), side - 3) for value, side in zip(point, self.size, strict=True)))

    def move_to(self, x, y):
        """Unless that is on something to avoid, which may lie over the control that was meant."""
        for name in AVOIDED & set(self.window.state["areas"]):
            left, top, right, bottom = self.window.area(name)
            if left - 3 <= x <= right + 3 and top - 3 <= y <= bottom + 3:
                x, y = self.size[0] - 3, self.size[1] - 3
        return "mousemove", int(x), int(y)

    def act(self):
        chance = self.random
        kind = chance.choices(["click", "key", "type", "scroll", "drag", "resize"], [58, 25, 5, 5, 6, 1])[0]
        if kind == "key":
            self.send("key", chance.choice(KEYS))
        elif kind == "resize":
            self.size = chance.choice([(800, 500), (1024, 600), (1024, 600), (1280, 720)])
            self.send("windowsize", self.window.id, *self.size, "mousemove", 400, 10)
        elif kind == "click":
            self.send(*self.target(), "click", 1)
        elif kind == "type":
            self.send(*self.target(), "keydown", "ctrl", "click", 1, "keyup", "ctrl")
            xdotool("type", "--delay", 2, "--", chance.choice(WORDS))
            self.send("key", "Return")
        elif kind == "scroll":
            self.send(*self.target(), "click", "--repeat", chance.randint(1, 8), "--delay", 2, chance.choice([4, 5]))
        else:
            self.send(*self.target(), "mousedown", 1)
            self.send(*self.move_to(*(chance.randrange(2, side - 2) for side in self.size)), "mouseup", 1)
        if chance.random() < 0.2:
            deadline = time.monotonic() + 0.5
            self.window.wait_until(lambda: not self.window.state["busy"] or time.monotonic() > deadline)

    def start_afresh(self):
        window = self.window
        self.size, self.before = window.size, set()
        self.send("windowsize", window.id, *self.size, "mousemove", 400, 10)
        for key in "Escape", "Escape", "Escape", "Escape", "ctrl+0":
            self.send("key", key)
        for name in "File menu", "File/New workspace", "Discard edits":
            time.sleep(1)
            window.wait_until(lambda: True)
            if name != "Discard edits" or name in window.state["areas"]:
                self.send("mousemove", *window.point(name))
                self.send("click", 1)
        window.settle()
        assert window.says("384 × 384") and window.says("Iteration 6")


def main(program, actions=10_000, seed=1):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_files(folder)
        own = dict.fromkeys(["HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"], scratch) | {
            "WARPLOUPE_LINK": f"{scratch}/link",
            "SOAK_HEAP": f"{scratch}/.heap",
        }
        with Window(Path(program).resolve(), folder, "--device", "sim", size=(1024, 600), **own) as window:
            monkey = Monkey(window, seed)
            memory = []
            try:
                monkey.start_afresh()
                for done in range(ROUND, actions + 1, ROUND):
                    for _ in range(ROUND):
                        monkey.act()
                    monkey.start_afresh()
                    time.sleep(1)
                    memory.append(int((folder / ".heap").read_text()) / 1e6)
                    print(f"{done} actions, {len(monkey.reached)} controls, {memory[-1]:.1f} MB in use", flush=True)
            except BaseException:
                print("The last actions:", *monkey.recent, sep="\n  ")
                raise
            window.quit()  # LeakSanitizer reports here.
    # Caches fill during the first rounds, so the last quarter is compared with the second.
    quarter = max(1, len(memory) // 4)
    early, late = statistics.median(memory[len(memory) // 4 :][:quarter]), statistics.median(memory[-quarter:])
    assert late < 1.15 * early, f"memory grew from {early} MB to {late} MB"


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
