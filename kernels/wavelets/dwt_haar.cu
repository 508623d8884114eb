#include "../pixel.cuh"
#include "pairs.cuh"

// Two levels of the Haar transform in one pass over memory.
//
// Level by level, each approximation is written only to be read again, which adds a third to the traffic. Haar's
// filters do not overlap, so a square of 4 x 4 pixels gives its coefficients of both levels with no halo, and the
// approximation between them stays in registers. Two threads share a square, and each takes two of its columns.
// A side of odd length repeats its last sample.

template <typename Pixel>
struct Square {
    Pair<Pixel> top, bottom;
};

// Four pixels become a and v over h and d. Done again, it gives the pixels back.
template <typename Pixel>
__device__ inline Square<Pixel> butterfly(const Square<Pixel>& s) {
    const Pair<Pixel> sum{0.5f * s.top.even + 0.5f * s.bottom.even, 0.5f * s.top.odd + 0.5f * s.bottom.odd};
    const Pair<Pixel> difference{0.5f * s.top.even - 0.5f * s.bottom.even, 0.5f * s.top.odd - 0.5f * s.bottom.odd};
    return {{sum.even + sum.odd, sum.even - sum.odd},
            {difference.even + difference.odd, difference.even - difference.odd}};
}

__device__ inline float fromNextLane(float v) { return __shfl_down_sync(0xffffffff, v, 1); }
__device__ inline float4 fromNextLane(float4 v) {
    return {fromNextLane(v.x), fromNextLane(v.y), fromNextLane(v.z), fromNextLane(v.w)};
}

// A thread's x is a column of the finer level, and its y a row of the coarser.
template <typename Pixel>
__global__ void forwardHaar(const Pixel* __restrict__ in, int width, int height, int pitch, Pixel* hFine, Pixel* vFine,
                            Pixel* dFine, int finePitch, Pixel* a, Pixel* h, Pixel* v, Pixel* d, int coarsePitch) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y;
    const int fineWidth = (width + 1) / 2;
    const int fineHeight = (height + 1) / 2;
    const int left = 2 * min(x, fineWidth - 1);  // Threads that overhang stay, for the shuffle.
    const auto load = [&](int row) -> Pair<Pixel> {
        const Pixel* pixel = in + min(row, height - 1) * pitch + left;
        if (left + 1 == width) return {*pixel, *pixel};
        return *reinterpret_cast<const Pair<Pixel>*>(pixel);
    };

    Square<Pixel> fine[2];
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        const int top = 2 * min(2 * y + i, fineHeight - 1);
        fine[i] = butterfly<Pixel>({load(top), load(top + 1)});
    }
    const Square<Pixel> coarse = butterfly<Pixel>(
        {{fine[0].top.even, fromNextLane(fine[0].top.even)}, {fine[1].top.even, fromNextLane(fine[1].top.even)}});
    if (x >= fineWidth) return;

#pragma unroll
    for (int i = 0; i < 2; ++i) {
        if (2 * y + i == fineHeight) break;
        const int index = (2 * y + i) * finePitch + x;
        vFine[index] = fine[i].top.odd;
        hFine[index] = fine[i].bottom.even;
        dFine[index] = fine[i].bottom.odd;
    }
    if (x % 2 != 0) return;
    const int index = y * coarsePitch + x / 2;
    a[index] = coarse.top.even;
    v[index] = coarse.top.odd;
    h[index] = coarse.bottom.even;
    d[index] = coarse.bottom.odd;
}

// The same backwards. Both threads of a square undo its coarser level, so they need no shuffle.
template <typename Pixel>
__global__ void inverseHaar(Pixel* out, int width, int height, int pitch, const Pixel* __restrict__ hFine,
                            const Pixel* __restrict__ vFine, const Pixel* __restrict__ dFine, int finePitch,
                            const Pixel* __restrict__ a, const Pixel* __restrict__ h, const Pixel* __restrict__ v,
                            const Pixel* __restrict__ d, int coarsePitch) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y;
    if (2 * x >= width) return;

    const int coarse = y * coarsePitch + x / 2;
    const Square<Pixel> between = butterfly<Pixel>({{a[coarse], v[coarse]}, {h[coarse], d[coarse]}});
    Square<Pixel> pixels[2];
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        const Pair<Pixel> row = i == 0 ? between.top : between.bottom;
        const int fine = min(2 * y + i, (height - 1) / 2) * finePitch + x;
        pixels[i] = butterfly<Pixel>({{x % 2 == 0 ? row.even : row.odd, vFine[fine]}, {hFine[fine], dFine[fine]}});
    }

#pragma unroll
    for (int i = 0; i < 4; ++i) {
        if (4 * y + i == height) break;
        const Pair<Pixel> row = i % 2 == 0 ? pixels[i / 2].top : pixels[i / 2].bottom;
        Pixel* pixel = out + (4 * y + i) * pitch + 2 * x;
        if (2 * x + 1 == width) {
            *pixel = row.even;
        } else {
            *reinterpret_cast<Pair<Pixel>*>(pixel) = row;
        }
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define INSTANTIATE(kernel, Whole, Band) \
    template __global__ void kernel(Whole*, int, int, int, Band*, Band*, Band*, int, Band*, Band*, Band*, Band*, int)
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(forwardHaar, const float, float);
INSTANTIATE(forwardHaar, const float4, float4);
INSTANTIATE(inverseHaar, float, const float);
INSTANTIATE(inverseHaar, float4, const float4);
