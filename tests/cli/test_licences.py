"""third_party/package's check of licences, on a conda environment made for the test."""

import importlib
import json
from pathlib import Path

import pytest


@pytest.fixture
def write_licences(tmp_path, monkeypatch):
    """Gathers the licences for an archive with one library. The environment also has binutils, which is GPL."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "third_party/archive")

    def install(name, licence):
        folder = tmp_path / name
        record = {"name": name, "version": "1", "build": "0", "license": licence, "files": [f"lib/{name}.so"]}
        for path, text in [
            (folder / "info/licenses/COPYING3", licence),
            (folder / "info/recipe/meta.yaml", f"source:\n  url: https://example.org/{name}.tar\n"),
            (tmp_path / f"conda-meta/{name}.json", json.dumps(record | {"extracted_package_dir": str(folder)})),
        ]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def run(licence):
        install("binutils_impl_linux-64", "GPL-3.0-only")
        install("libsample", licence)
        environment = importlib.import_module("environment").Environment(tmp_path)
        importlib.import_module("licences").write_licences(
            environment, [tmp_path / "lib/libsample.so"], tmp_path / "out"
        )
        return (tmp_path / "out/README.md").read_text()

    return run


@pytest.mark.parametrize(
    "licence",
    [
        "GPL-2.0-or-later",
        "AGPL-3.0-only",
        "GPLv3",
        "GNU General Public License (version 2)",
        "LGPL-2.1-or-later AND GPL-2.0-or-later",
        "GPL-2.0-only OR GPL-3.0-only",
        "(MIT OR GPL-2.0-only) AND GPL-3.0-only",
        "GPL-3.0-only WITH Bison-exception-2.2",
    ],
)
def test_a_gpl_library_stops_the_archive(write_licences, licence):
    with pytest.raises(SystemExit, match="libsample .* linking exception"):
        write_licences(licence)


@pytest.mark.parametrize(
    "licence",
    [
        "MIT",
        "LGPL-2.1-only",
        "GNU Lesser General Public License",
        "GPL-3.0-only WITH GCC-exception-3.1",
        "GPL-2.0-only OR FTL",
        "BSD-3-Clause AND (GPL-2.0-only OR MIT)",
    ],
)
def test_a_library_that_may_be_linked_is_listed(write_licences, licence):
    assert f"| libsample | 1 0 | {licence} |" in write_licences(licence)
