#pragma once

#include <string>

namespace warploupe::session {

// Four significant digits, and words for what is not a number.
std::string formatValue(double value);

}  // namespace warploupe::session
