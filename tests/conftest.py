"""The program, tested from outside. WARPLOUPE names it, and WARPLOUPE_DEVICE is `sim` or `cuda`."""

import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = os.environ.get("WARPLOUPE", str(Path(__file__).parents[1] / "warploupe"))
DEVICE = os.environ.get("WARPLOUPE_DEVICE", "sim")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The tests share their builds, and leave the user's cache alone."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def warploupe(tmp_path, monkeypatch):
    """Runs the program in an empty folder, which is also the test's, and asserts on its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0, device=DEVICE):
        command = [PROGRAM, *map(str, words), "--device", device]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120, check=False)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def program():
    return PROGRAM


@pytest.fixture
def device():
    return DEVICE
