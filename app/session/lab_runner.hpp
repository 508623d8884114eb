#pragma once

#include "labs/scene_maker.hpp"
#include "session/scheduler.hpp"
#include "session/workspace.hpp"

namespace warploupe::session {

// Changes the workspace's settings and products, and keeps its scene in step with them.
class LabRunner {
public:
    LabRunner(Device& device, Workspace& workspace, Scheduler& scheduler);

    // The zoom, the selection and so on follow, where the change calls for it.
    void change(Settings settings) { change(std::move(settings), workspace_.products); }
    void change(Settings settings, Products products);
    // Leaves the view and the selection as they are.
    void restore(Settings settings);
    void seek(int position);
    // Stops building. The settings go back to those of the scene on screen.
    void cancel();

    // Starts the work that can wait until the picture is up.
    void update();
    // The scene is that of the last request, or the request was given up.
    bool sceneIsCurrent() const;

private:
    void makeRunnable(Settings& settings, const Products& products);
    void buildIfChanged();
    void build();
    void revertToScene();
    void refine();
    void refreshHistogram();

    Device& device_;
    Workspace& workspace_;
    Scheduler& scheduler_;
    SceneMaker maker_;  // Only jobs of the kind Scene use it.

    std::pair<Settings, Products> requested_;
    int request_ = 0;   // Counts builds, to tell the newest from those that it replaced.
    int answered_ = 0;  // The newest that has ended.
    int refined_ = 0;
    std::string refinedTab_;
    BufferPtr histogramOf_;
};

}  // namespace warploupe::session
