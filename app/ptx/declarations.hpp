#pragma once

// The parts of PTX's grammar that need no knowledge of the names in scope.

#include <optional>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

namespace warploupe::ptx {

// For ".global", ".const", ".shared", ".local" and ".param".
std::optional<Space> declaredSpace(std::string_view token);

// ".u32". The bf16 types are storage here, and count as b16 and b32.
std::optional<Type> declaredType(std::string_view token);

// Everything from the state space to the end of the initial value: ".const .align 4 .b8 table[8] = {1, 2}".
Variable parseVariable(Lexer& lexer);

// Names are left as Kind::Name, for the caller to resolve.
Operand parseOperand(Lexer& lexer, int depth = 0);

}  // namespace warploupe::ptx
