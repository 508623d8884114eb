#pragma once

// Everything that the debugger's panels draw, as plain data. The thread stands just before an instruction.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "analysis/debugger/variable_view.hpp"

namespace warploupe {

struct FrameView {
    std::string function;
    SourceLine place;
    bool isOwn = true;                 // False for CUDA's own functions, such as tex2D, which have no locals here.
    std::vector<VariableView> locals;  // Parameters first. Of two with one name, the later hides the earlier.
};

enum class WarpState : std::uint8_t { Running, Ready, AtBarrier, AtWarpSync, Spinning, Exited };

struct WarpView {
    WarpState state = WarpState::Ready;
    SourceLine place;
    std::uint32_t activeLanes = 0;
    std::uint32_t aliveLanes = 0;
    std::string waitsFor;  // "warps 3, 4 at the barrier", "its turn"; empty if it runs or has exited.
};

struct RegisterView {
    std::string name;
    std::string text;
};

// An array in shared, constant or local memory, flattened to its scalars.
struct ArrayView {
    std::string name;
    std::string elementType;    // "float4"
    int channels = 1;           // Values for each element.
    int rowLength = 0;          // In elements; 0 if the declaration does not tell.
    std::vector<float> values;  // At most 65,536.
    std::vector<bool> written;  // For each value, so far. Shared memory only.
};

// One function of the -G PTX.
struct PtxListing {
    struct Line {
        int number = 0;  // In the PTX file.
        std::string text;
        SourceLine place;
    };
    std::string function;
    std::vector<Line> lines;  // Instructions, and the labels that branches go to.
};

struct DebugView {
    std::int64_t threadNumber = 0;
    ThreadId thread;
    std::int64_t position = 0;  // Instructions executed so far. The slider runs from 0 to length - 1.
    std::int64_t length = 0;
    std::int64_t blockStep = 0;  // The moment: instructions executed by all warps.
    std::string note;            // Why the command stopped short, or why a condition failed. Often empty.

    SourceLine place;               // The innermost own line; 0 once the thread has exited.
    std::vector<FrameView> frames;  // Innermost first.
    int currentFrame = -1;          // The one that `place` and the watches belong to.
    std::vector<VariableView> watches;

    std::uint32_t activeLanes = 0;  // Those at this instruction with the thread.
    std::uint32_t aliveLanes = 0;
    std::vector<SourceLine> lanePlaces;  // Of each of the 32 lanes.
    std::vector<WarpView> warps;

    std::shared_ptr<const PtxListing> ptx;  // Of the innermost real function. Null once the thread has exited.
    int ptxRow = -1;                        // Index into its lines.
    std::vector<RegisterView> registers;

    std::vector<ArrayView> sharedArrays;
    std::vector<ArrayView> constantArrays;
    std::vector<ArrayView> localArrays;  // The variables of the own frames that live on the thread's stack.

    // These hold for the whole run.
    std::string fault;     // What ends the block early: a fault of any of its threads, or the step budget.
    std::string mismatch;  // Set if the replay does not write what the launch did.
    bool ranEarlierBlocks = false;
};
using DebugViewPtr = std::shared_ptr<const DebugView>;

}  // namespace warploupe
