// A program whose time is nearly all compiling.
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <cstdio>
int main() {
    thrust::device_vector<int> keys(100000);
    thrust::sequence(keys.begin(), keys.end(), 100000, -1);
    thrust::sort(keys.begin(), keys.end());
    printf("%d\n", int(keys[0]));
}
