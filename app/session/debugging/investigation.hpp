#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/debugger/debug_view.hpp"
#include "analysis/explain/explanation.hpp"
#include "analysis/maps/readers.hpp"
#include "analysis/maps/thread_placement.hpp"
#include "analysis/traffic/traffic.hpp"
#include "labs/scene.hpp"

namespace warploupe::session {

// A map that the simulator fills in, for one output of one launch.
struct ValueMap {
    BufferPtr output;
    MapKind kind = MapKind::None;
    std::string variable;
    BufferPtr values;  // Null until the first part is done.
    Range range;
    double progress = 0;
    std::string problem;
};

// What has been found out about the selection. Each part arrives when it is ready.
struct Investigation {
    StepPtr step;  // The launch that the explanation, the readers and the debugger are about.
    std::shared_ptr<const Explanation> explanation;
    std::shared_ptr<const Readers> readers;
    DebugViewPtr debug;
    std::shared_ptr<const std::vector<LineTraffic>> traffic;
    std::string problem;

    std::shared_ptr<const std::vector<SourceFile>> files;  // Of the launch on screen.
    ValueMap map;
    struct Overhang {
        Grid grid;
        Shape shape;
        ThreadPlacement placement;
    };
    std::optional<Overhang> overhang;

    bool hasThread() const { return explanation && explanation->threadNumber >= 0; }
    // Null for a file that is not the author's own.
    const SourceFile* file(int number) const {
        for (std::size_t i = 0; files && i < files->size(); ++i) {
            if ((*files)[i].number == number) return &(*files)[i];
        }
        return nullptr;
    }
};

// The reads that feed the value, or all of them if none does: one for each pixel.
std::vector<const Read*> distinctReads(const Explanation& explanation);
// A local of the current frame, a member of one ("sum.x"), or a watch. Null if there is none.
const VariableView* findVariable(const DebugView& debug, std::string_view path);

}  // namespace warploupe::session
