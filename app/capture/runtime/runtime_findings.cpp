// Mistakes on the host that are not one call's: crashes, errors that nobody read, leaks and old spellings.

#include <algorithm>

#include "base/text.hpp"
#include "capture/runtime/runtime.hpp"

namespace warploupe::runtime {
namespace {

struct OldSpelling {
    std::string_view text;
    const char* what;
    const char* modern;
};

constexpr const char* modernTextures =
    "Make a cudaTextureObject_t with cudaCreateTextureObject, pass it to the kernel, and fetch with tex2D<T>(object, "
    "x, y), tex1D<T> or tex1Dfetch<T>.";
constexpr std::array<OldSpelling, 5> oldSpellings{{
    {"texture<", "Texture references left with CUDA 12", modernTextures},
    {"texture <", "Texture references left with CUDA 12", modernTextures},
    {"cudaThreadSynchronize", "cudaThreadSynchronize left with CUDA 13", "Write cudaDeviceSynchronize()."},
    {"cudaThreadExit", "cudaThreadExit left with CUDA 13", "Write cudaDeviceReset()."},
    {"cutil", "cutil.h left with CUDA 5",
     "Compare each call's result with cudaSuccess in a macro of your own, and time with cudaEventElapsedTime."},
}};

void merge(std::vector<ProgramFinding>& all, ProgramFinding found) {
    const auto same = std::ranges::find_if(all, [&](const ProgramFinding& other) {
        return other.finding.kind == found.finding.kind && other.finding.file == found.finding.file &&
               other.finding.lines == found.finding.lines;
    });
    if (same == all.end()) return all.push_back(std::move(found));
    same->finding.count += found.finding.count;
}

}  // namespace

std::string Runtime::describePlace(ProgramPlace place) const {
    return place.file < 0 ? "an unknown line"
                          : fmt::format("{}:{}", fileNameOf(build.files[place.file].path), place.line);
}

ProgramFinding Runtime::findingHere(const char* kind, std::string message, std::string cure) const {
    ProgramFinding found{{.kind = kind, .message = std::move(message), .cure = std::move(cure)}, callNumber()};
    if (site->place.file >= 0) {
        found.finding.file = build.files[site->place.file].path;
        found.finding.lines = {site->place.line};
    }
    return found;
}

void Runtime::report(ProgramFinding found) { merge(capture.findings, std::move(found)); }

void Runtime::hint(ProgramFinding found) { merge(capture.hints, std::move(found)); }

void Runtime::refuse(cudaError_t error, const char* kind, std::string message, std::string cure) {
    report(findingHere(kind, std::move(message), std::move(cure)));
    throw Refusal{error};
}

void Runtime::noteCrash(Address address) {
    site = &sites.siteOf(stack, "");
    capture.crashPlace = site->place;
    const Allocation* allocation = allocationAt(address);
    if (allocation == nullptr) return;
    if (!allocation->isShared()) {
        report(
            findingHere("device-pointer",
                        fmt::format("The host follows a pointer to {}, which is device memory.", nameOf(*allocation)),
                        "Copy it to the host with cudaMemcpy first, or allocate it with cudaMallocManaged."));
    } else if (allocation->data == nullptr) {
        report(findingHere("use-after-free",
                           fmt::format("The host uses {}, which was freed at {}.", nameOf(*allocation),
                                       describePlace(allocation->freedAt)),
                           "Free it after its last use."));
    }
}

void Runtime::addClosingFindings() {
    const auto hintAt = [&](ProgramPlace place, int at, const char* kind, std::string message, std::string cure) {
        const CallSite there{place};
        site = &there;
        ProgramFinding found = findingHere(kind, std::move(message), std::move(cure));
        found.call = at;
        hint(std::move(found));
        site = nullptr;
    };
    for (auto& [buffer, found] : suspectCopies) report(std::move(found));
    const bool ranToItsEnd = capture.ending == Ending::Exited || capture.ending == Ending::Crashed;
    for (auto& [id, each] : threads_) {
        if (ranToItsEnd) std::ranges::for_each(each.unseenErrors, [&](ProgramFinding& found) { report(found); });
    }
    std::ranges::stable_sort(capture.findings, {}, &ProgramFinding::call);

    if (capture.ending == Ending::Exited && !printed.empty() && !capture.steps.empty()) {
        hintAt(capture.steps.back().place, callNumber(), "lost-output",
               "A kernel printed, but the program ended without waiting for it, so the text never appeared.",
               "Call cudaDeviceSynchronize() after the launch.");
    }
    for (const Allocation& allocation : allocations) {
        const ProgramBuffer& buffer = capture.buffers[allocation.index];
        if (capture.ending != Ending::Exited || capture.status != 0 || allocation.data == nullptr ||
            !allocation.variable.empty())
            continue;
        const char* call = allocation.kind == MemoryKind::Pinned  ? "cudaFreeHost"
                           : allocation.kind == MemoryKind::Array ? "cudaFreeArray"
                                                                  : "cudaFree";
        hintAt(allocation.createdAt, buffer.created, "leak",
               fmt::format("{} ({}) is never freed.", buffer.name, describeBytes(buffer.bytes)),
               fmt::format("Call {} after its last use.", call));
    }
    for (const auto& [text, what, modern] : oldSpellings) {
        for (int file = 0; file < std::ssize(build.files); ++file) {
            const std::string code = " " + sites.codeOf(file);
            const std::size_t at = code.find(text);
            if (at == code.npos || inName(code[at - 1])) continue;
            hintAt({file, 1 + static_cast<int>(std::ranges::count(code.substr(0, at), '\n'))}, -1, "old-spelling",
                   fmt::format("{}.", what), modern);
        }
    }
}

}  // namespace warploupe::runtime
