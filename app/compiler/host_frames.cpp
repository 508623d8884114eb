#include "compiler/host_frames.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warploupe {

FrameFinder::FrameFinder(const std::string& addr2line, const std::string& executable) {
    reproc::options options;
    options.redirect.err.type = reproc::redirect::discard;
    options.stop.first = {reproc::stop::kill, reproc::infinite};
    const std::vector<std::string> command{addr2line, "-afiC", "--no-recurse-limit", "-e", executable};
    if (const std::error_code error = addr2line_.start(command, options))
        throw Error("Cannot start '{}': {}.", addr2line, error.message());
}

std::vector<HostFrame> FrameFinder::framesAt(std::uintptr_t returnAddress) {
    // The answer for address 0 marks the end of the real one.
    const std::string question = fmt::format("{:x}\n0\n", returnAddress - 1);
    addr2line_.write(reinterpret_cast<const std::uint8_t*>(question.data()), question.size());
    std::string answer;
    while (answer.find("\n0x0000000000000000\n") == std::string::npos || !answer.ends_with('\n') ||
           std::ranges::count(answer.substr(answer.find("\n0x0000000000000000\n")), '\n') < 4) {
        std::array<std::uint8_t, 4096> chunk;
        const auto [count, error] = addr2line_.read(reproc::stream::out, chunk.data(), chunk.size());
        if (error) throw Error("addr2line cannot read the program: {}.", error.message());
        answer.append(chunk.begin(), chunk.begin() + count);
    }
    std::vector<HostFrame> frames;
    const std::vector<std::string_view> lines = splitLines(answer);
    for (std::size_t i = 1; i + 4 < lines.size(); i += 2) {
        const std::string place(lines[i + 1]);
        const std::size_t colon = place.rfind(':');
        frames.push_back({returnAddress, std::string(lines[i]), place.substr(0, colon),
                          static_cast<int>(std::strtol(&place[colon + 1], nullptr, 10))});
    }
    return frames;
}

}  // namespace warploupe
