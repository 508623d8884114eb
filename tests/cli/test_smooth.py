"""`smooth`, against SciPy."""

import numpy as np
import pytest
from scipy import ndimage

MODES = {"clamp": "nearest", "wrap": "grid-wrap", "mirror": "reflect", "border": "grid-constant"}
PADDING = {"clamp": "edge", "wrap": "wrap", "mirror": "symmetric", "border": "constant"}
TEACHING = ["global", "texture", "tiled"]
ANY_RADIUS = [*TEACHING, "separable", "tuned"]
BOX = np.ones((3, 3))


def noise(*shape):
    return np.random.default_rng(1).random(shape, "f")


def reference(image, address="clamp", weights=BOX, iterations=1):
    radius, (height, width) = len(weights) // 2, image.shape[:2]
    result = np.atleast_3d(image).astype(float)
    for _ in range(iterations):
        padded = np.pad(result, [(radius, radius)] * 2 + [(0, 0)], PADDING[address])
        total = ndimage.correlate(padded, weights[..., None])
        result = total[radius : radius + height, radius : radius + width] / (weights.sum() or 1)
    return result.reshape(image.shape)


def assert_close(got, want, tolerance=1e-5):
    assert got.shape == want.shape
    assert np.abs(got - want).max() <= tolerance


@pytest.fixture
def smooth(warploupe):
    def run(image, flags, **options):
        np.save("in.npy", image)
        warploupe("smooth", "in.npy", "-o", "out.npy", *flags.split(), **options)
        return np.load("out.npy")

    return run


@pytest.mark.parametrize("address", MODES)
@pytest.mark.parametrize("kernel", ANY_RADIUS)
def test_box(smooth, kernel, address):
    for shape, radius in [((1, 1), 1), ((5, 3, 2), 15), ((21, 35, 3), 2), ((19, 50), 7)]:
        image = noise(*shape)
        got = smooth(image, f"--kernel {kernel} --address {address} --radius {radius} --iterations 2")
        assert_close(got, reference(image, address, np.ones((2 * radius + 1,) * 2), 2))


@pytest.mark.parametrize("address", MODES)
def test_fused(smooth, address):
    for shape in [(1, 1), (2, 7), (131, 1), (9, 105, 4), (5, 245, 2), (261, 259)]:
        image = noise(*shape)
        got = smooth(image, f"--kernel fused --address {address} --iterations 29")
        assert_close(got, reference(image, address, iterations=29))


def test_the_default_is_one_clamped_mean(smooth):
    image = noise(9, 14)
    assert_close(smooth(image, ""), ndimage.uniform_filter(image, 3, mode="nearest"))


@pytest.mark.parametrize("block", ["1,1", "7,3", "32,32", "1024,1"])
def test_the_block_does_not_change_the_result(smooth, block):
    image = noise(23, 37)
    for kernel in TEACHING:
        assert_close(smooth(image, f"--kernel {kernel} --block {block}"), reference(image))


@pytest.mark.parametrize("address", MODES)
@pytest.mark.parametrize(("name", "order"), [("point", 0), ("linear", 1)])
def test_offset(smooth, address, name, order):
    image = noise(13, 22)
    y, x = np.mgrid[:13, :22]
    # The filter's weights are exact for these, so SciPy's interpolation applies.
    for dx, dy in [(0.25, 0.375), (-2.75, 15.625)]:
        fetches = [
            ndimage.map_coordinates(image, [y + dy + j, x + dx + i], order=order, mode=MODES[address])
            for j in (-1, 0, 1)
            for i in (-1, 0, 1)
        ]
        assert_close(smooth(image, f"--address {address} --filter {name} --offset={dx},{dy}"), np.mean(fetches, 0))


@pytest.mark.parametrize("kernel", ANY_RADIUS)
@pytest.mark.parametrize(("flag", "sigma"), [("", 2), ("--sigma 0.8", 0.8)])
def test_gaussian(smooth, kernel, flag, sigma):
    image = noise(20, 27)
    got = smooth(image, f"--kernel {kernel} --weights gaussian --radius 4 --address mirror {flag}")
    assert_close(got, ndimage.gaussian_filter(image.astype(float), sigma, radius=4, mode="reflect"))


@pytest.mark.parametrize("kernel", [*TEACHING, "tuned"])
def test_custom_weights(smooth, kernel):
    image, weights = noise(11, 18, 3), noise(5, 5)
    np.save("weights.npy", weights)
    got = smooth(image, f"--kernel {kernel} --weights weights.npy --address wrap")
    assert_close(got, reference(image, "wrap", weights))
    # Weights that sum to zero are not divided by their sum.
    sobel = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
    assert_close(smooth(image, f"--kernel {kernel} --weights=-1,0,1,-2,0,2,-1,0,1"), reference(image, weights=sobel))


@pytest.mark.parametrize("kernel", ["separable", "tuned"])
def test_weights_that_are_a_row_times_a_column(smooth, kernel):
    image, (column, row) = noise(11, 18), noise(2, 7)
    for weights in [np.outer(column, row), np.outer([1, 2, 1], [-1, 0, 1]), np.outer([-1, -2, -4], [3, 0, 1])]:
        np.save("weights.npy", weights.astype("f"))
        got = smooth(image, f"--kernel {kernel} --weights weights.npy --address mirror")
        assert_close(got, reference(image, "mirror", weights))


@pytest.mark.parametrize("address", MODES)
def test_a_long_gaussian_run(smooth, address):
    image, bell = noise(30, 41), np.exp(-2.0 * np.arange(-1, 2) ** 2)
    got = smooth(image, f"--weights gaussian --address {address} --iterations 500")
    assert_close(got, reference(image, address, np.outer(bell, bell), 500), 2e-6)


@pytest.mark.parametrize("kernel", [*TEACHING, "separable"])
@pytest.mark.parametrize(("storage", "bias"), [("uchar4", 0.5), ("uchar4-truncated", 1e-6)])
def test_bytes_are_rounded_at_every_iteration(smooth, kernel, storage, bias):
    image = want = (noise(12, 17, 3) * 256).astype("u1")
    for _ in range(5):
        want = np.floor(reference(want) + bias)
    assert_close(smooth(image, f"--kernel {kernel} --storage {storage} --iterations 5") * 255, want, 1e-3)


def test_rounding_stalls_and_truncation_darkens(smooth):
    step = np.repeat([[100] * 8 + [140] * 8], 2, 0).astype("u1")
    assert_close(smooth(step, "--iterations 900") * 255, np.full(step.shape, 120), 0.01)
    stalled = smooth(step, "--storage uchar4 --iterations 900")
    assert np.array_equal(stalled, smooth(step, "--storage uchar4 --iterations 901"))
    assert np.ptp(stalled) * 255 > 10
    assert smooth(step, "--storage uchar4-truncated --iterations 900").mean() * 255 < 105


@pytest.mark.parametrize("kernel", TEACHING)
@pytest.mark.parametrize(("order", "direction"), [("forward", 1), ("reverse", -1)])
def test_in_place_reads_what_earlier_blocks_wrote(smooth, kernel, order, direction):
    image = noise(6, 7)
    want = image.astype(float)
    for pixel in list(np.ndindex(image.shape))[::direction]:
        want[pixel] = reference(want)[pixel]
    assert_close(smooth(image, f"--kernel {kernel} --in-place --order {order} --block 1,1", device="sim"), want)


def test_the_shuffled_order_is_its_own_and_repeats(smooth):
    forward, shuffled, again = (
        smooth(noise(40, 40), f"--in-place --order {order}", device="sim")
        for order in ["forward", "shuffled", "shuffled"]
    )
    assert np.array_equal(shuffled, again)
    assert np.abs(shuffled - forward).max() > 0.01


@pytest.mark.parametrize("kernel", [*ANY_RADIUS, "fused"])
@pytest.mark.parametrize("address", ["clamp", "border"])
def test_a_nan_spreads_one_pixel_an_iteration(smooth, kernel, address):
    image = noise(12, 14)
    image[0, 0] = np.nan
    spoiled = np.isnan(smooth(image, f"--kernel {kernel} --address {address} --iterations 5"))
    assert spoiled[:6, :6].all()
    assert spoiled.sum() == 36


def test_the_longest_side(smooth):
    image = noise(2, 32768)
    assert_close(smooth(image, "--kernel texture --address wrap"), reference(image, "wrap"))
