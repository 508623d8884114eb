#pragma once

// The lab "My code": a user's kernel on the open image.

#include "labs/code/code_report.hpp"
#include "labs/lab.hpp"

namespace warploupe {

const Lab& codeLab();

}  // namespace warploupe
