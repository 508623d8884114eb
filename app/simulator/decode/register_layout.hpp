#pragma once

// Where a function's registers are used, and which planes they get.

#include "simulator/decode/program.hpp"

namespace warploupe::sim {

enum class RegisterUse : std::uint8_t { Read, Write, GuardedWrite };

// Calls visit(register, use), for what an instruction reads before what it writes.
template <typename Visit>
void forEachRegister(const ptx::Instruction& instruction, const Visit& visit) {
    const auto walk = [&](const auto& self, const ptx::Operand& operand, RegisterUse use) -> void {
        if (operand.kind == ptx::Operand::Kind::Register) visit(operand.index, use);
        for (const ptx::Operand& item : operand.items) self(self, item, use);
    };
    if (instruction.guard) walk(walk, *instruction.guard, RegisterUse::Read);
    const RegisterUse write = instruction.guard ? RegisterUse::GuardedWrite : RegisterUse::Write;
    for (std::size_t i = instruction.operands.size(); i-- > 0;)
        walk(walk, instruction.operands[i], i == 0 && instruction.traits.hasResult ? write : RegisterUse::Read);
}

struct RegisterLife {
    int first = -1;  // The first and the last instruction that mention it.
    int last = -1;
    int reads = 0;
    int writes = 0;
    int writtenAt = -1;       // The last instruction that writes it.
    bool isShuffled = false;  // Other lanes read it, even lanes' that have not written it.
    bool temporary = false;   // Written before it is read, and dead by the next label. It may share its planes.
};

// For each instruction, and for the function's end, whether a branch leads there.
std::vector<bool> findBranchTargets(const ptx::Function& function);

std::vector<RegisterLife> findLives(const ptx::Function& function);

inline int planesOfRegister(const ptx::Function& function, int index) {
    return ptx::sizeOf(function.registers[index].type) > 4 ? 2 : 1;
}

// Gives each register its planes. PTX takes a new register for every result, so an unrolled kernel has thousands, which
// would not fit the host's cache unless the temporary ones shared planes.
void layOutRegisters(Routine& routine, const std::vector<RegisterLife>& lives);

}  // namespace warploupe::sim
