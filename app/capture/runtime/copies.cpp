#include "capture/runtime/copies.hpp"

#include <algorithm>

#include "analysis/checks/checked_array.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace warploupe::runtime {
namespace {

constexpr std::array directionNames{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                    "cudaMemcpyDeviceToDevice"};
constexpr const char* cureForSize =
    "Sizes count bytes: the number of elements times sizeof one. Check the allocation's size too.";

std::string byteCount(std::size_t bytes) { return withCommas(static_cast<std::int64_t>(bytes)); }

// A side of a copy, and the memory that it lies in.
struct Located : CopySide {
    Located(Runtime& runtime, const CopySide& side, cudaExtent size)
        : CopySide(side), extent(size), allocation(runtime.memory.allocationAt(side.address)) {
        require(pitch == 0 || extent.width <= pitch, cudaErrorInvalidPitchValue);
        require((extent.height | extent.depth | pitch) >> 31 == 0 && slicePitch >> 32 == 0);
        span = extent.width >> 62 != 0 ? extent.width : rowStart(extent.height * extent.depth - 1) + extent.width;
        const std::string expression = runtime.site->isLibrary ? "" : runtime.site->argument(argument);
        name = runtime.site->name.ends_with("host_vector") ? declaredName(runtime.site->call.text, 0)
                                                           : variableIn(expression);
        if (name.empty()) name = "host memory";
        if (allocation == nullptr) return;
        runtime.requireLive(*allocation);
        offerName(*allocation, *runtime.site, expression);
        runtime.recorder.noteHostWrites(*allocation);
        name = allocation->name;
        offset = address - allocation->address;
    }

    std::size_t rowStart(std::size_t row) const {
        return row / extent.height * slicePitch + row % extent.height * pitch;
    }
    bool isOnHost() const { return allocation == nullptr; }
    bool isDeviceOnly() const { return allocation != nullptr && !allocation->isShared(); }

    cudaExtent extent;
    Allocation* allocation;
    std::size_t offset = 0;
    std::size_t span = 0;  // From the first byte to the last.
    std::string name;
    wire::Answer block{};  // From malloc, on the host.
};

// CUDA knows the size of its own allocations. Past the end of one from malloc, it copies on.
void requireInside(Runtime& runtime, Located& side, const char* verb) {
    if (side.address == 0) {
        runtime.refuse(cudaErrorInvalidValue, "invalid-pointer",
                       fmt::format("{} {} through a null pointer.", runtime.site->name, verb),
                       "Allocate it first. A function that allocates for its caller needs the pointer's address.");
    }
    if (side.isOnHost()) side.block = runtime.child.order({wire::Task::Measure, {side.address}});
    const std::size_t size = side.isOnHost() ? side.block.size : side.allocation->bytes;
    const std::size_t offset = side.isOnHost() ? side.address - side.block.value : side.offset;
    if (size == 0 || (offset <= size && side.span <= size - offset)) return;
    runtime.refuse(
        cudaErrorInvalidValue, "copy-size",
        fmt::format("{} {} {} bytes {} {}, which has {}.", runtime.site->name, verb, byteCount(side.span),
                    offset == 0 ? "of" : fmt::format("from byte {} of", byteCount(offset)), side.name, byteCount(size)),
        cureForSize);
}

void checkDirection(Runtime& runtime, const Located& to, const Located& from, cudaMemcpyKind kind) {
    require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (kind == cudaMemcpyDefault || to.address == 0 || from.address == 0) return;
    const bool saysToDevice = (kind & 1) != 0;
    const bool saysFromDevice = (kind & 2) != 0;
    const bool fails = (saysToDevice && to.isOnHost()) || (saysFromDevice && from.isOnHost());
    if (!fails && (saysToDevice || !to.isDeviceOnly()) && (saysFromDevice || !from.isDeviceOnly())) return;
    const auto where = [](const Located& side) { return side.isDeviceOnly() ? "device" : "host"; };
    const std::string message =
        fmt::format("{} says {}, but copies from {} on the {} to {} on the {}.", runtime.site->name,
                    directionNames[kind], from.name, where(from), to.name, where(to));
    const std::string cure =
        to.isOnHost() && from.isOnHost()
            ? "Neither pointer is from cudaMalloc. Pass the device pointer itself, and not its address."
            : fmt::format("The destination comes first, and then the source. In this order the direction is {}.",
                          directionNames[(to.isDeviceOnly() ? 1 : 0) + (from.isDeviceOnly() ? 2 : 0)]);
    if (fails) runtime.refuse(cudaErrorInvalidValue, "copy-direction", message, cure);
    runtime.hint(runtime.findingHere("copy-direction", message + " CUDA goes by the pointers.", cure));
}

// Too short a copy is no error to CUDA, so this asks the source for proof: a count without sizeof, or a pointer's size.
void checkShortCopy(Runtime& runtime, const Located& device, const Located& host, const std::string& size) {
    if (device.isOnHost() || runtime.site->isLibrary) return;
    const Allocation& allocation = *device.allocation;
    if (device.offset == device.span) runtime.suspectCopies.erase(allocation.index);
    if (device.offset != 0 || device.span >= allocation.bytes || size.empty()) return;
    const auto tight = [](std::string text) {
        return std::erase_if(text, [](char c) { return c == ' ' || c == '(' || c == ')'; }), text;
    };
    const std::string count = tight(size);
    const bool isPointerSize =
        device.span == sizeof(void*) &&
        (count == "sizeof" + device.name || (count == "sizeof" + host.name && host.block.size > sizeof(void*)));
    const std::size_t each = allocation.bytes % device.span == 0 ? allocation.bytes / device.span : 0;
    bool lacksSizeof = false;
    if (!isPointerSize && each > 1 && count.find("sizeof") == count.npos &&
        (each == allocation.element.bytes || allocation.element.bytes == 0)) {
        const std::string code = tight(runtime.sites.codeOf(runtime.site->place.file));
        for (std::size_t at = 0; !lacksSizeof && (at = code.find(count, at + 1)) != code.npos;) {
            const std::size_t start = code.find_last_of(",=;", at) + 1;
            const std::string_view term = std::string_view(code).substr(start, code.find_first_of(",;", at) - start);
            lacksSizeof =
                term.starts_with(count + "*sizeof") || (term.starts_with("sizeof") && term.ends_with("*" + count));
        }
    }
    if (!isPointerSize && !lacksSizeof) return;
    runtime.suspectCopies.try_emplace(
        allocation.index,
        runtime.findingHere("copy-size",
                            fmt::format("{} copies only {} of the {} bytes of {}: '{}' is {}.", runtime.site->name,
                                        byteCount(device.span), byteCount(allocation.bytes), device.name, size,
                                        isPointerSize ? "the size of a pointer" : "a number of elements"),
                            cureForSize));
}

// An element counts once none of its bytes has been written, which leaves out the padding of structs and of rows.
void checkWritten(Runtime& runtime, const Located& from) {
    const Allocation& allocation = *from.allocation;
    if (allocation.states.empty() || runtime.site->isLibrary || !runtime.capture.findings.empty()) return;
    const std::size_t each =
        allocation.element.bytes != 0 ? allocation.element.bytes : std::min<std::size_t>(32, from.extent.width);
    std::size_t count = 0;
    std::size_t first = 0;
    for (std::size_t row = 0; row < from.extent.height * from.extent.depth; ++row) {
        const std::size_t start = from.offset + from.rowStart(row);
        for (std::size_t at = start; at + each <= start + from.extent.width; at += each) {
            if (allocation.states[at] != NeverWritten) continue;
            const bool isPadding = allocation.pitch != 0 && at % allocation.pitch + each > allocation.rowBytes;
            if (isPadding || std::ranges::count(std::span(allocation.states).subspan(at, each), Defined) > 0) continue;
            if (count++ == 0) first = at;
        }
    }
    if (count == 0) return;
    const std::string what =
        allocation.element.bytes != 0
            ? fmt::format("{} of its elements. The first is {}[{}]", byteCount(count), from.name, first / each)
            : fmt::format("{} of its bytes, from byte {}", byteCount(count * each), first);
    runtime.report(runtime.findingHere(
        "unwritten-output", fmt::format("{} is copied back, but nothing has written {}.", from.name, what),
        "Check that the grid covers it: round the number of blocks up. If some elements are to be left alone, clear it "
        "with cudaMemset first."));
}

// The whole block from malloc if the side lies in one, or else only the bytes that are copied.
Allocation& hostBufferOf(Runtime& runtime, const Located& side) {
    const std::string name = side.name.substr(0, side.name.find('['));
    return side.block.size != 0 ? runtime.memory.hostBuffer(side.block.value, side.block.size, name)
                                : runtime.memory.hostBuffer(side.address, side.span, name);
}

void record(Runtime& runtime, const Located& side, const Located& other, const Bytes& rows, BufferUse::Kind kind) {
    Allocation& allocation = side.isOnHost() ? hostBufferOf(runtime, side) : *side.allocation;
    const std::size_t offset = side.address - allocation.address;
    if (allocation.peer == nullptr) allocation.peer = other.allocation;
    runtime.recorder.noteUse(kind, allocation, offset, side.span);
    if (!side.isOnHost() && kind == BufferUse::Kind::Writes) runtime.recorder.noteWrite(allocation, offset, side.span);
    for (std::size_t at = 0; side.isOnHost() && at < rows.size(); at += side.extent.width)
        runtime.recorder.noteWrite(allocation, offset + side.rowStart(at / side.extent.width), side.extent.width,
                                   &rows[at]);
}

}  // namespace

void copyMemory(Runtime& runtime, const CopySide& toSide, const CopySide& fromSide, cudaExtent extent,
                cudaMemcpyKind kind, int sizeArgument) {
    if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return;
    const Stopwatch stopwatch;
    Located to(runtime, toSide, extent);
    Located from(runtime, fromSide, extent);
    checkDirection(runtime, to, from, kind);
    requireInside(runtime, from, "reads");
    requireInside(runtime, to, "writes");
    const std::size_t width = extent.width;
    const std::size_t count = extent.height * extent.depth;
    require(width >> 31 == 0 && width * count >> 31 == 0);
    Bytes rows(width * count);
    std::vector<std::uint8_t> states;  // For each of those bytes, if any may be undefined.
    const auto failOnHost = [&](const Located& side) {
        runtime.refuse(cudaErrorInvalidValue, "copy-size",
                       fmt::format("{} copies {} bytes, and {} is not that much memory that the program may use.",
                                   runtime.site->name, byteCount(side.span), side.name),
                       cureForSize);
    };
    for (std::size_t row = 0; row < count; ++row) {
        const std::span part(&rows[row * width], width);
        const std::size_t start = from.offset + from.rowStart(row);
        if (from.isOnHost() && !runtime.child.read(from.address + start, part)) failOnHost(from);
        if (from.isOnHost()) continue;
        std::memcpy(part.data(), from.allocation->data + start, width);
        if (const auto& known = from.allocation->states; !known.empty() && to.isDeviceOnly())
            states.insert(states.end(), &known[start], &known[start] + width);
    }
    for (std::size_t row = 0; row < count; ++row) {
        const std::span part(&rows[row * width], width);
        const std::size_t start = to.offset + to.rowStart(row);
        if (to.isOnHost() && !runtime.child.write(to.address + start, part)) failOnHost(to);
        if (to.isOnHost()) continue;
        std::memcpy(to.allocation->data + start, part.data(), width);
        if (to.allocation->states.empty()) continue;
        std::fill_n(&to.allocation->states[start], width, Defined);
        if (!states.empty()) std::copy_n(&states[row * width], width, &to.allocation->states[start]);
    }
    runtime.streams.addTime(stopwatch.seconds());

    runtime.recorder.call().summary = fmt::format("{} from {} to {}", describeBytes(rows.size()), from.name, to.name);
    record(runtime, from, to, rows, BufferUse::Kind::Reads);
    record(runtime, to, from, rows, BufferUse::Kind::Writes);
    if (from.isDeviceOnly() && !to.isDeviceOnly()) checkWritten(runtime, from);
    if (sizeArgument >= 0)
        checkShortCopy(runtime, to.isDeviceOnly() ? to : from, to.isDeviceOnly() ? from : to,
                       runtime.site->argument(sizeArgument));
}

void fillMemory(Runtime& runtime, const CopySide& side, int value, cudaExtent extent) {
    if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return;
    Located to(runtime, side, extent);
    if (to.isOnHost() && to.address != 0) {
        runtime.refuse(cudaErrorInvalidValue, "host-pointer",
                       fmt::format("{} is given {}, which is not device memory.", runtime.site->name, to.name),
                       "Pass a pointer from cudaMalloc. For the host's memory there is memset.");
    }
    requireInside(runtime, to, "writes");
    for (std::size_t row = 0; row < extent.height * extent.depth; ++row) {
        const std::size_t start = to.offset + to.rowStart(row);
        std::memset(to.allocation->data + start, value, extent.width);
        if (!to.allocation->states.empty()) std::fill_n(&to.allocation->states[start], extent.width, Defined);
    }
    runtime.recorder.call().summary = fmt::format(
        "{} of {} to {:#04x}", describeBytes(extent.width * extent.height * extent.depth), to.name, value & 0xff);
    runtime.recorder.noteUse(BufferUse::Kind::Writes, *to.allocation, to.offset, to.span);
    runtime.recorder.noteWrite(*to.allocation, to.offset, to.span);
}

}  // namespace warploupe::runtime
