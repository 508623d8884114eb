"""Bad files and bad flags give status 2 and the cause, and leave earlier work alone."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from formats import FILES, HEIGHT, WIDTH, npy


@pytest.fixture
def refusal(warploupe):
    def run(command, source, *flags):
        target = Path("kept.npz" if command == "dwt" else "kept.npy")
        target.write_text("earlier work")
        before = set(Path().iterdir())
        message = warploupe(command, source, "-o", target, *flags, status=2).stderr
        assert target.read_text() == "earlier work"
        assert set(Path().iterdir()) == before
        return message

    return run


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short(refusal, name):
    content = FILES[name][0]
    for length in (14, len(content) * 2 // 3):
        Path(name).write_bytes(content[:length])
        assert name in refusal("smooth", name)


def patched(name, old, new):
    assert old in FILES[name][0]
    return FILES[name][0].replace(old, new, 1)


def resized(name, layout, side=40_000):
    return patched(name, struct.pack(layout, WIDTH, HEIGHT), struct.pack(layout, side, side))


def oversized_png():
    content = resized("grey.png", ">II")
    return content[:29] + struct.pack(">I", zlib.crc32(content[12:29])) + content[33:]


def oversized_tiff():
    content = FILES["16.tif"][0]
    for tag, size in [(256, WIDTH), (257, HEIGHT), (278, HEIGHT)]:
        content = content.replace(struct.pack("<HHII", tag, 4, 1, size), struct.pack("<HHII", tag, 4, 1, 40_000))
    return content


OVERSIZED = {
    "huge.png": oversized_png(),
    "huge.jpg": patched("grey.jpg", struct.pack(">HH", HEIGHT, WIDTH), struct.pack(">HH", 40_000, 40_000)),
    "huge.bmp": resized("colour.bmp", "<II"),
    "huge.tga": resized("colour.tga", "<HH"),
    "huge.tif": oversized_tiff(),
    "huge.gif": FILES["palette.gif"][0].replace(struct.pack("<HH", WIDTH, HEIGHT), struct.pack("<HH", 40_000, 40_000)),
    "huge.webp": resized("lossy.webp", "<HH", 16_000),
    "huge.pgm": patched("255.pgm", b"67 41", b"40000 40000"),
    "huge.pfm": patched("grey.pfm", b"67 41", b"40000 40000"),
    "huge.hdr": patched("radiance.hdr", b"41 +X 67", b"40000 +X 40000"),
    "huge.exr": FILES["grey.exr"][0].replace(
        struct.pack("<ii", WIDTH + 4, HEIGHT - 4), struct.pack("<ii", 40_000, 40_000)
    ),
    "huge.npy": patched("big-endian.npy", b"(41, 67), }      ", b"(40000, 40000), }"),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_an_oversized_image_is_refused_from_its_header(refusal, name):
    """The pixels are missing, so a decoder that had started on them would call the file damaged."""
    Path(name).write_bytes(OVERSIZED[name])
    message = refusal("smooth", name)
    assert name in message
    assert "128 megapixels" in message


NOT_IMAGES = {
    "empty.png": (b"", "empty"),
    "text.png": (b"hello\n", "not a PNG"),
    "drawing.svg": (b'<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>', "not a PNG"),
    "scalar.npy": (npy(np.array(1.0))[0], "axes"),
    "four-axes.npy": (npy(np.zeros((2, 2, 2, 2)))[0], "axes"),
    "channels-first.npy": (npy(np.zeros((3, 8, 8)))[0], "channels"),
    "no-rows.npy": (npy(np.zeros((0, 8)))[0], "no pixels"),
    "complex.npy": (npy(np.zeros((2, 2), complex))[0], "dtype"),
}


@pytest.mark.parametrize("name", NOT_IMAGES)
def test_a_file_that_is_no_image(refusal, name):
    content, cause = NOT_IMAGES[name]
    Path(name).write_bytes(content)
    message = refusal("smooth", name)
    assert name in message
    assert cause in message.replace(name, "")


def test_a_missing_file_and_a_folder(refusal):
    Path("folder.png").mkdir()
    for command in ("smooth", "dwt", "idwt"):
        for name in ("missing.png", "folder.png"):
            assert name in refusal(command, name)


BAD_FLAGS = {
    "smooth --iterations -1": "iterations",
    "smooth --radius 16": "radius",
    "smooth --address bounce": "mirror",
    "smooth --kernel texture --block 64,64": "1,024",
    "smooth --block 0,4": "block",
    "smooth --block 1.5,4": "whole numbers",
    "smooth --offset 1": "two numbers",
    "smooth --offset nan,0": "offset",
    "smooth --offset 17,0": "offset",
    "smooth --kernel fused --radius 2": "3 x 3",
    "smooth --kernel fused --in-place": "two buffers",
    "smooth --kernel separable --weights 0,1,0,1,1,1,0,1,0": "a row times a column",
    "smooth --kernel separable --in-place": "middle buffer",
    "smooth --kernel tuned --storage uchar4": "only floats",
    "smooth --kernel global --offset 1,0": "offset",
    "smooth --kernel tiled --radius 15 --block 32,32": "shared memory",
    "smooth --weights 1,2,3,4": "odd square",
    "smooth --weights 1,1,1,1,1,1,1,1,1 --radius 2": "25",
    "smooth --sigma 2": "gaussian",
    "smooth --order reverse": "--in-place",
    "dwt --wavelet db99": "db99",
    "dwt --mode bounce": "periodization",
    "dwt --levels 33": "levels",
    "dwt --mute h4": "h4",
    "dwt --scale h1": "BAND=FACTOR",
    "dwt --scale h1=1e99": "--scale",
    "dwt --hard 1 --soft 1": "only one",
    "dwt --hard -1": "threshold",
    "dwt --keep 101": "--keep",
    "dwt --noise nan": "--noise",
}


@pytest.mark.parametrize("words", BAD_FLAGS)
def test_bad_flags(refusal, words):
    Path("in.png").write_bytes(FILES["colour.png"][0])
    command, *flags = words.split()
    assert BAD_FLAGS[words] in refusal(command, "in.png", *flags)


@pytest.mark.parametrize(
    ("command", "target"), [("smooth", "out.xyz"), ("smooth", "nowhere/out.png"), ("dwt", "out.png")]
)
def test_an_output_that_cannot_be_written(warploupe, command, target):
    Path("in.png").write_bytes(FILES["colour.png"][0])
    assert target in warploupe(command, "in.png", "-o", target, status=2).stderr
    assert not Path(target).exists()


def test_a_format_too_small_for_the_image_leaves_the_output_alone(warploupe):
    np.save("wide.npy", np.zeros((1, 20_000), "f"))
    Path("kept.webp").write_text("earlier work")
    assert "kept.webp" in warploupe("smooth", "wide.npy", "-o", "kept.webp", status=2).stderr
    assert Path("kept.webp").read_text() == "earlier work"
