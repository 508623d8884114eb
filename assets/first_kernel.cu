// Each thread makes one pixel. Change something, and the picture follows when you pause.
__global__ void brighten(const float4* in, float4* out, int width, int height, float gain) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;  // Edge blocks overhang the image.

    const float4 pixel = in[y * width + x];
    out[y * width + x] = make_float4(gain * pixel.x, gain * pixel.y, gain * pixel.z, pixel.w);
}
