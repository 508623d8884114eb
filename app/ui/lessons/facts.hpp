#pragma once

// What a lesson can ask of the live workspace: any setting, and the facts that docs/lesson-reference.md lists.

#include "ui/workspace.hpp"

namespace warploupe::ui {

// Those that begin another come after it.
inline constexpr std::array relations{"!=", "<=", ">=", "=", "<", ">", "contains"};

// "thread.lane", or "local(x)". Throws unless there is one of that name.
void requireFact(std::string_view name);
// Nothing while the workspace has no such thing, such as a thread's lane while no thread is selected.
std::optional<std::string> factOf(Device& device, const Workspace& workspace, std::string_view name);
bool allHold(Device& device, const Workspace& workspace, const std::vector<Check>& checks);

// What a student may mean by a number as typed: "0.5", "0,5", "1,024" or "1/9". Empty if it is no number.
std::vector<double> readingsOf(std::string_view typed);

std::vector<std::string> factNames();

}  // namespace warploupe::ui
