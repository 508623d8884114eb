#include "labs/code/lab.hpp"
#include "labs/program/lab.hpp"
#include "labs/smoothing/lab.hpp"
#include "labs/texture/lab.hpp"
#include "labs/wavelets/lab.hpp"

namespace warploupe {

std::span<const Lab* const> allLabs() {
    static const std::array labs{&smoothingLab(), &waveletLab(), &textureLab(), &codeLab(), &programLab()};
    return labs;
}

}  // namespace warploupe
