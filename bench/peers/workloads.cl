// The kernels of workloads.cu, in OpenCL C.

#define tile 16

kernel void addKernel(global const float* a, global const float* b, global float* c, int n) {
    int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
}

kernel void multiplyKernel(global const float* a, global const float* b, global float* c, int n) {
    local float left[tile][tile], right[tile][tile];
    int x = get_local_id(0), y = get_local_id(1), row = get_global_id(1), column = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k += tile) {
        left[y][x] = a[row * n + k + x];
        right[y][x] = b[(k + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < tile; ++j) sum += left[y][j] * right[j][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void reduceKernel(global const float* in, global float* sums) {
    local float part[256];
    int x = get_local_id(0);
    part[x] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = 128; stride > 0; stride /= 2) {
        if (x < stride) part[x] += part[x + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (x == 0) sums[get_group_id(0)] = part[0];
}

kernel void relaxKernel(global const float* in, global float* out, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float across = in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)];
    float down = in[max(y - 1, 0) * n + x] + in[min(y + 1, n - 1) * n + x];
    out[y * n + x] = (across + down) / 4;
}
