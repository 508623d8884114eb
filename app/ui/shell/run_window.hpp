#pragma once

#include <array>
#include <optional>
#include <string>

#include "compiler/nvcc.hpp"
#include "image/samples.hpp"
#include "labs/settings.hpp"
#include "session/code/document.hpp"

namespace warploupe::ui {

struct WindowOptions {
    std::string file;  // Empty for the sample.
    Sample sample = Sample::Scene;
    const Lab* lab = &firstLab();
    std::optional<std::array<int, 2>> size;
    CompileOptions compile;
    session::ProgramInput input;
    bool resumes = false;  // Nothing was asked for, so the last workspace comes back.
    bool listensToGdb = false;
    bool interop = true;
    std::string screenshot;   // If given: save the window once it is idle, and end.
    std::string description;  // If given: keep this file up to date with ui/widgets/landmarks.hpp's JSON.
};

// Returns when the window is closed, with the exit status: 0, or that of the signal which asked it to end.
int runWindow(Device& device, const WindowOptions& options);

}  // namespace warploupe::ui
