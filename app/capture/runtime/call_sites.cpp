#include "capture/runtime/call_sites.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"

namespace warploupe::runtime {

CallSites::CallSites(const ProgramBuild& build) : build_(build) {
    for (const ProgramFile& file : build.files) code_.push_back(withoutComments(file.text));
    reproc::options options;
    options.redirect.err.type = reproc::redirect::discard;
    options.stop.first = {reproc::stop::kill, reproc::infinite};
    const std::vector<std::string> command{
        std::filesystem::exists(WARPLOUPE_ADDR2LINE) ? WARPLOUPE_ADDR2LINE : "addr2line", "-afiC", "--no-recurse-limit",
        "-e", build.executable};
    if (const std::error_code error = addr2line_.start(command, options))
        throw Error("Cannot start addr2line: {}. Install binutils.", error.message());
}

const std::vector<CallSites::Frame>& CallSites::framesAt(void* returnAddress) {
    const auto [entry, isNew] = frames_.try_emplace(returnAddress);
    const auto address = reinterpret_cast<std::uintptr_t>(returnAddress);
    if (!isNew || address >> 32 != 0) return entry->second;  // Shared libraries lie higher.

    // The answer for address 0 marks the end of the real one.
    const std::string question = fmt::format("{:x}\n0\n", address - 1);
    addr2line_.write(reinterpret_cast<const std::uint8_t*>(question.data()), question.size());
    std::string answer;
    while (answer.find("\n0x0000000000000000\n") == std::string::npos || !answer.ends_with('\n') ||
           std::ranges::count(answer.substr(answer.find("\n0x0000000000000000\n")), '\n') < 4) {
        std::array<std::uint8_t, 4096> chunk;
        const auto [count, error] = addr2line_.read(reproc::stream::out, chunk.data(), chunk.size());
        if (error) throw Error("addr2line cannot read the program: {}.", error.message());
        answer.append(chunk.begin(), chunk.begin() + count);
    }
    const std::vector<std::string_view> lines = splitLines(answer);
    for (std::size_t i = 1; i + 4 < lines.size(); i += 2) {
        const std::string place(lines[i + 1]);
        const std::size_t colon = place.rfind(':');
        entry->second.push_back({std::string(lines[i]), place.substr(0, colon),
                                 static_cast<int>(std::strtol(&place[colon + 1], nullptr, 10))});
    }
    return entry->second;
}

const CallSite& CallSites::siteOf(const Stack& stack, std::string_view function) {
    const auto [entry, isNew] = sites_.try_emplace(stack);
    CallSite& site = entry->second;
    if (!isNew) return site;
    site.name = function == "warploupeGetProperties" ? "cudaGetDeviceProperties" : function;
    for (auto address = stack.begin(); address != stack.end() && site.place.file < 0; ++address) {
        for (const Frame& frame : framesAt(*address)) {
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
