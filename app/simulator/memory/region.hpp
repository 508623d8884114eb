#pragma once

// The simulated address space. Every array lies far from every other, so an overrun never lands in a neighbour, and
// an address alone tells which array was meant.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ptx/module.hpp"

namespace warploupe::sim {

using Address = std::uint64_t;
using ptx::Space;

// Shared and local addresses have 32 bits. These make them generic.
inline constexpr Address sharedWindow = Address{1} << 32;
inline constexpr Address localWindow = Address{2} << 32;
// A function's address is this plus its index in the module.
inline constexpr Address functionWindow = Address{3} << 32;
// What kernels allocate lies from here up.
inline constexpr Address heapWindow = Address{1} << 62;

// Each shared array starts in the middle of a slot of 4 MB, and each other array in the middle of one of 64 GB.
inline constexpr int sharedSlotBits = 22;
inline constexpr int slotBits = 36;
inline constexpr Address slotStart(int slot, int bits) { return (2 * static_cast<Address>(slot) + 1) << (bits - 1); }

inline constexpr int parameterSlot = 1;      // Slot 0 holds null and the windows.
inline constexpr int firstVariableSlot = 2;  // The module's variables in order, then the buffers.

// The bytes of a buffer that is not in host memory as a whole. No aligned access of 16 bytes spans two pages.
class Pages {
public:
    virtual ~Pages() = default;
    virtual std::byte* at(std::size_t offset, bool forWriting) = 0;
};

// One array: a buffer, a variable, the kernel's parameters, or a thread's stack.
struct Region {
    std::string_view name;
    Space space = Space::Generic;  // Generic: there is nothing here.
    Address start = 0;
    std::size_t bytes = 0;
    std::byte* data = nullptr;
    Pages* pages = nullptr;  // Instead of `data`.

    std::byte* at(std::size_t offset, bool forWriting) const {
        return pages != nullptr ? pages->at(offset, forWriting) : data + offset;
    }
};

}  // namespace warploupe::sim
