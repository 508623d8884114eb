#include "simulator/compile/assembler.hpp"

namespace warploupe::sim {
namespace {

// Room for both versions of the longest instruction. Pages that stay unused cost nothing.
constexpr std::size_t bytesPerInstruction = 4096;

}  // namespace

Assembler::Assembler(const CompiledKernel& source, ConstantPool& constants)
    : CodeGenerator((source.plan.steps.size() + 2) * bytesPerInstruction, Xbyak::DontSetProtectRWE),
      kernel(source),
      pool(constants) {
    setDefaultJmpNEAR(true);
}

Xbyak::Ymm Assembler::read(Slot slot, int quarter, const Ymm& spare) {
    if (slot == lastResult_) return Ymm(lastResultSet_ * quarters + quarter);
    vmovdqa(spare, quarterOf(slot, quarter));
    return spare;
}

void Assembler::write(Slot slot, int quarter, const Ymm& value) {
    if (hasAllLanes) return vmovdqa(quarterOf(slot, quarter), value);
    vpxor(ymm15, value, quarterOf(slot, quarter));
    vpand(ymm15, ymm15, activeLanes(quarter));
    vpxor(ymm15, ymm15, quarterOf(slot, quarter));
    vmovdqa(quarterOf(slot, quarter), ymm15);
}

void Assembler::finishResult(Slot slot) {
    lastResult_ = slot;
    lastResultSet_ ^= 1;
}

void Assembler::interpret(int pc) {
    mov(esi, pc);
    call(interpreter);
}

Xbyak::Label& Assembler::seldom(std::function<void()> emit) {
    return *postponed_.emplace_back(&newLabel(), std::move(emit)).first;
}

void Assembler::emitSeldomCode() {
    for (; !postponed_.empty(); postponed_.pop_front()) {
        forgetResult();
        L(*postponed_.front().first);
        postponed_.front().second();
    }
}

}  // namespace warploupe::sim
