"""The window on a dense monitor. Wayland needs weston, and is skipped without it."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from driver import PATIENCE
from PIL import Image


@pytest.fixture
def wayland_at_200_percent():
    """The variables that lead to a screen of 2000 x 1200 pixels."""
    if not shutil.which("weston"):
        pytest.skip("weston is not installed")
    with tempfile.TemporaryDirectory() as folder:
        variables = {"XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": "screen"}
        options = "--backend=headless-backend.so --no-config --socket=screen --scale=2 --width=1000 --height=600"
        with subprocess.Popen(["weston", *options.split()], env=os.environ | variables) as compositor:
            try:
                deadline = time.monotonic() + PATIENCE
                while not Path(folder, "screen").exists():
                    assert compositor.poll() is None and time.monotonic() < deadline
                    time.sleep(0.02)
                yield variables
            finally:
                compositor.terminate()


def test_on_wayland_it_fits_the_screen_and_is_the_same_picture_twice_as_sharp(
    program, tmp_path, wayland_at_200_percent
):
    def screenshot(*words, **variables):
        command = [program, "--device", "sim", "--sample", "four-edges", "--screenshot", tmp_path / "it.png", *words]
        subprocess.run(command, env=os.environ | variables, check=True, timeout=PATIENCE)
        return Image.open(tmp_path / "it.png").copy()

    dense = screenshot(**wayland_at_200_percent)
    assert dense.size == (1900, 1080)
    plain = screenshot("--size", "950,540")
    assert np.abs(np.asarray(dense.reduce(2), float) - np.asarray(plain)).mean() < 4
