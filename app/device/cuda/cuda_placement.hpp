#pragma once

#include <deque>

#include "device/cuda/cuda_texture.hpp"
#include "device/launch.hpp"

namespace warploupe {

// Makes a captured launch fit a card, where its buffers have other addresses and its textures other handles.
// The Launch must outlive it. It does nothing for one that was not captured.
class CudaPlacement {
public:
    CudaPlacement(cudaLibrary_t library, const Launch& launch);

    // A parameter's bytes, with the card's pointers in them.
    void* valueOf(std::size_t parameter) { return values_[parameter].data(); }
    // After the launch: brings variables and surfaces back into their buffers, and the program's own pointers too.
    void restore();

private:
    struct Placed {
        const Argument* argument;
        std::byte* data;  // On the card: the buffer, or the module's variable.
        CudaTexture* texture = nullptr;
    };
    void translate(Bytes& bytes, bool toCard) const;
    void copyTranslated(const Placed& placed, bool toCard) const;

    std::vector<Placed> placed_;
    std::deque<CudaTexture> textures_;
    std::vector<Bytes> values_;
};

}  // namespace warploupe
