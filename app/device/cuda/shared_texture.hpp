#pragma once

#include <memory>

#include "device/buffer.hpp"

struct cudaGraphicsResource;

namespace warploupe {

// A 2-D OpenGL texture that the card can fill directly. The texture's context must be current throughout.
class SharedTexture {
public:
    // Takes OpenGL's name for the texture. If CUDA cannot share it, the Error is just CUDA's own reason.
    explicit SharedTexture(unsigned texture);

    // Copies so many columns and rows from the top left of a buffer on the card.
    void fill(const Buffer& from, int columns, int rows);

private:
    struct Unregister {
        void operator()(cudaGraphicsResource* resource) const noexcept;
    };
    std::unique_ptr<cudaGraphicsResource, Unregister> resource_;
};

}  // namespace warploupe
