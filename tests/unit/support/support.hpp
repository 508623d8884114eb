#pragma once

// The tests run in tests/, so "data/..." finds their files.

#include <memory>
#include <string>
#include <string_view>

#include "device/kernel.hpp"

namespace warploupe::test {

std::string_view resource(std::string_view name);

// `file` is the name of a .cu in tests/kernels, without its extension.
inline Kernel testKernel(const std::string& file, std::string name) {
    KernelModule::Code code{std::string(resource(file + ".ptx")), std::string(resource(file + ".debug.ptx"))};
    code.readSource = [](const std::string& path) { return std::string(resource(path.substr(path.rfind('/') + 1))); };
    return {std::make_shared<KernelModule>(std::move(code)), std::move(name)};
}

}  // namespace warploupe::test
