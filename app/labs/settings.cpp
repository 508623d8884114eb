#include "labs/settings.hpp"

namespace warploupe {

Source makeSource(std::string name, Image image, const DeviceInfo& device) {
    constexpr int workingSide = 512;
    constexpr std::size_t mostPixelsLive = 400'000;
    Source source{std::move(name), std::make_shared<Image>(std::move(image))};
    const Shape& shape = source.full->shape;
    if (!device.isCard && shape.rank > 1 && shape.pixels() > mostPixelsLive) {
        source.reduced = std::make_shared<Image>(reducedTo(*source.full, workingSide));
    }
    return source;
}

}  // namespace warploupe
