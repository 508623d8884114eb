#pragma once

// The lab "Program": a whole program's run, call by call.

#include "labs/lab.hpp"
#include "labs/program/program_report.hpp"
#include "labs/program/program_settings.hpp"

namespace warploupe {

const Lab& programLab();

}  // namespace warploupe
