#include "session/workspace.hpp"

namespace warploupe::session {

Setup Workspace::setup() const {
    const DebuggerPlace current{investigation.hasThread() && !selection ? investigation.explanation->threadNumber : -1,
                                investigation.debug ? investigation.debug->position : 0};
    return {settings, view, selection, debuggerGoal.value_or(current), compileOptions.card};
}

const Tile* Workspace::selectedTile() const {
    const Tile* tile = scene && selection ? scene->tile(selection->tile) : nullptr;
    return tile != nullptr && tile->image.buffer->layout.bounds().contains(selection->x, selection->y) ? tile : nullptr;
}

const Tile* Workspace::subject() const {
    if (const Tile* selected = selectedTile()) return selected;
    return scene ? scene->result() : nullptr;
}

const Tile* Workspace::tileWithStep() const {
    for (const Tile* tile : {selectedTile(), scene ? scene->result() : nullptr}) {
        if (tile != nullptr && tile->step) return tile;
    }
    return nullptr;
}

StepPtr Workspace::stepOnScreen() const {
    if (investigation.step) return investigation.step;
    if (const Tile* tile = tileWithStep()) return tile->step;
    return scene ? scene->step : nullptr;
}

const Verdict* Workspace::verdict() const { return scene && scene->isChecked ? scene->verdict.get() : nullptr; }

const Verdict* Workspace::verdictOnDocument() const {
    return document && document->isCompiled && scene && scene->products == products ? verdict() : nullptr;
}

void Workspace::fail(std::string cause) { notice = {Notice::Kind::Failure, std::move(cause)}; }

void Workspace::dropHint() {
    if (notice && notice->kind != Notice::Kind::Failure) notice.reset();
}

}  // namespace warploupe::session
