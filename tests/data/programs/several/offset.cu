__device__ int offset(int value) { return value + 1; }
