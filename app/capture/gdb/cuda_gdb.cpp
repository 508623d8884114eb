#include "capture/gdb/cuda_gdb.hpp"

#include <algorithm>
#include <cstdlib>

#include "analysis/source_map.hpp"
#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

// cuda-gdb's stop at a launch comes after the line that declares the kernel, and at the one after.
bool isAtEntry(const Kernel& kernel, SourceLine place) {
    const SourceMap source(kernel, Build::Debug);
    SourceLine declared;
    for (int pc = 0; pc < source.program.routines[0].end; ++pc) {
        const SourceLine here = source.placeAt(pc);
        if (declared.line == 0) declared = here;
        if (here == place) return true;
        if (here.line != 0 && here != declared) return false;
    }
    return false;
}

GdbFrame parseFrame(std::string_view text) {
    const std::size_t end = text.find("\n\n");
    if (!text.starts_with("warploupe-link 1\n") || end == text.npos)
        throw Error("it is not from this version's script.");
    std::map<std::string_view, std::string_view> facts;
    for (const std::string_view line : splitLines(text.substr(0, end)))
        facts[line.substr(0, line.find(' '))] = line.substr(line.find(' ') + 1);
    const auto triple = [&](const char* key, int least) {
        const std::vector<double> numbers = parseNumbers(facts[key], key);
        if (numbers.size() != 3 || std::ranges::min(numbers) < least || std::ranges::max(numbers) >= 0x1p31)
            throw Error("its {} is not three sizes.", key);
        return Dim3{static_cast<int>(numbers[0]), static_cast<int>(numbers[1]), static_cast<int>(numbers[2])};
    };
    constexpr std::array scalars{"u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"};
    const auto [width, height, channels] = triple("shape", 1);
    const PixelFormat format{static_cast<Scalar>(indexOfName(scalars, facts["scalar"], "scalar")), channels};
    GdbFrame frame{std::string(facts["name"]),
                   Layout::packed(width, height, format),
                   toBytes<char>(text.substr(end + 2)),
                   std::string(facts["function"]),
                   std::string(facts["file"]),
                   static_cast<int>(std::strtol(std::string(facts["line"]).c_str(), nullptr, 10))};
    if (channels > 4 || frame.pixels.size() / height != frame.layout.rowBytes() || frame.pixels.size() % height != 0)
        throw Error("its size is not that of its shape.");
    if (!facts.contains("threadIdx")) return frame;
    frame.grid = {triple("gridDim", 1), triple("blockDim", 1)};
    requireValid(*frame.grid);
    const Dim3 thread = triple("threadIdx", 0);
    const auto index = static_cast<int>(frame.grid->threads.indexOf(thread) % 1024);
    frame.thread = {triple("blockIdx", 0), thread, index / 32, index % 32};
    return frame;
}

}  // namespace

std::string threadCondition(const ThreadId& thread) {
    const auto axes = [](const char* name, Dim3 at) {
        return fmt::format("{0}.x == {1} && {0}.y == {2} && {0}.z == {3}", name, at.x, at.y, at.z);
    };
    return axes("blockIdx", thread.block) + " && " + axes("threadIdx", thread.thread);
}

// A condition on the thread that is set before a kernel has started never fires, so the launch is stopped first.
std::string gdbCommands(const Kernel& kernel, const ThreadId& thread, SourceLine place,
                        std::optional<int> earlierLaunches) {
    std::string path = kernel.module->ptx(Build::Debug).files.at(place.file);
    if (kernel.module->code().userPaths.contains(path)) path = kernel.module->code().userPaths.at(path);
    std::string file = fileNameOf(path);
    std::ranges::replace_if(file, [](unsigned char c) { return c < ' ' || c == '\''; }, '_');

    // nvcc's function for launching a kernel is named after it, unless that name depends on the compilation.
    const std::string& mangled = kernel.function(Build::Debug).name;
    const bool counts =
        earlierLaunches && mangled.starts_with("_Z") && mangled.find("_GLOBAL__N_") == std::string::npos;
    std::string text;
    if (counts) {
        text = fmt::format("set environment CUDA_LAUNCH_BLOCKING 1\ntbreak __device_stub_{}\nignore $bpnum {}\nrun\n",
                           mangled, *earlierLaunches);
    } else if (earlierLaunches) {
        text = "# This stops in the program's first launch. Continue until you reach the one you want.\n";
    }
    text +=
        fmt::format("set cuda break_on_launch application\n{}\nset cuda break_on_launch none\nbreak '{}':{} if {}\n",
                    counts ? "continue" : "run", file, place.line, threadCondition(thread));
    if (!isAtEntry(kernel, place)) return text + "continue\n";
    return text + fmt::format(
                      "# Running blocks stand at this line already. If this one has not started, continue.\n"
                      "cuda block {} thread {}\n",
                      toString(thread.block), toString(thread.thread));
}

GdbLink::GdbLink() {
    const char* chosen = std::getenv("WARPLOUPE_LINK");
    folder_ = chosen != nullptr && *chosen != 0 ? chosen : meetingFolder("warploupe-link");
    if (!makePrivateFolder(folder_))
        throw Error("'{}' must be a folder that only you can open. Remove it, or set WARPLOUPE_LINK.", folder_);
    writeAtomically(scriptPath(), {resource("warploupe_gdb.py")});
}

std::optional<GdbFrame> GdbLink::poll() {
    const std::string path = folder_ + "/frame";
    const std::optional<std::string> version = fileVersion(path);
    if (!version || std::exchange(seen_, *version) == *version) return std::nullopt;
    try {
        return parseFrame(InputFile(path).bytes());
    } catch (const Error& error) {
        throw Error("Cannot read what cuda-gdb sent: {}", error.what());
    }
}

}  // namespace warploupe
