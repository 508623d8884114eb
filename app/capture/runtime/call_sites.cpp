#include "capture/runtime/call_sites.hpp"

#include <algorithm>

namespace warploupe::runtime {

CallSites::CallSites(const ProgramBuild& build) : build_(build) {
    for (const ProgramFile& file : build.files) code_.push_back(withoutComments(file.text));
    for (const HostFrame& frame : build.frames) frames_[frame.returnAddress].push_back(frame);
    if (build.frames.empty()) finder_.emplace(requireToolchain(build.card.capability).addr2line, build.executable);
}

const std::vector<HostFrame>& CallSites::framesAt(void* returnAddress) {
    const auto address = reinterpret_cast<std::uintptr_t>(returnAddress);
    const auto [entry, isNew] = frames_.try_emplace(address);
    // Shared libraries lie higher.
    if (isNew && finder_ && address >> 32 == 0) entry->second = finder_->framesAt(address);
    return entry->second;
}

const CallSite& CallSites::siteOf(const Stack& stack, std::string_view function) {
    const auto [entry, isNew] = sites_.try_emplace(stack);
    CallSite& site = entry->second;
    if (!isNew) return site;
    site.name = function == "warploupeGetProperties" ? "cudaGetDeviceProperties" : function;
    for (auto address = stack.begin(); address != stack.end() && site.place.file < 0; ++address) {
        for (const HostFrame& frame : framesAt(*address)) {
            const auto own = std::ranges::find(build_.stagedPaths, frame.file);
            if (own != build_.stagedPaths.end() && frame.line > 0) {
                site.place = {static_cast<int>(own - build_.stagedPaths.begin()), frame.line};
                site.userStack.assign(address, stack.end());
                break;
            }
            if (frame.line == 0) continue;  // The stub.
            const bool inLibrary =
                frame.file.find("/thrust/") != std::string::npos || frame.file.find("/cub/") != std::string::npos;
            if (inLibrary || !site.isLibrary) site.name = plainName(frame.function);
            site.isLibrary = site.isLibrary || inLibrary;
            site.signature.insert(0, frame.function + '\n');
        }
    }
    if (site.place.file < 0) return site;
    const bool isLaunch = site.name == "<<<";
    Stack& seen = onLine_[{site.place, site.name}];
    if (std::ranges::count(seen, site.userStack[0]) == 0) seen.push_back(site.userStack[0]);
    site.earlierOnLine = static_cast<int>(std::ranges::find(seen, site.userStack[0]) - seen.begin());
    const bool isMember = site.name.find("::") != site.name.rfind("::");
    const std::string spelled = isMember ? site.name : site.name.substr(site.name.rfind(':') + 1);
    site.call = findCall(code_[site.place.file], site.place.line, spelled, site.earlierOnLine);
    if (isLaunch) site.name = site.call.text.substr(0, site.call.text.find_first_of("<(")) + "<<<>>>";
    return site;
}

}  // namespace warploupe::runtime
