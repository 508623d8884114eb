"""What the window should show, computed without it."""

import numpy as np
from scipy.ndimage import uniform_filter

SCIPY_MODES = {"clamp": "nearest", "wrap": "wrap", "mirror": "reflect", "border": "constant"}
ONE_LEVEL = 1.01 / 255


def smoothed(image, iterations, address, radius=1):
    for _ in range(iterations):
        image = uniform_filter(image, (2 * radius + 1, 2 * radius + 1, 1), mode=SCIPY_MODES[address])
    return image


def assert_shows(got, expected):
    assert got.shape == expected.shape
    assert np.abs(got - expected).max() <= ONE_LEVEL


def psnr(a, b):
    return -10 * np.log10(np.mean((a - b) ** 2))


def number(text):
    return float(text.split()[0])
