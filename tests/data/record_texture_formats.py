"""Records what a card's texture unit returns for more formats than texture-unit.npz has. Needs CuPy and a card.

Usage: python record_texture_formats.py texture-formats.npz

Results are four components a fetch, as register bits. Keys are `texels/TYPE`, `coords`, and
`TYPE/CHANNELS/READ/FILTER/X-ADDRESS/Y-ADDRESS`, where READ is `element`, `float` or `srgb`.
"""

import sys
from itertools import product

import cupy
import numpy as np
from cupy.cuda import runtime, texture

WIDTH, HEIGHT, FETCHES = 16, 16, 192
BORDER = (0.3, 1.7, -0.4, 0.6)
ADDRESS = {"wrap": 0, "clamp": 1, "mirror": 2, "border": 3}
KERNEL = cupy.RawKernel(
    r"""extern "C" __global__ void fetch(cudaTextureObject_t texture, const float2* at, uint4* out) {
        out[threadIdx.x] = tex2D<uint4>(texture, at[threadIdx.x].x, at[threadIdx.x].y);
    }""",
    "fetch",
)


def random_texels(dtype, random):
    if dtype.kind == "f":
        return random.normal(0, 2, (HEIGHT, WIDTH, 4)).astype(dtype)
    limits = np.iinfo(dtype)
    texels = random.integers(limits.min, limits.max, (HEIGHT, WIDTH, 4), dtype, endpoint=True)
    if dtype.itemsize == 1:  # Every value, in order, in the first channel.
        texels[..., 0] = np.arange(256).reshape(HEIGHT, WIDTH).astype(dtype)
    return texels


def record(texels, read, linear, address, coordinates):
    channels = texels.shape[2]
    bits = [8 * texels.itemsize * (channel < channels) for channel in range(4)]
    array = texture.CUDAarray(texture.ChannelFormatDescriptor(*bits, "iuf".index(texels.dtype.kind)), WIDTH, HEIGHT)
    array.copy_from(np.ascontiguousarray(texels).reshape(HEIGHT, -1))
    normalises = read != "element" and texels.dtype.kind != "f"
    sampler = texture.TextureDescriptor(
        [ADDRESS[mode] for mode in address], int(linear), int(normalises), int(read == "srgb"), BORDER, 1
    )
    handle = texture.TextureObject(texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array), sampler)
    out = cupy.zeros((len(coordinates), 4), np.uint32)
    KERNEL((1,), (len(coordinates),), (handle, cupy.asarray(coordinates), out))
    return out.get()


def main():
    random = np.random.default_rng(1)
    centres = (np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), -1).reshape(-1, 2) + 0.5) / (WIDTH, HEIGHT)
    coordinates = np.concatenate([centres, random.uniform(-0.15, 1.15, (FETCHES, 2))]).astype("f")
    results = {"coords": coordinates}
    for name in ["uint8", "int8", "uint16", "int16", "uint32", "int32", "float16", "float32"]:
        dtype = np.dtype(name)
        texels = results[f"texels/{name}"] = random_texels(dtype, random)
        reads = (
            ["element", "srgb"]
            if dtype.kind == "f"
            else ["element", "float", "srgb"]
            if dtype.itemsize < 4
            else ["element"]
        )
        for channels, read, linear in product([1, 2, 4], reads, [False, True]):
            if linear and read == "element" and dtype.kind != "f":
                continue
            for address in [("border", "border"), ("wrap", "mirror")][: 2 if channels == 4 else 1]:
                key = "/".join([name, str(channels), read, "linear" if linear else "point", *address])
                results[key] = record(texels[..., :channels], read, linear, address, coordinates)
    np.savez_compressed(sys.argv[1], **results)


if __name__ == "__main__":
    main()
