#pragma once

// Comparing facts with what a lesson or a student says.

#include "session/workspace.hpp"

namespace warploupe::session {

// Those that begin another come after it.
inline constexpr std::array relations{"!=", "<=", ">=", "=", "<", ">", "contains"};

bool allHold(Device& device, const Workspace& workspace, const std::vector<Check>& checks);

// What a student may mean by a number as typed: "0.5", "0,5", "1,024" or "1/9". Empty if it is no number.
std::vector<double> readingsOf(std::string_view typed);

}  // namespace warploupe::session
