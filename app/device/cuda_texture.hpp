#pragma once

#include "device/cuda_check.hpp"
#include "device/texture.hpp"

namespace warploupe {

// A texture object, with the array behind it if the view asks for one.
class CudaTexture {
public:
    CudaTexture(const Buffer& buffer, const TextureView& view);
    ~CudaTexture();
    CudaTexture(const CudaTexture&) = delete;
    CudaTexture& operator=(const CudaTexture&) = delete;

    cudaTextureObject_t* object() { return &object_; }

private:
    cudaResourceDesc describeResource(const Buffer& buffer, const TextureView& view);

    CudaHandle<cudaArray_t, cudaFreeArray> array_;
    cudaTextureObject_t object_ = 0;
};

}  // namespace warploupe
