"""An X server for the window tests. They fail, and do not skip, if there is none to be had."""

import os
import subprocess

import numpy as np
import pytest
from driver import Window
from PIL import Image


@pytest.fixture(scope="session", autouse=True)
def x_server():
    """Starts Xvfb, unless WARPLOUPE_DISPLAY names a server with no window manager, such as one on a card."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        if display := os.environ.get("WARPLOUPE_DISPLAY"):
            patch.setenv("DISPLAY", display)
            yield
            return
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            patch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
            yield
            server.terminate()


@pytest.fixture
def start(tmp_path, monkeypatch, program, device):
    """Opens a window in the test's own folder, where it also keeps what it remembers."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return lambda *arguments, **options: Window(program, tmp_path, "--device", device, *arguments, **options)


@pytest.fixture
def noise(tmp_path):
    """A small random colour image, which is also saved as noise.png."""
    samples = np.random.default_rng(5).integers(0, 256, (20, 24, 3), dtype="u1")
    Image.fromarray(samples).save(tmp_path / "noise.png")
    return samples / 255
