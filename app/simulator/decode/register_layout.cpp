#include "simulator/decode/register_layout.hpp"

#include <array>

namespace warploupe::sim {
namespace {

using Kind = ptx::Operand::Kind;

// Calls visit(register, isWritten), for what an instruction reads before what it writes.
template <typename Visit>
void forEachRegister(const ptx::Instruction& instruction, const Visit& visit) {
    const auto walk = [&](const auto& self, const ptx::Operand& operand, bool written) -> void {
        if (operand.kind == Kind::Register) visit(operand.index, written);
        for (const ptx::Operand& item : operand.items) self(self, item, written && operand.kind != Kind::Address);
    };
    if (instruction.guard) walk(walk, *instruction.guard, false);
    // A result that a guard may skip counts as read, since its old value lives on.
    const bool writes = !instruction.guard && instruction.traits.hasResult;
    for (std::size_t i = instruction.operands.size(); i-- > 0;) walk(walk, instruction.operands[i], writes && i == 0);
}

struct Life {
    int first = -1;
    int last = -1;
    bool temporary = false;  // Written before it is read, and dead by the next label.
};

std::vector<Life> findLives(const ptx::Function& function) {
    std::vector<bool> isTarget(function.instructions.size() + 1);
    for (const ptx::Instruction& instruction : function.instructions) {
        for (const ptx::Operand& operand : instruction.operands) {
            if (operand.kind == Kind::Label) isTarget[operand.index] = true;
        }
    }
    std::vector<Life> lives(function.registers.size());
    int runStart = 0;
    for (int i = 0; i < std::ssize(function.instructions); ++i) {
        if (isTarget[i]) runStart = i;
        forEachRegister(function.instructions[i], [&](int index, bool written) {
            Life& life = lives[index];
            if (life.first < 0) life = {i, i, written};
            life.last = i;
            life.temporary = life.temporary && life.first >= runStart;
        });
    }
    return lives;
}

}  // namespace

void layOutRegisters(Routine& routine, bool reuse) {
    const ptx::Function& function = *routine.function;
    std::vector<Life> lives = findLives(function);
    const auto width = [&](int index) { return ptx::sizeOf(function.registers[index].type) > 4 ? 2 : 1; };
    std::array<std::vector<Word>, 3> unused;  // By width.
    routine.registerPlanes.resize(function.registers.size());
    for (int i = 0; i < std::ssize(function.instructions); ++i) {
        forEachRegister(function.instructions[i], [&](int index, bool) {
            if (lives[index].first != i) return;
            lives[index].first = -1;
            std::vector<Word>& spare = unused[width(index)];
            if (lives[index].temporary && !spare.empty()) {
                routine.registerPlanes[index] = spare.back();
                spare.pop_back();
            } else {
                routine.registerPlanes[index] = routine.planes;
                routine.planes += width(index);
            }
        });
        forEachRegister(function.instructions[i], [&](int index, bool) {
            if (!reuse || !lives[index].temporary || lives[index].last != i) return;
            lives[index].last = -1;
            unused[width(index)].push_back(routine.registerPlanes[index]);
        });
    }
}

}  // namespace warploupe::sim
