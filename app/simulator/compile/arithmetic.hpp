#pragma once

#include <map>
#include <string>

namespace warploupe::sim {

// Every arithmetic opcode that has machine code of its own. With each is a letter for its result and for each source:
// p, h, r or d for a register of 1, 16, 32 or 64 bits.
std::map<std::string, std::string> compiledArithmetic();

}  // namespace warploupe::sim
