#pragma once

#include "session/commands.hpp"
#include "session/workspace.hpp"

namespace warploupe::ui {

ExportRun proposeRun(const Settings& settings);
// Two lines of controls, above the file browser's name box. Choosing the format changes the name's extension.
void drawRunOptions(ExportRun& run, std::string& name, const Settings& settings);

}  // namespace warploupe::ui
