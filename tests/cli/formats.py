"""Small files in every format that the program reads, each with the pixels that it holds."""

import io

import handmade
import numpy as np
from PIL import Image

HEIGHT, WIDTH = 41, 67


def samples(channels=1, maximum=255):
    shape = (HEIGHT, WIDTH) if channels == 1 else (HEIGHT, WIDTH, channels)
    return np.random.default_rng(1).integers(0, maximum, shape, "u1" if maximum < 256 else "u2", endpoint=True)


def encode(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def lossless(kind, channels, maximum=255, **options):
    values = samples(channels, maximum)
    return encode(Image.fromarray(values), kind, **options), values / maximum


def decoded(kind, channels, mode=None, **options):
    """For formats that change the pixels, Pillow's decoder is the reference."""
    picture = Image.fromarray(samples(channels))
    content = encode(picture.convert(mode or picture.mode), kind, **options)
    return content, np.asarray(Image.open(io.BytesIO(content)).convert(picture.mode)) / 255


def netpbm(channels, maximum, text=False):
    values = samples(channels, maximum)
    header = f"P{(2 if text else 5) + channels // 3}\n# A comment\n{WIDTH} {HEIGHT}\n{maximum}\n"
    body = " ".join(map(str, values.flat)).encode() + b"\n" if text else values.astype(f">u{values.itemsize}").tobytes()
    return header.encode() + body, values / maximum


def bilevel(kind, **options):
    values = samples() > 127
    return encode(Image.fromarray(values), kind, **options), values * 1.0


def floats(channels):
    return (samples(channels) / 50 - 1).astype("f")


def pfm(channels, order):
    header = f"P{'f' if channels == 1 else 'F'}\n{WIDTH} {HEIGHT}\n{-1.0 if order == '<' else 1.0}\n"
    return header.encode() + floats(channels)[::-1].astype(order + "f4").tobytes(), floats(channels)


def radiance(in_runs=False):
    mantissas, exponents = samples(3) | 128, samples(1, 5)[..., None] + 126
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {HEIGHT} +X {WIDTH}\n"
    if in_runs:
        exponents[:] = exponents[:, :1]
    body = (handmade.radiance_runs if in_runs else np.ndarray.tobytes)(np.dstack([mantissas, exponents]))
    return header.encode() + body, (mantissas + 0.5) * 2 ** (exponents - 136.0)


def made(build, channels, maximum=255, dtype=None, **options):
    values = samples(channels, maximum).astype(dtype or ("u1" if maximum < 256 else "u2"))
    return build(values, **options), values / (maximum if values.dtype.kind == "u" else 1)


def indexed(build, colours, **options):
    palette, indices = samples(3).reshape(-1, 3)[:colours], samples(1, colours - 1).repeat(3, 1)[:, :WIDTH]
    return build(indices, palette, **options), palette[indices] / 255


def see_through(kind):
    """A palette whose first colour is black and transparent."""
    palette, indices = samples(3).reshape(-1, 3)[:16].copy(), samples(1, 15)
    palette[0] = 0
    picture = Image.fromarray(indices)
    picture.putpalette(palette.tobytes())
    return encode(picture, kind, transparency=0), np.dstack([palette[indices] / 255, indices > 0])


def exr(names, wanted, dtype="f"):
    values = floats(len(names)).astype(dtype).reshape(HEIGHT, WIDTH, -1)
    return handmade.exr(dict(zip(names, values.transpose(2, 0, 1), strict=True))), values[..., wanted]


def npy(values):
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue(), values / (np.iinfo(values.dtype).max if values.dtype.kind == "u" else 1)


FILES = {
    "grey.png": lossless("PNG", 1),
    "grey-alpha.png": lossless("PNG", 2),
    "colour.png": lossless("PNG", 3),
    "alpha.png": lossless("PNG", 4),
    "16.png": lossless("PNG", 1, 65535),
    "1.png": bilevel("PNG"),
    "palette.png": decoded("PNG", 3, "P"),
    "see-through.png": see_through("PNG"),
    "interlaced-16.png": made(handmade.interlaced_png, 3, 65535),
    "progressive.jpg": decoded("JPEG", 3, progressive=True),
    "grey.jpg": decoded("JPEG", 1),
    "colour.jpg": decoded("JPEG", 3),
    "cmyk.jpg": decoded("JPEG", 3, "CMYK"),
    "grey.bmp": decoded("BMP", 3, "L"),
    "colour.bmp": lossless("BMP", 3),
    "1.bmp": decoded("BMP", 3, "1"),
    "alpha.bmp": lossless("BMP", 4),
    "4-in-runs.bmp": indexed(handmade.bmp_in_runs, 16),
    "8-in-runs.bmp": indexed(handmade.bmp_in_runs, 256),
    "masks-top-down.bmp": made(handmade.bmp_with_masks, 4, 15),
    "palette.tga": decoded("TGA", 3, "P", rle=True),
    "grey-alpha-top-down.tga": lossless("TGA", 2, orientation=1),
    "grey.tga": lossless("TGA", 1),
    "colour.tga": lossless("TGA", 3, rle=True),
    "alpha.tga": lossless("TGA", 4),
    "colour.tif": lossless("TIFF", 3, compression="tiff_lzw"),
    "alpha.tif": lossless("TIFF", 4),
    "16.tif": lossless("TIFF", 1, 65535),
    "fax.tif": bilevel("TIFF", compression="group4"),
    "palette.tif": decoded("TIFF", 3, "P"),
    "cmyk.tif": decoded("TIFF", 3, "CMYK"),
    "tiled.tif": made(handmade.tiff, 3, 65535, tile=32, order=">"),
    "planar.tif": made(handmade.tiff, 4, planar=True),
    "tiled-planar-half.tif": made(handmade.tiff, 3, dtype="f2", tile=16, planar=True),
    "signed.tif": made(handmade.tiff, 1, dtype="i1"),
    "double.tif": made(handmade.tiff, 2, dtype="f8", order=">"),
    "white-is-zero.tif": (handmade.tiff(samples(), colours=0), 1 - samples() / 255),
    "float.tif": (encode(Image.fromarray(floats(1)), "TIFF"), floats(1)),
    **{f"{maximum}.pgm": netpbm(1, maximum) for maximum in (15, 255, 1023, 65535)},
    **{f"{maximum}.ppm": netpbm(3, maximum) for maximum in (15, 255, 1023)},
    "text.pgm": netpbm(1, 100, text=True),
    "text.ppm": netpbm(3, 1023, text=True),
    "text.pbm": (
        b"P1 10 2\n0110000001\n1 0 0 0 0 0 0 0 0 0",
        1.0 - np.isin(np.arange(20), [1, 2, 9, 10]).reshape(2, 10),
    ),
    "1.pbm": bilevel("PPM"),
    "grey.pfm": pfm(1, "<"),
    "colour.pfm": pfm(3, ">"),
    "alpha.webp": lossless("WEBP", 4, lossless=True, exact=True),
    "lossy.webp": decoded("WEBP", 3),
    "palette.gif": decoded("GIF", 3),
    "see-through.gif": see_through("GIF"),
    "radiance.hdr": radiance(),
    "in-runs.hdr": radiance(in_runs=True),
    "colour.exr": exr("RGB", [0, 1, 2]),
    "half-alpha.exr": exr("RGBA", [0, 1, 2, 3], "f2"),
    "grey.exr": exr("Y", 0),
    "depth.exr": exr("Z", 0),
    "layer.exr": exr(["Z", "View.Combined.R", "View.Combined.G", "View.Combined.B"], [1, 2, 3]),
    "bytes.npy": npy(samples(3)),
    "16.npy": npy(samples(2, 65535)),
    "signed.npy": npy(samples().astype("i2") - 100),
    "half.npy": npy(floats(4).astype("f2")),
    "big-endian.npy": npy(floats(1).astype(">f8")),
    "fortran.npy": npy(np.asfortranarray(floats(3))),
    "one-channel.npy": npy(floats(1)[..., None]),
}
