// Soft shadows on a floor, seen from above. One block shades one pixel, and each of its 32 threads sends a shadow ray
// to a light of its own. The warp then votes, so the loop over lights has become the lanes.

#include <cmath>
#include <cstdio>
#include <vector>

constexpr int lightCount = 32, sphereCount = 3;
__constant__ float4 spheres[sphereCount];  // The centre, and the radius in w.

__device__ bool blocks(float4 sphere, float3 from, float3 to) {
    float3 ray = make_float3(to.x - from.x, to.y - from.y, to.z - from.z);
    float3 centre = make_float3(sphere.x - from.x, sphere.y - from.y, sphere.z - from.z);
    float along = (ray.x * centre.x + ray.y * centre.y + ray.z * centre.z) / norm3df(ray.x, ray.y, ray.z);
    float distance = norm3df(centre.x, centre.y, centre.z);
    return along > 0 && distance * distance - along * along < sphere.w * sphere.w;
}

__global__ void shade(float* image, const float3* lights, int width, int height) {
    int x = blockIdx.x, y = blockIdx.y;
    float3 point = make_float3((x + 0.5f) / width * 8 - 4, (y + 0.5f) / height * 6 - 3, 0);
    float3 light = lights[threadIdx.x];
    bool lit = true;
    for (int i = 0; i < sphereCount; ++i) lit = lit && !blocks(spheres[i], point, light);
    int visible = __popc(__ballot_sync(0xffffffff, lit));
    if (threadIdx.x == 0) image[y * width + x] = float(visible) / lightCount;
}

int main() {
    const int width = 64, height = 48;
    const float4 scene[sphereCount] = {{-1.6f, 0.4f, 1.0f, 0.9f}, {1.2f, -0.8f, 2.2f, 0.7f}, {1.5f, 1.4f, 0.6f, 0.5f}};
    float3 lights[lightCount];
    for (int i = 0; i < lightCount; ++i) {  // A spiral that fills a disc.
        float radius = 2 * std::sqrt((i + 0.5f) / lightCount), angle = 2.4f * i;
        lights[i] = make_float3(radius * std::cos(angle), radius * std::sin(angle), 8);
    }

    float3* d_lights;
    float* d_image;
    cudaMalloc(&d_lights, sizeof lights);
    cudaMalloc(&d_image, width * height * sizeof(float));
    cudaMemcpyToSymbol(spheres, scene, sizeof scene);
    cudaMemcpy(d_lights, lights, sizeof lights, cudaMemcpyHostToDevice);
    shade<<<dim3(width, height), lightCount>>>(d_image, d_lights, width, height);

    std::vector<float> image(width * height);
    cudaMemcpy(image.data(), d_image, width * height * sizeof(float), cudaMemcpyDeviceToHost);
    for (int y = 2; y < height; y += 4) {
        for (int x = 0; x < width; x += 2) putchar("#*+-."[int(image[y * width + x] * 4)]);
        putchar('\n');
    }
    cudaFree(d_lights);
    cudaFree(d_image);
}
