"""Reading and writing every format, against Pillow and files made by hand."""

from pathlib import Path

import handmade
import numpy as np
import pytest
from formats import FILES, encode, floats, samples
from PIL import Image, ImageOps


@pytest.fixture
def convert(warploupe):
    return lambda source, target: warploupe("smooth", source, "--iterations", 0, "-o", target)


@pytest.fixture
def load(convert):
    def run(name):
        convert(name, "loaded.npy")
        return np.load("loaded.npy")

    return run


def assert_close(got, want, tolerance=1e-6):
    assert got.shape == want.shape
    assert np.abs(got - want).max() <= tolerance


@pytest.mark.parametrize("name", FILES)
def test_input(load, name):
    content, want = FILES[name]
    Path(name).write_bytes(content)
    assert_close(load(name), want, 3 / 255 if name.endswith(".jpg") or name == "lossy.webp" else 1e-6)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(load, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(samples(3)).save("photo.jpg", exif=exif)
    assert_close(load("photo.jpg"), np.asarray(ImageOps.exif_transpose(Image.open("photo.jpg"))) / 255, 3 / 255)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_other_formats_have_an_orientation_too(load, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    Path("photo").write_bytes(encode(Image.fromarray(samples(3)), kind, exif=exif, lossless=True))
    assert_close(load("photo"), np.rot90(samples(3), -1) / 255)


def test_tiff_colours_become_rgb(load):
    Image.new("YCbCr", (16, 16), (76, 85, 255)).save("red.tif", compression="jpeg", quality=100)
    assert_close(load("red.tif"), np.full((16, 16, 3), [1, 0, 0]), 2 / 255)
    # sRGB's blue is L* 32.3, a* 79.2 and b* -107.9.
    Path("blue.tif").write_bytes(handmade.tiff(np.array([[[21168, 20275, 65536 - 27622]]], "u2"), colours=8))
    assert_close(load("blue.tif"), np.array([[[0, 0, 1]]]), 2 / 255)


@pytest.mark.parametrize("kind", ["GIF", "TIFF", "WEBP"])
def test_the_first_frame_is_taken(load, kind):
    first, second = (Image.new("RGB", (5, 4), colour) for colour in ["red", "blue"])
    Path("frames").write_bytes(encode(first, kind, save_all=True, append_images=[second], lossless=True))
    assert_close(load("frames")[..., :3], np.asarray(first) / 255)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("name", ["out.npy", "out.tif", "out.TIFF", "out.exr"])
def test_float_output_is_exact(convert, load, name, channels):
    values = floats(channels)
    values[0, 0], values[0, 1] = np.nan, np.inf
    np.save("in.npy", values)
    convert("in.npy", name)
    assert np.array_equal(load(name), values, equal_nan=True)
    if channels == 1 and name.lower().startswith("out.tif"):
        assert np.array_equal(np.asarray(Image.open(name)), values, equal_nan=True)


@pytest.mark.parametrize(
    ("name", "channels"), [*(("out.png", channels) for channels in (1, 2, 3, 4)), ("out.pgm", 1), ("out.ppm", 3)]
)
def test_8_bit_output_is_rounded_and_clipped(convert, load, name, channels):
    values = floats(channels) + np.float32(1e-4)
    np.save("in.npy", values)
    convert("in.npy", name)
    want = np.rint(values.clip(0, 1) * 255)
    assert np.array_equal(np.asarray(Image.open(name)), want)
    assert_close(load(name), want / 255)


def test_channels_that_a_format_lacks_are_converted(convert):
    np.save("in.npy", np.array([[[1, 0, 0, 1], [1, 1, 1, 0.2]]], "f"))
    for name, want in [("out.ppm", [[[255, 0, 0], [51, 51, 51]]]), ("out.pgm", [[127, 51]])]:
        convert("in.npy", name)
        assert np.asarray(Image.open(name)).tolist() == want


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("name", ["out.jpg", "out.jpeg", "out.webp"])
def test_lossy_output_is_close(convert, name, channels):
    y, x = np.mgrid[0:1:48j, 0:1:64j]
    values = np.dstack([x, y, 1 - x][:channels]).squeeze()
    np.save("in.npy", values)
    convert("in.npy", name)
    assert_close(np.asarray(Image.open(name).convert("L" if channels == 1 else "RGB")) / 255, values, 0.08)


@pytest.mark.parametrize("source", ["colour.png", "colour.bmp"])
@pytest.mark.parametrize("stem", ["かえる próba", "scan [2]", "100%d", "png:a'b\"*", "@list"])
def test_odd_names(convert, source, stem):
    content, want = FILES[source]
    Path(stem).write_bytes(content)
    convert(stem, stem + ".png")
    assert_close(np.asarray(Image.open(stem + ".png")) / 255, want)


def test_content_outranks_the_extension(load):
    content, want = FILES["colour.png"]
    Path("really-a-png.jpg").write_bytes(content)
    assert_close(load("really-a-png.jpg"), want)
