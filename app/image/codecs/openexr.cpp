#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>

#include <algorithm>
#include <array>

#include "image/codecs/byte_reader.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/raster.hpp"

namespace warploupe::codecs {
namespace {

using Names = std::vector<std::string>;

class MemoryStream final : public Imf::IStream {
public:
    explicit MemoryStream(std::string_view bytes) : IStream("the file"), bytes_(bytes) {}

    bool read(char* to, int count) override {
        if (read(to, count, position_) != count) throw Iex::InputExc("it ends too soon");
        position_ += count;
        return position_ < bytes_.size();
    }
    std::int64_t read(void* to, std::uint64_t count, std::uint64_t offset) override {
        return offset > bytes_.size() ? 0 : bytes_.copy(static_cast<char*>(to), count, offset);
    }
    bool isStatelessRead() const override { return true; }
    std::uint64_t tellg() override { return position_; }
    void seekg(std::uint64_t position) override { position_ = position; }
    std::int64_t size() override { return std::ssize(bytes_); }

private:
    std::string_view bytes_;
    std::uint64_t position_ = 0;
};

// RGB or Y, with A if it is there: of the file itself, or else of its first layer that has them, such as
// "ViewLayer.Combined.R". Failing that, such as in a map of depths, the first four channels by name.
Names channelsToRead(const Imf::ChannelList& channels) {
    std::set<std::string> layers;
    channels.layers(layers);
    layers.insert("");
    // Blender writes a render's passes beside the finished picture.
    Names order(layers.begin(), layers.end());
    std::ranges::stable_partition(order, [](const auto& name) { return name.empty() || name.ends_with("Combined"); });
    const auto exists = [&](const std::string& name) { return channels.findChannel(name) != nullptr; };
    for (const std::string& layer : order) {
        const std::string prefix = layer.empty() ? "" : layer + ".";
        for (Names names : {Names{prefix + "R", prefix + "G", prefix + "B"}, Names{prefix + "Y"}}) {
            if (!std::ranges::all_of(names, exists) || (names.size() == 1 && exists(prefix + "X"))) continue;
            if (exists(prefix + "A")) names.push_back(prefix + "A");
            return names;
        }
    }
    Names names;
    for (auto channel = channels.begin(); channel != channels.end() && names.size() < 4; ++channel)
        names.emplace_back(channel.name());
    return names;
}

Shape shapeOf(const Imath::Box2i& window, std::int64_t channels) {
    return checkedShape(std::int64_t{window.max.x} - window.min.x + 1, std::int64_t{window.max.y} - window.min.y + 1,
                        channels);
}

Imf::FrameBuffer frameBufferOver(const Image& image, const Names& names, const Imath::Box2i& window) {
    const std::size_t pixelBytes = names.size() * sizeof(float);
    Imf::FrameBuffer buffer;
    for (std::size_t c = 0; c < names.size(); ++c) {
        buffer.insert(names[c], Imf::Slice::Make(Imf::FLOAT, &image.samples[c], window, pixelBytes,
                                                 pixelBytes * image.shape.width));
    }
    return buffer;
}

// Luminance with chroma at half the resolution. Only this interface of the library turns that into RGB, as halves.
Image readLuminanceAndChroma(std::string_view bytes) {
    MemoryStream stream(bytes);
    Imf::RgbaInputFile file(stream);
    const Imath::Box2i window = file.dataWindow();
    const Shape shape = shapeOf(window, (file.channels() & Imf::WRITE_A) != 0 ? 4 : 3);
    std::vector<Imf::Rgba> pixels(shape.pixels());
    file.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), window), 1, shape.width);
    file.readPixels(window.min.y, window.max.y);
    Image image(shape);
    float* out = image.samples.data();
    for (const Imf::Rgba& pixel : pixels)
        out = std::copy_n(std::array<float, 4>{pixel.r, pixel.g, pixel.b, pixel.a}.data(), shape.channels, out);
    return image;
}

}  // namespace

Image decodeOpenExr(std::string_view bytes) try {
    MemoryStream stream(bytes);
    // The library would also print each error.
    const auto silent = [](exr_const_context_t, exr_result_t, const char*) {};
    Imf::InputFile file("the file", Imf::ContextInitializer().setInputStream(&stream).setErrorHandler(silent));
    const Imf::Header& header = file.header();
    if (header.channels().findChannel("RY") != nullptr) return readLuminanceAndChroma(bytes);
    const Names names = channelsToRead(header.channels());
    const Imath::Box2i window = header.dataWindow();
    Image image(shapeOf(window, std::ssize(names)));
    file.setFrameBuffer(frameBufferOver(image, names, window));
    file.readPixels(window.min.y, window.max.y);
    return image;
} catch (const Iex::BaseExc& cause) {
    throw damaged("OpenEXR", cause.what());
}

std::string encodeOpenExr(const Image& image) try {
    Names names = image.shape.channels < 3 ? Names{"Y", "A"} : Names{"R", "G", "B", "A"};
    names.resize(image.shape.channels);
    Imf::Header header(image.shape.width, image.shape.height);
    for (const std::string& name : names) header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    Imf::StdOSStream stream;
    {  // The file is complete once it is closed.
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(frameBufferOver(image, names, header.dataWindow()));
        file.writePixels(image.shape.height);
    }
    return stream.str();
} catch (const Iex::BaseExc& cause) {
    throw cannotHold(cause.what());
}

}  // namespace warploupe::codecs
