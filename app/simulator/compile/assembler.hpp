#pragma once

// What the parts of the translator share. A plane's 32 lanes are four quarters, each of which fills an AVX2 register.
//
// Compiled code keeps the banks in rbx, r12, rbp and r13, the MachineState in r14 and the Warp in r15.
// ymm0 to ymm7 hold the last two results, and every other register is scratch.

#include <xbyak/xbyak.h>

#include <deque>
#include <functional>

#include "simulator/compile/compiled_kernel.hpp"
#include "simulator/decode/decoder.hpp"

namespace warploupe::sim {

inline constexpr int quarters = 4;

class Assembler final : public Xbyak::CodeGenerator {
public:
    using Label = Xbyak::Label;
    using Ymm = Xbyak::Ymm;

    Assembler(const CompiledKernel& source, ConstantPool& constants);

    const Xbyak::Reg64& bankRegister(Bank bank) const { return *std::array{&rbx, &r12, &rbp, &r13}[bank]; }
    Xbyak::RegExp addressOf(Slot slot) const { return bankRegister(slot.bank) + slot.plane * sizeof(Lanes); }
    Xbyak::Address quarterOf(Slot slot, int quarter) const { return yword[addressOf(slot) + quarter * 32]; }
    Xbyak::Address activeLanes(int quarter) const {
        return yword[r14 + offsetof(MachineState, activeLanes) + quarter * 32];
    }
    // The word in eight lanes.
    Xbyak::Address constant(Word word) { return quarterOf(pool.add(word), 0); }

    // The register that holds a quarter: that of the last result, or else `spare`, which it is loaded into.
    Ymm read(Slot slot, int quarter, const Ymm& spare);
    // Where a quarter of the result that is being made belongs. It is never one that read() returns.
    Ymm resultRegister(int quarter) const { return Ymm((lastResultSet_ ^ 1) * quarters + quarter); }
    // Stores the active lanes. It uses ymm15.
    void write(Slot slot, int quarter, const Ymm& value);
    // The result registers now hold this plane.
    void finishResult(Slot slot);
    // For wherever the code can be reached with other contents in the registers.
    void forgetResult() { lastResult_.reset(); }

    // Calls the interpreter for one instruction. No vector register survives that.
    void interpret(int pc);
    // A label whose code `emit` makes later, away from the usual path. That code starts with no result in registers.
    Label& seldom(std::function<void()> emit);
    Label& newLabel() { return labels_.emplace_back(); }
    void emitSeldomCode();

    const CompiledKernel& kernel;
    ConstantPool& pool;
    Label interpreter;        // Takes the program counter in esi.
    bool hasAllLanes = true;  // Which of the kernel's two versions is being made.

private:
    std::optional<Slot> lastResult_;
    int lastResultSet_ = 0;
    std::deque<Label> labels_;
    std::deque<std::pair<Label*, std::function<void()>>> postponed_;
};

// Whether the instruction is arithmetic that emitArithmetic can take.
bool isCompiledArithmetic(const Program& program, int pc);
// Without `stores`, the result is left only in registers, for the next instruction.
void emitArithmetic(Assembler& code, int pc, bool stores);

// Returns false, having made no code, unless the instruction is a load or a store that windows can serve.
bool emitAccess(Assembler& code, int pc);

}  // namespace warploupe::sim
