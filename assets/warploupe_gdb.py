"""Shows a device buffer from cuda-gdb in a Warploupe window. Load it with `source warploupe_gdb.py`."""

from __future__ import annotations

import contextlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

import gdb

USAGE = "Usage: warploupe POINTER WIDTH [HEIGHT [PITCH_IN_BYTES]], or: warploupe off"
MAX_BYTES = 1 << 30


def link_folder() -> Path:
    """The folder that the window watches. Nobody else may be able to read it or write to it."""
    folder = Path(os.environ.get("WARPLOUPE_LINK") or f"/tmp/warploupe-link-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise gdb.GdbError(f"{folder} must be a folder that only you can open. Remove it, or set WARPLOUPE_LINK.")
    return folder


def scalars_of(element: gdb.Type) -> list[str]:
    """NumPy's name for each number in a type: ["f4", "f4", "f4"] for a float3."""
    element = element.strip_typedefs()
    if "__half" in str(element):
        return ["f2"] * (element.sizeof // 2)
    if element.code == gdb.TYPE_CODE_STRUCT:
        return [scalar for field in element.fields() for scalar in scalars_of(field.type)]
    if element.code == gdb.TYPE_CODE_FLT:
        return [f"f{element.sizeof}"]
    if element.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL):
        return [f"{'u' if 'unsigned' in str(element) else 'i'}{element.sizeof}"]
    return ["?"]


@dataclass
class View:
    """A buffer as it was last seen. It can still be read where its pointer is out of scope."""

    name: str
    address: int
    scalar: str
    channels: int
    width: int
    height: int
    pitch: int


def evaluate(words: list[str]) -> View:
    pointer = gdb.parse_and_eval(words[0])
    kind = pointer.type.strip_typedefs()
    if kind.code != gdb.TYPE_CODE_PTR:
        raise gdb.GdbError(f"{words[0]} is not a pointer. For an array, give &{words[0]}[0].")
    scalars = scalars_of(kind.target())
    if len(set(scalars)) != 1 or len(scalars) > 4 or scalars[0] in ("?", "i8", "u8"):
        raise gdb.GdbError(f"Warploupe cannot show {kind.target()}. Cast the pointer, as in (float*){words[0]}.")
    numbers = [int(gdb.parse_and_eval(word)) for word in words[1:]]
    width, height = numbers[0], numbers[1] if len(numbers) > 1 else 1
    row = width * kind.target().sizeof
    pitch = numbers[2] if len(numbers) > 2 else row
    if min(width, height) < 1 or pitch < row or pitch * height > MAX_BYTES:
        raise gdb.GdbError(
            f"{width} x {height} elements in rows of {pitch} bytes is not a size from 1 element to 1 GB."
        )
    return View(words[0], int(pointer), scalars[0], len(scalars), width, height, pitch)


def focus() -> dict[str, str]:
    """Where cuda-gdb stands. On the host there is no thread."""
    frame = gdb.selected_frame()
    place = frame.find_sal()
    facts = {"function": frame.name() or "", "file": place.symtab.filename if place.symtab else ""}
    facts["line"] = str(place.line)
    try:
        for name in ("gridDim", "blockDim", "blockIdx", "threadIdx"):
            facts[name] = " ".join(str(int(gdb.parse_and_eval(f"{name}.{axis}"))) for axis in "xyz")
    except gdb.error:
        facts.pop("gridDim", None)
    return facts


def send(view: View) -> None:
    """Writes lines of `key value`, an empty line, and the rows without padding."""
    folder = link_folder()
    draft = folder / f"draft-{os.getpid()}"
    row = view.width * view.channels * int(view.scalar[1])
    # Of gdb's ways to save memory, only this reads the device's. The others give zeros.
    count = view.pitch * (view.height - 1) + row
    array = f"((@global unsigned char*){view.address})[0]@{count}"
    gdb.execute(f"with max-value-size unlimited -- dump binary value {draft} {array}")
    data = draft.read_bytes()
    facts = {"warploupe-link": "1", "name": view.name, "scalar": view.scalar}
    facts |= {"shape": f"{view.width} {view.height} {view.channels}"} | focus()
    header = "".join(f"{key} {value}\n" for key, value in facts.items()) + "\n"
    rows = (data[y * view.pitch : y * view.pitch + row] for y in range(view.height))
    draft.write_bytes(header.encode(errors="replace") + b"".join(rows))
    draft.replace(folder / "frame")


class Command(gdb.Command):  # type: ignore[misc]
    """Show a device buffer and the focused thread in Warploupe, now and at every stop.
    Usage: warploupe POINTER WIDTH [HEIGHT [PITCH_IN_BYTES]]
           warploupe off
    Each is an expression without spaces."""

    def __init__(self) -> None:
        super().__init__("warploupe", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
        self.words: list[str] = []
        self.view: View | None = None
        self.sent_at: dict[str, str] = {}
        gdb.events.stop.connect(self.refresh)
        gdb.events.before_prompt.connect(self.follow_focus)

    def invoke(self, argument: str, from_tty: bool) -> None:
        words = gdb.string_to_argv(argument)
        self.view = None
        if words == ["off"]:
            return
        if not 2 <= len(words) <= 4:
            raise gdb.GdbError(USAGE)
        try:
            view = evaluate(words)
            send(view)
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None
        self.words, self.view, self.sent_at = words, view, focus()

    def refresh(self, _event: object = None) -> None:
        if self.view is None:
            return
        self.sent_at = focus()
        with contextlib.suppress(gdb.error, gdb.GdbError):  # It may be out of scope here.
            self.view = evaluate(self.words)
        try:
            send(self.view)
        except gdb.error as error:
            gdb.write(f"Warploupe keeps its last picture of {self.view.name}: {error}\n")

    def follow_focus(self) -> None:
        if self.view is not None and gdb.selected_thread() is not None and focus() != self.sent_at:
            self.refresh()


Command()
