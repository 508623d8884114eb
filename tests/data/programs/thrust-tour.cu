// Thrust's algorithms, on sizes that take several blocks.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>
#include <cstdio>

struct Odd { __host__ __device__ bool operator()(int v) const { return v % 2 != 0; } };
struct ByLastDigit { __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; } };
struct Product { __host__ __device__ long operator()(thrust::tuple<int, int> t) const { return thrust::get<0>(t) * long(thrust::get<1>(t)); } };

void show(const char* what, const thrust::device_vector<int>& values, int count) {
    thrust::host_vector<int> host = values;
    unsigned hash = 0;
    for (int i = 0; i < count; ++i) hash = hash * 31 + host[i];
    printf("%s %d %08x\n", what, count, hash);
}

int main() {
    const int n = 20000;
    thrust::host_vector<int> seed(n);
    for (int i = 0; i < n; ++i) seed[i] = i * 7919 % 1009 - 100;
    thrust::device_vector<int> data = seed, out(n), index(n), sums(n);
    thrust::sequence(index.begin(), index.end());
    printf("reduce %d %d\n", thrust::reduce(data.begin(), data.end()), int(*thrust::max_element(data.begin(), data.end())));
    printf("count %d %d\n", int(thrust::count_if(data.begin(), data.end(), Odd())), thrust::inner_product(data.begin(), data.begin() + 100, data.begin(), 0));
    auto zipped = thrust::make_zip_iterator(thrust::make_tuple(data.begin(), index.begin()));
    printf("zip %ld\n", thrust::transform_reduce(zipped, zipped + n, Product(), 0L, thrust::plus<long>()));
    thrust::inclusive_scan(data.begin(), data.end(), out.begin());
    show("inclusive", out, n);
    thrust::exclusive_scan(out.begin(), out.begin() + 50, out.begin(), 7);
    show("exclusive", out, n);
    show("copy_if", out, thrust::copy_if(data.begin(), data.end(), out.begin(), Odd()) - out.begin());
    out = data;
    thrust::stable_sort(out.begin(), out.end(), ByLastDigit());
    show("merge sort", out, n);
    thrust::sort(out.begin(), out.begin() + 100);
    show("small sort", out, n);
    thrust::sort_by_key(data.begin(), data.end(), index.begin());
    show("keys", data, n);
    show("values", index, n);
    show("by key", sums, thrust::reduce_by_key(data.begin(), data.end(), index.begin(), out.begin(), sums.begin()).second - sums.begin());
    show("unique", data, thrust::unique(data.begin(), data.end()) - data.begin());
    data[3] = 42;
    data.push_back(9);
    printf("elements %d %d\n", int(data[3]), int(data.back()));
}
