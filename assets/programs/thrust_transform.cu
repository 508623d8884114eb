// y = a * x + y with no kernel of our own: Thrust launches one, and each of its threads calls our functor.
// Enter the launch under thrust::transform, and put a breakpoint in operator().

#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/host_vector.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <cstdio>

struct ScaleAndAdd {
    float a;
    __device__ float operator()(float x, float y) const {
        float scaled = a * x;
        return scaled + y;
    }
};

int main() {
    const int n = 8;
    thrust::device_vector<float> x(n), y(n);
    thrust::sequence(x.begin(), x.end());
    thrust::fill(y.begin(), y.end(), 100.0f);
    thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), ScaleAndAdd{2.5f});
    thrust::host_vector<float> result = y;
    for (float value : result) printf("%g\n", value);
}
