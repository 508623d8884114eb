#pragma once

#include "devices.hpp"

namespace warploupe::test {

using Texel = std::array<std::uint32_t, 4>;

// A texture in host memory, with no padding.
struct HostTexture {
    Layout layout;
    TextureView view;
    std::string texels;

    // By tests/kernels/sim_fetch.cu. Linear memory is read with tex1Dfetch.
    std::vector<Texel> fetchOn(Device& device, const std::vector<sim::Coordinates>& at) const {
        static const Kernel sample = testKernel("sim_fetch", "sample");
        const BufferPtr buffer =
            filledBuffer(device, Layout::pitched(layout.width, layout.height, layout.format), texels.data());
        const BufferPtr out = rowOf(device, std::vector<Texel>(at.size()));
        const auto count = static_cast<int>(at.size());
        device.run({{sample.module, view.memory == TextureMemory::Linear ? "fetch" : "sample"},
                    Grid::covering(count, 1, {64}),
                    {Argument::textureOver("texture", buffer, view), Argument::input("at", rowOf(device, at)),
                     Argument::output("out", out), count, view.dimensions}},
                   {});
        return valuesIn<Texel>(device, out);
    }

    std::vector<Texel> sampleDirectly(const std::vector<sim::Coordinates>& at) {
        sim::Texture texture = describeTexture(layout, view);
        texture.texels = {.bytes = texels.size(), .data = reinterpret_cast<std::byte*>(texels.data())};
        std::vector<Texel> results;
        results.reserve(at.size());
        for (const sim::Coordinates& coordinates : at) results.push_back(texture.sample(coordinates));
        return results;
    }
};

}  // namespace warploupe::test
