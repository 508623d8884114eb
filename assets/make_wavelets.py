"""Writes wavelets.txt, beside this file, from the installed PyWavelets."""

from pathlib import Path

import pywt

HEAD = """\
# Filter taps of the discrete wavelets, as PyWavelets tabulates them. Written by make_wavelets.py.
# Each line: the name, the number of taps, the low-pass analysis taps, and then the low-pass synthesis taps unless
# they are the same backwards. Each high-pass filter is the other side's low-pass filter with alternating signs.
"""


def table_line(name: str) -> str:
    wavelet = pywt.Wavelet(name)
    taps = wavelet.dec_lo + ([] if wavelet.rec_lo == wavelet.dec_lo[::-1] else wavelet.rec_lo)
    return " ".join([name, str(wavelet.dec_len), *(f"{tap:.12g}" for tap in taps)]) + "\n"


if __name__ == "__main__":
    families = ["haar", "db", "sym", "coif", "bior", "rbio", "dmey"]
    lines = [table_line(name) for family in families for name in pywt.wavelist(family)]
    Path(__file__).with_name("wavelets.txt").write_text(HEAD + "".join(lines))
