#include "labs/texture/host_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace warploupe {
namespace {

std::string vectorType(Scalar scalar, int channels) {
    constexpr std::array stems{"uchar", "char", "ushort", "short", "uint", "int", "ushort", "float", "double"};
    if (channels == 1) return scalar == Scalar::F16 ? "unsigned short" : nameOf(scalarNames, scalar);
    return nameOf(stems, scalar) + std::to_string(channels);
}

const char* readMode(const Sampler& sampler) {
    return sampler.readAsNormalizedFloat ? "cudaReadModeNormalizedFloat" : "cudaReadModeElementType";
}

std::string resultType(const TextureSettings& settings) {
    return vectorType(
        settings.returnsFloats() && settings.format.scalar != Scalar::F64 ? Scalar::F32 : settings.format.scalar,
        settings.format.channels);
}

std::pair<std::string, const char*> fetchCall(const TextureSettings& settings) {
    if (settings.memory == TextureMemory::Linear) return {"tex1Dfetch", "i"};
    return {fmt::format("tex{}D", settings.dimensions), std::array{"u", "u, v", "u, v, w"}[settings.dimensions - 1]};
}

std::string allocation(const TextureSettings& settings, const Layout& layout) {
    const PixelFormat& format = settings.format;
    const std::string type = vectorType(format.scalar, format.channels);
    const int depth = settings.view().depth;
    std::string code = fmt::format("const size_t width = {}", layout.width);
    if (settings.dimensions > 1) code += fmt::format(", height = {}", layout.height / depth);
    if (settings.dimensions > 2) code += fmt::format(", depth = {}", depth);
    code += fmt::format(";\nconst size_t rowBytes = width * sizeof({});\ncudaChannelFormatDesc format = ", type);
    code += format.scalar == Scalar::F16 && format.channels != 3
                ? fmt::format("cudaCreateChannelDescHalf{}();\n", format.channels)
                : fmt::format("cudaCreateChannelDesc<{}>();\n", type);
    if (settings.memory == TextureMemory::Linear) {
        return code +
               "void* texels;\ncudaMalloc(&texels, rowBytes);\ncudaMemcpy(texels, host, rowBytes, "
               "cudaMemcpyHostToDevice);\n";
    }
    if (settings.memory == TextureMemory::Pitched) {
        return code +
               "void* texels;\nsize_t pitch;\ncudaMallocPitch(&texels, &pitch, rowBytes, height);\n"
               "cudaMemcpy2D(texels, pitch, host, rowBytes, rowBytes,\n             height, cudaMemcpyHostToDevice);\n";
    }
    if (settings.dimensions < 3) {
        const bool flat = settings.dimensions == 1;
        return code + fmt::format(
                          "cudaArray_t array;\ncudaMallocArray(&array, &format, width{});\n"
                          "cudaMemcpy2DToArray(array, 0, 0, host, rowBytes, rowBytes,\n                    {}, "
                          "cudaMemcpyHostToDevice);\n",
                          flat ? "" : ", height", flat ? "1" : "height");
    }
    return code +
           "cudaArray_t array;\ncudaMemcpy3DParms copy = {};\ncopy.extent = make_cudaExtent(width, height, depth);\n"
           "cudaMalloc3DArray(&array, &format, copy.extent);\ncopy.srcPtr = make_cudaPitchedPtr(host, rowBytes, width, "
           "height);\n"
           "copy.dstArray = array;\ncopy.kind = cudaMemcpyHostToDevice;\ncudaMemcpy3D(&copy);\n";
}

std::string samplerFields(const TextureSettings& settings, const char* owner, const char* normalisedField) {
    constexpr std::array modes{"Clamp", "Wrap", "Mirror", "Border"};
    const Sampler& sampler = settings.sampler;
    std::string code;
    if (settings.memory != TextureMemory::Linear) {
        for (int axis = 0; axis < settings.dimensions; ++axis) {
            code += fmt::format("{}.addressMode[{}] = cudaAddressMode{};\n", owner, axis,
                                nameOf(modes, sampler.address[axis]));
        }
        code += fmt::format("{0}.filterMode = cudaFilterMode{1};\n{0}.{2} = {3:d};\n", owner,
                            sampler.filter == FilterMode::Linear ? "Linear" : "Point", normalisedField,
                            sampler.normalizedCoordinates);
    }
    return sampler.srgb ? code + fmt::format("{}.sRGB = 1;\n", owner) : code;
}

const char* resourceFields(TextureMemory memory) {
    if (memory == TextureMemory::Array)
        return "resource.resType = cudaResourceTypeArray;\nresource.res.array.array = array;\n";
    if (memory == TextureMemory::Linear)
        return "resource.resType = cudaResourceTypeLinear;\nresource.res.linear = {texels, format, rowBytes};\n";
    return "resource.resType = cudaResourceTypePitch2D;\nresource.res.pitch2D = {texels, format, width, height, "
           "pitch};\n";
}

}  // namespace

std::string textureObjectCode(const TextureSettings& settings, const Layout& layout) {
    const Sampler& sampler = settings.sampler;
    std::string code = "cudaTextureDesc sampler = {};\n" + samplerFields(settings, "sampler", "normalizedCoords");
    code += fmt::format("sampler.readMode = {};\n", readMode(sampler));
    for (int c = 0; c < 4; ++c) {
        if (sampler.borderColour[c] != 0)
            code += fmt::format("sampler.borderColor[{}] = {:.3f}f;\n", c, sampler.borderColour[c]);
    }
    const auto [function, coordinates] = fetchCall(settings);
    return code + fmt::format(
                      "\n{}\ncudaResourceDesc resource = {{}};\n{}cudaTextureObject_t tex;\n"
                      "cudaCreateTextureObject(&tex, &resource, &sampler, nullptr);\n\n"
                      "// Pass tex to the kernel, and there:\n//   {}<{}>(tex, {})\n",
                      allocation(settings, layout), resourceFields(settings.memory), function, resultType(settings),
                      coordinates);
}

std::string textureReferenceCode(const TextureSettings& settings, const Layout& layout) {
    const char* bind = settings.memory == TextureMemory::Array ? "cudaBindTextureToArray(tex, array, format);"
                       : settings.memory == TextureMemory::Linear
                           ? "cudaBindTexture(0, tex, texels, format, rowBytes);"
                           : "cudaBindTexture2D(0, tex, texels, format, width, height, pitch);";
    const bool coloured = settings.sampler.borderColour != std::array<float, 4>{};
    const auto [function, coordinates] = fetchCall(settings);
    return fmt::format(
        "// At file scope:\ntexture<{}, {}, {}> tex;\n\n{}{}\n{}\n{}\n\n// The kernel names tex directly:\n//   "
        "{}(tex, {})\n",
        vectorType(settings.format.scalar, settings.format.channels), settings.dimensions, readMode(settings.sampler),
        samplerFields(settings, "tex", "normalized"), coloured ? "// A reference's border is always zero.\n" : "",
        allocation(settings, layout), bind, function, coordinates);
}

}  // namespace warploupe
