"""Variants of image formats that Pillow does not write, built from their specifications."""

import itertools
import struct
import zlib

import numpy as np


def interlaced_png(rgb):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    passes = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)]
    rows = [b"\0" + row.astype(">u2").tobytes() for y, down, x, across in passes for row in rgb[y::down, x::across]]
    header = struct.pack(">IIBBBBB", rgb.shape[1], rgb.shape[0], 16, 2, 0, 0, 1)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(rows)), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def bmp(width, height, bits, compression, table, pixels):
    header = struct.pack("<IiiHHI20x", 40, width, height, 1, bits, compression) + table
    return b"BM" + struct.pack("<I4xI", 14 + len(header) + len(pixels), 14 + len(header)) + header + pixels


def bmp_in_runs(indices, palette):
    """Each row starts with six plain pixels."""
    bits = 4 if len(palette) == 16 else 8
    pixels = b""
    for row in indices[::-1]:
        pixels += b"\0\6" + (bytes(row[:6]) if bits == 8 else bytes(row[0:6:2] * 16 + row[1:6:2]) + b"\0")
        for index, run in itertools.groupby(row[6:]):
            pixels += bytes([len(list(run)), index * (17 if bits == 4 else 1)])
        pixels += b"\0\0"
    table = np.pad(palette[:, ::-1], [(0, 0), (0, 1)]).tobytes()
    return bmp(indices.shape[1], len(indices), bits, 1 if bits == 8 else 2, table, pixels[:-1] + b"\1")


def bmp_with_masks(rgba):
    """Four bits a channel, with rows from the top."""
    shifts = np.array([8, 0, 12, 4])
    pixels = np.pad((rgba << shifts).sum(2), [(0, 0), (0, rgba.shape[1] % 2)]).astype("<u2")
    return bmp(rgba.shape[1], -len(rgba), 16, 6, struct.pack("<4I", *15 << shifts), pixels.tobytes())


def tiff(values, order="<", tile=None, planar=False, colours=None):
    values = np.atleast_3d(values).astype(values.dtype.newbyteorder(order))
    height, width, channels = values.shape
    rows, columns = (tile, tile) if tile else (5, width)
    if tile:
        values = np.pad(values, [(0, -height % tile), (0, -width % tile), (0, 0)])
    blocks = [
        plane[y : y + rows, x : x + columns].tobytes()
        for plane in (values.transpose(2, 0, 1) if planar else [values])
        for y in range(0, height, rows)
        for x in range(0, width, columns)
    ]
    sizes = [len(block) for block in blocks]
    offsets = 8 + np.cumsum([0, *sizes[:-1]])
    tags = {256: width, 257: height, 258: 8 * values.itemsize, 277: channels, 284: 1 + planar}
    tags[262] = (1 if channels < 3 else 2) if colours is None else colours
    tags[339] = " uif".index(values.dtype.kind)
    tags |= {322: tile, 323: tile, 324: offsets, 325: sizes} if tile else {273: offsets, 278: rows, 279: sizes}
    body, entries = b"".join(blocks), b""
    for tag, value in sorted(tags.items()):
        data = np.array(value, order + "u4").tobytes()
        entries += struct.pack(order + "HHI", tag, 4, len(data) // 4)
        entries += data if len(data) == 4 else struct.pack(order + "I", 8 + len(body))
        body += data
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(body))
    return header + body + struct.pack(order + "H", len(tags)) + entries + bytes(4)


def radiance_runs(rgbe):
    """The mantissas are stored plainly, and each row's one exponent as a run."""
    width = rgbe.shape[1]
    return b"".join(
        bytes([2, 2, 0, width])
        + b"".join(bytes([width, *row[:, c]]) for c in range(3))
        + bytes([128 + width, row[0, 3]])
        for row in rgbe
    )


def exr(channels):
    """Uncompressed, with its data window away from the origin."""
    channels = dict(sorted(channels.items()))
    height, width = next(iter(channels.values())).shape
    left, top = 5, -3
    listed = [
        name.encode() + b"\0" + struct.pack("<iiii", plane.itemsize // 2, 0, 1, 1) for name, plane in channels.items()
    ]
    window = struct.pack("<4i", left, top, left + width - 1, top + height - 1)
    header = struct.pack("<ii", 20000630, 2)
    for name, kind, value in [
        ("channels", "chlist", b"".join(listed) + b"\0"),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ]:
        header += f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    rows = [b"".join(plane[y].tobytes() for plane in channels.values()) for y in range(height)]
    rows = [struct.pack("<ii", top + y, len(row)) + row for y, row in enumerate(rows)]
    offsets = len(header) + 1 + 8 * height + len(rows[0]) * np.arange(height)
    return header + b"\0" + offsets.astype("<u8").tobytes() + b"".join(rows)
