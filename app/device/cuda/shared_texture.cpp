#include "device/cuda/shared_texture.hpp"

#include <cuda_gl_interop.h>

#include "device/cuda/cuda_check.hpp"

namespace warploupe {

SharedTexture::SharedTexture(unsigned texture) {
    cudaGraphicsResource* resource = nullptr;
    const cudaError_t status =
        cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsWriteDiscard);
    if (status != cudaSuccess) {
        cudaGetLastError();  // Or Thrust would report it later.
        throw Error("{}", cudaGetErrorString(status));
    }
    resource_.reset(resource);
}

void SharedTexture::Unregister::operator()(cudaGraphicsResource* resource) const noexcept {
    CudaRelease<cudaGraphicsUnregisterResource>()(resource);
}

void SharedTexture::fill(const Buffer& from, int columns, int rows) {
    constexpr const char* doing = "handing pixels to OpenGL";
    cudaGraphicsResource* resource = resource_.get();
    checkCuda(cudaGraphicsMapResources(1, &resource, ownStream()), doing);
    cudaArray_t array = nullptr;  // Each mapping may give a different array.
    checkCuda(cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0), doing);
    checkCuda(
        cudaMemcpy2DToArrayAsync(array, 0, 0, from.data, from.layout.pitchBytes(), columns * from.layout.format.bytes(),
                                 rows, cudaMemcpyDeviceToDevice, ownStream()),
        doing);
    checkCuda(cudaGraphicsUnmapResources(1, &resource, ownStream()), doing);
}

}  // namespace warploupe
