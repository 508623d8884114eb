// What `warploupe bench` gives the simulator for arithmetic: floats, integers, comparisons and a loop, with no memory.
// Each thread counts the steps for which its point stays near zero. It never leaves early, so no warp diverges.
__global__ void mandelbrot(int* out, int side, int steps) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;

    const float cr = 3.0f * x / side - 2;
    const float ci = 3.0f * y / side - 1.5f;
    float zr = 0;
    float zi = 0;
    int near = 0;
    for (int step = 0; step < steps; ++step) {
        const float next = fmaf(zr, zr, fmaf(-zi, zi, cr));
        zi = fmaf(2 * zr, zi, ci);
        zr = next;
        near += fmaf(zr, zr, zi * zi) <= 4;
    }
    out[y * side + x] = near;
}
