// Loads a kernel and its inputs from this folder. It came with an exported launch, and needs nothing of Warploupe.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <iterator>
#include <vector>

#define CHECK(call)                                                                        \
    do {                                                                                   \
        if (const cudaError_t status = (call)) {                                           \
            std::fprintf(stderr, "%s failed: %s\n", #call, cudaGetErrorString(status));    \
            std::exit(1);                                                                  \
        }                                                                                  \
    } while (0)

using Bytes = std::vector<unsigned char>;

struct Buffer {
    char* data;
    size_t bytes;
    uint64_t oldAddress;           // In the program that it was captured from, or 0.
    cudaMemcpy3DParms fromSurface;  // If a kernel writes it through one.
};

struct Texels {
    cudaResourceType memory;
    cudaChannelFormatDesc format;
    cudaExtent size;  // 0 for an axis that it lacks.
    size_t pitch;
    size_t origin;
};

class Launch {
public:
    Launch(const char* cubin, const char* name) {
        CHECK(cudaLibraryLoadFromFile(&library_, cubin, nullptr, nullptr, 0, nullptr, nullptr, 0));
        CHECK(cudaLibraryGetKernel(&kernel_, library_, name));
    }

    Buffer& upload(const char* file, uint64_t oldAddress, const char* variable = nullptr, bool isManaged = false) {
        std::ifstream input(file, std::ios::binary);
        CHECK(input ? cudaSuccess : cudaErrorFileNotFound);
        const Bytes bytes{std::istreambuf_iterator<char>(input), {}};
        void* data = nullptr;
        size_t size = 0;
        if (variable == nullptr) CHECK(cudaMalloc(&data, bytes.size()));
        if (variable != nullptr && isManaged) CHECK(cudaLibraryGetManaged(&data, &size, library_, variable));
        if (variable != nullptr && !isManaged) CHECK(cudaLibraryGetGlobal(&data, &size, library_, variable));
        CHECK(cudaMemcpy(data, bytes.data(), bytes.size(), cudaMemcpyDefault));
        return buffers_.emplace_back(Buffer{static_cast<char*>(data), bytes.size(), oldAddress});
    }

    // A texture object, or a surface object if there is no `sampling`.
    uint64_t view(Buffer& buffer, Texels texels, const cudaTextureDesc* sampling, uint64_t oldHandle) {
        char* data = buffer.data + texels.origin;
        const auto [width, height, depth] = texels.size;
        cudaResourceDesc resource{texels.memory};
        if (texels.memory == cudaResourceTypeLinear) resource.res.linear = {data, texels.format, texels.pitch};
        if (texels.memory == cudaResourceTypePitch2D) resource.res.pitch2D = {data, texels.format, width, height, texels.pitch};
        if (texels.memory == cudaResourceTypeArray) {
            CHECK(cudaMalloc3DArray(&resource.res.array.array, &texels.format, texels.size, sampling ? 0 : cudaArraySurfaceLoadStore));
            const cudaExtent whole{width, height > 0 ? height : 1, depth > 0 ? depth : 1};
            const cudaPitchedPtr rows{data, texels.pitch, width, whole.height};
            const cudaMemcpy3DParms fill{nullptr, {}, rows, resource.res.array.array, {}, {}, whole, cudaMemcpyDefault};
            CHECK(cudaMemcpy3D(&fill));
            if (!sampling) buffer.fromSurface = {fill.dstArray, {}, {}, nullptr, {}, rows, whole, cudaMemcpyDefault};
        }
        cudaTextureObject_t object = 0;
        CHECK(sampling ? cudaCreateTextureObject(&object, &resource, sampling, nullptr) : cudaCreateSurfaceObject(&object, &resource));
        if (oldHandle != 0) handles_.push_back({oldHandle, object});
        return object;
    }

    // Puts this program's pointers and objects where the captured program's were.
    void translate(const Buffer& buffer) {
        CHECK(cudaMemcpy(buffer.data, translated(download(buffer)).data(), buffer.bytes, cudaMemcpyDefault));
    }

    void passBytes(const Bytes& value) { parameters_.push_back(translated(value)); }
    template <typename T>
    void pass(T value) {
        parameters_.emplace_back(sizeof value);
        std::memcpy(parameters_.back().data(), &value, sizeof value);
    }

    void run(dim3 grid, dim3 block, int sharedBytes) {
        std::vector<void*> pointers;
        for (Bytes& parameter : parameters_) pointers.push_back(parameter.data());
        CHECK(cudaKernelSetAttributeForDevice(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes, 0));
        CHECK(cudaLaunchKernel(kernel_, grid, block, pointers.data(), sharedBytes, nullptr));
        CHECK(cudaDeviceSynchronize());
    }

    static void save(const Buffer& buffer, const char* file) {
        if (buffer.fromSurface.srcArray != nullptr) CHECK(cudaMemcpy3D(&buffer.fromSurface));
        std::ofstream(file, std::ios::binary).write(reinterpret_cast<char*>(download(buffer).data()), buffer.bytes);
        std::printf("Wrote %s\n", file);
    }

private:
    static Bytes download(const Buffer& buffer) {
        Bytes bytes(buffer.bytes);
        CHECK(cudaMemcpy(bytes.data(), buffer.data, buffer.bytes, cudaMemcpyDefault));
        return bytes;
    }

    Bytes translated(Bytes bytes) const {
        for (size_t at = 0; at + 8 <= bytes.size(); at += 8) {
            uint64_t word;
            std::memcpy(&word, &bytes[at], 8);
            uint64_t moved = word;
            for (const auto& [old, object] : handles_) moved = word == old ? object : moved;
            for (const Buffer& buffer : buffers_) {
                if (buffer.oldAddress != 0 && word - buffer.oldAddress + buffer.bytes <= 3 * buffer.bytes)
                    moved = word - buffer.oldAddress + reinterpret_cast<uint64_t>(buffer.data);
            }
            std::memcpy(&bytes[at], &moved, 8);
        }
        return bytes;
    }

    cudaLibrary_t library_;
    cudaKernel_t kernel_;
    std::deque<Buffer> buffers_;
    std::vector<std::pair<uint64_t, uint64_t>> handles_;
    std::vector<Bytes> parameters_;
};
