#include "labs/program/program_settings.hpp"

#include <algorithm>

#include "capture/capture.hpp"

namespace warploupe {

void ProgramSettings::keepWithinCapture() {
    if (!capture) return;
    call = std::clamp(call, 0, std::max(0, static_cast<int>(capture->calls.size()) - 1));
    if (launch >= std::ssize(capture->launches) || (launch >= 0 && !capture->launches[launch].ran)) launch = -1;
    if (buffer >= std::ssize(capture->buffers)) buffer = -1;
    for (auto entry = layouts.begin(); entry != layouts.end();) {
        try {
            entry->second = reshape(capture->buffers.at(entry->first), entry->second.width, entry->second.format);
            ++entry;
        } catch (const std::exception&) {  // The buffer has gone, or has another size.
            entry = layouts.erase(entry);
        }
    }
}

}  // namespace warploupe
