#include "gather.hpp"

__global__ void gather(Gather job) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int j = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < job.columns && j < job.rows) gatherTexel(job, i, j);
}
