#include <algorithm>

#include "labs/texture/lab.hpp"
#include "ui/labs/help_texts.hpp"
#include "ui/labs/lab_panels.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

void drawSampler(TextureSettings& settings) {
    Sampler& sampler = settings.sampler;
    heading("Sampler");
    for (int axis = 0; axis < settings.dimensions; ++axis) {
        const std::array names{"x", "y", "z"};
        ImGui::AlignTextToFramePadding();
        dimText(names[axis]);
        ImGui::SameLine(em(1.6f));
        segmentsOf(fmt::format("Address {}", names[axis]).c_str(), sampler.address[axis], addressModeNames,
                   addressHelps);
    }
    if (std::ranges::count(std::span(sampler.address).first(settings.dimensions), AddressMode::Border) > 0) {
        constexpr const char* help =
            "What a fetch outside returns in border mode. The hardware first rounds it to the texture's format.";
        rowLabel("Border", help);
        ImGui::ColorEdit4("##border", sampler.borderColour.data(),
                          ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_Float | ImGuiColorEditFlags_AlphaOpaque |
                              ImGuiColorEditFlags_NoTooltip);
        tooltip(help);
    }
    segmentsOf("Filter", sampler.filter, filterModeNames, filterHelps);
    checkbox("Normalised coordinates", sampler.normalizedCoordinates,
             "Coordinates run from 0 to 1 instead of counting texels. Wrap and mirror work only with these.");
    checkbox("Read as float", sampler.readAsNormalizedFloat,
             "cudaReadModeNormalizedFloat: 8- and 16-bit texels come back as floats from 0, or -1, to 1. Off is "
             "cudaReadModeElementType, the stored type.");
    continueLine(em(4.5f));
    checkbox("sRGB", sampler.srgb,
             "Decode unsigned char texels from sRGB to linear light before filtering. The picture gets darker, since "
             "it is shown without encoding again.");
}

void drawStorage(TextureSettings& settings) {
    heading("Texels");
    const int dimensions = segments(
        "Dimensions", settings.dimensions - 1, std::array{"1-D", "2-D", "3-D"},
        std::array{"The image's middle row, drawn as a plot.", "The open image, made small enough to see its texels.",
                   "Four slices, each the image turned a quarter more. Step through them, or slide z between them."});
    settings.setDimensions(dimensions + 1);
    TextureMemory memory = settings.memory;
    segmentsOf("Memory", memory, textureMemoryNames,
               std::array{"Ordinary memory from cudaMallocPitch, which kernels can also write. Rows are padded to an "
                          "aligned pitch. 2-D only.",
                          "A CUDA array: a private layout that keeps neighbours close in every direction.",
                          "Ordinary memory from cudaMalloc, read by integer index with tex1Dfetch. 1-D only."});
    settings.setMemory(memory);
    choiceRow(
        "Type", settings.format.scalar, scalarNames,
        "How each channel is stored. CUDA refuses double, and cannot filter integers unless they are read as floats.");
    rowLabel("Channels", "");
    settings.format.channels = 1 + segments("Channels", settings.format.channels - 1, std::array{"1", "2", "3", "4"},
                                            std::array{"Grey.", "Red and green.", "RGB, which CUDA refuses.", "RGBA."});
    slider("Size", settings.side, 2, 64, "Texels along the longer side.");
}

void drawMapping(TextureSettings& settings) {
    heading("Output");
    slider("Scale", settings.scale, 0.25f, 16, "%.2f", "Output pixels to a texel.", true);
    if (settings.dimensions > 1)
        slider("Rotate", settings.degrees, -180, 180, "%.0f°",
               "Turning the picture makes its corners fetch from outside the texture.");
    const auto side = static_cast<float>(settings.side);
    slider("Shift", std::span(settings.shift).first(std::min(2, settings.dimensions)), -side, side, "%.2f",
           "Texels to move the picture by.");
    if (settings.dimensions == 3)
        slider("z", settings.z, -textureSlices, 2 * textureSlices, "%.2f",
               "The third coordinate, in texels. Slice k has its centre at k + 0.5.");
    checkbox("Add 0.5", settings.addsHalf, "Fetch at the centre of each output pixel rather than at its corner.");
    continueLine(buttonWidth("Forgot the +0.5"));
    if (button("Forgot the +0.5",
               "The classic mistake: a plain copy with linear filtering, fetching at x instead of x + 0.5."))
        settings = forgottenHalf(settings);
}

}  // namespace

void drawTexturePanel(Ui& ui) {
    Edit all = editSettings(ui);
    drawSampler(all->of<TextureSettings>());
    drawStorage(all->of<TextureSettings>());
    drawMapping(all->of<TextureSettings>());
}

}  // namespace warploupe::ui
