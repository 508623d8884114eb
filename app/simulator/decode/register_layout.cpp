#include "simulator/decode/register_layout.hpp"

#include <array>

namespace warploupe::sim {

using Kind = ptx::Operand::Kind;

std::vector<bool> findBranchTargets(const ptx::Function& function) {
    std::vector<bool> isTarget(function.instructions.size() + 1);
    for (const ptx::Instruction& instruction : function.instructions) {
        for (const ptx::Operand& operand : instruction.operands) {
            if (operand.kind == Kind::Label) isTarget[operand.index] = true;
        }
    }
    return isTarget;
}

std::vector<RegisterLife> findLives(const ptx::Function& function) {
    const std::vector<bool> isTarget = findBranchTargets(function);
    std::vector<RegisterLife> lives(function.registers.size());
    int runStart = 0;
    for (int i = 0; i < std::ssize(function.instructions); ++i) {
        const ptx::Instruction& instruction = function.instructions[i];
        if (isTarget[i]) runStart = i;
        forEachRegister(instruction, [&](int index, RegisterUse use) {
            RegisterLife& life = lives[index];
            if (life.first < 0) life = {.first = i, .temporary = use == RegisterUse::Write};
            life.last = i;
            ++(use == RegisterUse::Read ? life.reads : life.writes);
            if (use != RegisterUse::Read) life.writtenAt = i;
            if (instruction.traits.is(ptx::Operation::Shuffle) && instruction.operands.size() > 1) {
                const ptx::Operand& value = instruction.operands[1];
                life.isShuffled = life.isShuffled || (value.kind == Kind::Register && value.index == index);
            }
            life.temporary = life.temporary && life.first >= runStart && !life.isShuffled;
        });
    }
    return lives;
}

void layOutRegisters(Routine& routine, const std::vector<RegisterLife>& lives) {
    const ptx::Function& function = *routine.function;
    std::vector<std::vector<int>> born(function.instructions.size());
    std::vector<std::vector<int>> dying(function.instructions.size());
    for (int index = 0; index < std::ssize(lives); ++index) {
        if (lives[index].first >= 0) born[lives[index].first].push_back(index);
        if (lives[index].temporary) dying[lives[index].last].push_back(index);
    }
    std::array<std::vector<Word>, 3> unused;  // By width.
    routine.registerPlanes.assign(function.registers.size(), 0);
    routine.planes = 0;
    for (std::size_t i = 0; i < born.size(); ++i) {
        for (const int index : born[i]) {
            std::vector<Word>& spare = unused[planesOfRegister(function, index)];
            if (lives[index].temporary && !spare.empty()) {
                routine.registerPlanes[index] = spare.back();
                spare.pop_back();
            } else {
                routine.registerPlanes[index] = routine.planes;
                routine.planes += planesOfRegister(function, index);
            }
        }
        for (const int index : dying[i])
            unused[planesOfRegister(function, index)].push_back(routine.registerPlanes[index]);
    }
}

}  // namespace warploupe::sim
