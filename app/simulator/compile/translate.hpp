#pragma once

#include "simulator/compile/compiled_kernel.hpp"

namespace warploupe::sim {

class ConstantPool;

// The code for the kernel's own routine. It has no `enter` if the system gives no memory that code may run from.
MachineCode translate(const CompiledKernel& kernel, ConstantPool& pool);

}  // namespace warploupe::sim
