// What the simulator believes of textures, against a card.

#include <fmt/format.h>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "device/cuda/cuda_texture.hpp"
#include "fetching.hpp"

namespace warploupe::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();

const std::array<TextureView, 5> storages{{{{}, TextureMemory::Pitched, 2},
                                           {{}, TextureMemory::Array, 1},
                                           {{}, TextureMemory::Array, 2},
                                           {{}, TextureMemory::Array, 3, 3},
                                           {{}, TextureMemory::Linear, 1}}};

std::string describe(const Layout& layout, const TextureView& view) {
    const Sampler& sampler = view.sampler;
    return fmt::format("{} x{} {} {}-D {} {}{}{}{}", scalarNames[static_cast<int>(layout.format.scalar)],
                       layout.format.channels, textureMemoryNames[static_cast<int>(view.memory)], view.dimensions,
                       filterModeNames[static_cast<int>(sampler.filter)],
                       addressModeNames[static_cast<int>(sampler.address[0])],
                       sampler.readAsNormalizedFloat ? " as-float" : "",
                       sampler.normalizedCoordinates ? " normalised" : "", sampler.srgb ? " sRGB" : "");
}

// Every format, storage and combination of the sampler's switches.
void forEachTexture(const std::function<void(const Layout&, TextureView)>& visit) {
    for (int format = 0; format < 9 * 4; ++format) {
        for (TextureView view : storages) {
            for (int switches = 0; switches < 16; ++switches) {
                view.sampler = {.filter = static_cast<FilterMode>(switches & 1),
                                .normalizedCoordinates = (switches & 2) != 0,
                                .readAsNormalizedFloat = (switches & 4) != 0,
                                .srgb = (switches & 8) != 0};
                const int rows = view.dimensions == 1 ? 1 : 5 * view.depth;
                visit(Layout::packed(13, rows, {static_cast<Scalar>(format / 4), format % 4 + 1}), view);
            }
        }
    }
}

std::string seededTexels(const Layout& layout, std::mt19937& random) {
    std::string texels(layout.bytes(), '\0');
    for (char& byte : texels) byte = static_cast<char>(random());
    // Floats get a moderate exponent, so they are finite and each has a say in a blend.
    const auto step = static_cast<std::size_t>(sizeOf(layout.format.scalar));
    for (std::size_t top = step - 1; isFloat(layout.format.scalar) && top < texels.size(); top += step) {
        texels[top] = static_cast<char>((texels[top] & 0x83) | 0x3c);
    }
    return texels;
}

// Up to a period outside on every side. Every other coordinate is on an edge or a centre.
std::vector<sim::Coordinates> seededCoordinates(const HostTexture& texture, std::mt19937& random) {
    const std::array sizes{texture.layout.width, texture.layout.height / texture.view.depth, texture.view.depth};
    const bool normalized = texture.view.sampler.normalizedCoordinates && texture.view.memory != TextureMemory::Linear;
    std::vector<sim::Coordinates> at(256);
    for (std::size_t i = 0; i < at.size(); ++i) {
        for (int axis = 0; axis < 3; ++axis) {
            double x = (static_cast<double>(random()) / 0x1p32 * 3 - 1) * sizes[axis];
            if (i % 2 == 0) x = std::round(2 * x) / 2;
            at[i][axis] = static_cast<float>(normalized ? x / sizes[axis] : x);
        }
    }
    return at;
}

void checkFetches(const HostTexture& texture, const std::vector<sim::Coordinates>& at) {
    const std::vector<Texel> want = texture.fetchOn(theCard(), at);
    const std::vector<Texel> got = texture.fetchOn(theSimulator(), at);
    std::string differences;
    int count = 0;
    for (std::size_t i = 0; i < 4 * at.size(); ++i) {
        const std::uint32_t ours = got[i / 4][i % 4];
        const std::uint32_t theirs = want[i / 4][i % 4];
        const bool bothNaN = isFloat(texture.layout.format.scalar) && std::isnan(std::bit_cast<float>(ours)) &&
                             std::isnan(std::bit_cast<float>(theirs));
        if (ours == theirs || bothNaN || ++count > 4) continue;
        differences += fmt::format("({}, {}).{}: {:x} for {:x}; ", at[i / 4][0], at[i / 4][1], i % 4, ours, theirs);
    }
    INFO(fmt::format("{}, {} wide: {} differ: {}", describe(texture.layout, texture.view), texture.layout.width, count,
                     differences));
    CHECK(count == 0);
}

TEST_CASE("refusalOf gives CUDA's answer", "[gpu][textures]") {
    const BufferPtr memory = theCard().allocate(Layout::pitched(32, 16, {Scalar::F64, 4}));
    forEachTexture([&](const Layout& packed, const TextureView& view) {
        const Layout layout = Layout::pitched(packed.width, packed.height, packed.format);
        const std::string answer = errorFrom([&] { const CudaTexture texture({layout, memory->data}, view); });
        const std::optional<TextureRefusal> refusal = refusalOf(layout, view);
        const bool agree = refusal ? mentions(answer, refusal->error.substr(0, refusal->error.find(':'))) &&
                                         mentions(answer, "allocating") == mentions(refusal->call, "Malloc")
                                   : answer.empty();
        INFO(
            fmt::format("{}: CUDA says '{}', not '{}'", describe(layout, view), answer, refusal ? refusal->error : ""));
        CHECK(agree);
    });
}

TEST_CASE("Every valid texture gives the same fetches on both devices", "[gpu][textures]") {
    theCard();
    std::mt19937 random(1);
    forEachTexture([&](const Layout& layout, TextureView view) {
        if (refusalOf(layout, view)) return;
        for (AddressMode& mode : view.sampler.address) mode = static_cast<AddressMode>(random() % 4);
        view.sampler.borderColour = {0.25f, 0.8f, -0.7f, 3};
        const HostTexture texture{layout, view, seededTexels(layout, random)};
        const std::vector<sim::Coordinates> at = seededCoordinates(texture, random);
        CHECK(errorFrom([&] { checkFetches(texture, at); }) == "");
    });
}

// A 2-D texture of floats, with every address mode, filter and kind of coordinate.
void forEachSampler(int width, int height, const std::function<void(HostTexture&, std::mt19937&)>& visit) {
    theCard();
    std::mt19937 random(2);
    for (int variant = 0; variant < 16; ++variant) {
        const auto mode = static_cast<AddressMode>(variant % 4);
        const Layout layout = Layout::packed(width, height, {});
        const Sampler sampler{{mode, mode, mode}, static_cast<FilterMode>(variant / 4 % 2), variant / 8 != 0};
        HostTexture texture{layout, {sampler}, seededTexels(layout, random)};
        visit(texture, random);
    }
}

TEST_CASE("Long sides give the same fetches on both devices", "[gpu][textures]") {
    for (const int side : {1, 1021, 4099, 8192, 8193, 12'001, 16'384, 20'011, 32'768}) {
        const auto check = [](HostTexture& texture, std::mt19937& random) {
            for (const TextureMemory memory : {TextureMemory::Pitched, TextureMemory::Array}) {
                texture.view.memory = memory;
                checkFetches(texture, seededCoordinates(texture, random));
            }
        };
        if (side == 8193) forEachSampler(side, 301, check);  // One long side changes the other's precision too.
        forEachSampler(side, 3, check);
        forEachSampler(3, side, check);
    }
}

TEST_CASE("NaN, infinite and tiny texels give the same fetches on both devices", "[gpu][textures]") {
    for (const float odd : {notANumber, infinity, -infinity, 1e-40f, -1e-40f, -0.0f, 3e38f}) {
        forEachSampler(13, 5, [&](HostTexture& texture, std::mt19937& random) {
            for (std::size_t at = 0; at < texture.texels.size(); at += 12) std::memcpy(&texture.texels[at], &odd, 4);
            INFO(odd);
            checkFetches(texture, seededCoordinates(texture, random));
        });
    }
}

TEST_CASE("NaN and infinite coordinates give the same fetches on both devices", "[gpu][textures]") {
    forEachSampler(13, 5, [](HostTexture& texture, std::mt19937&) {
        std::vector<sim::Coordinates> at;
        for (const float x : {notANumber, infinity, -infinity, 1e30f, -1e30f, 1000.3f, -0.0f, -1e-40f}) {
            at.push_back({x, 0.5f, 0});
        }
        checkFetches(texture, at);
    });
}

}  // namespace
}  // namespace warploupe::test
