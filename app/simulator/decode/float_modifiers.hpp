#pragma once

// Rounding, .ftz and .sat. A floating-point handler is written for the plain case, and these are wrapped around it.

#include <cmath>
#include <cstdint>

#include "simulator/decode/decoder.hpp"

namespace warploupe::sim {

// Takes .rn, .rz, .rm, .rp, .ftz and .sat, and wraps the handler that has been emitted if any of them matters.
void takeFloatModifiers(Decoder& in, Type result, Type sources);

inline double fromHalf(std::uint32_t bits) { return std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)); }

template <typename Real>
std::uint32_t toHalf(Real value) {
    return std::isnan(value) ? 0x7fff : std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
}

}  // namespace warploupe::sim
