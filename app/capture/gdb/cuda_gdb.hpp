#pragma once

// Working beside cuda-gdb, in both directions. docs/cuda-gdb.md describes them.

#include <optional>

#include "analysis/launch_terms.hpp"

namespace warploupe {

// For a breakpoint in Nsight, or in cuda-gdb: "blockIdx.x == 2 && ... && threadIdx.z == 0".
std::string threadCondition(const ThreadId& thread);

// Lines to paste into a fresh cuda-gdb, which stop it at that thread and line. `earlierLaunches` counts those of the
// same kernel that the user's program makes first. For an exported launch there is no such count.
std::string gdbCommands(const Kernel& kernel, const ThreadId& thread, SourceLine place,
                        std::optional<int> earlierLaunches = std::nullopt);

// Writes a program that makes just this launch, with the kernel's -G code, its sources and its inputs, into a folder
// that is new or empty. The launch's buffers are on `device`.
void exportLaunch(Device& device, const Launch& launch, const std::string& folder);

// What the script sent at cuda-gdb's last stop.
struct GdbFrame {
    std::string name;  // The pointer's expression.
    Layout layout;     // With no padding.
    Bytes pixels;
    std::string function;
    std::string file;
    int line = 0;
    // These two only while the focus is in a kernel.
    std::optional<Grid> grid;
    ThreadId thread;
};

// The window's end of the link. The script replaces one file, in a folder that only this user can open.
class GdbLink {
public:
    // Makes the folder, which WARPLOUPE_LINK may name, and puts the script in it. Throws if others can open it.
    GdbLink();

    // For "source PATH" in cuda-gdb.
    std::string scriptPath() const { return folder_ + "/warploupe_gdb.py"; }
    // A frame that has not been returned before, if there is one. It costs one system call if not.
    // Throws, once, for one that is damaged.
    std::optional<GdbFrame> poll();

private:
    std::string folder_;
    std::string seen_;
};

}  // namespace warploupe
