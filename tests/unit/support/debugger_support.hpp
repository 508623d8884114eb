#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <numeric>

#include "analysis/debugger/debugger.hpp"
#include "device/sim/simulated_device.hpp"
#include "labs/code/user_launch.hpp"
#include "support.hpp"

namespace warploupe::test {

// `count` ints, from `first` upwards.
inline BufferPtr ramp(Device& device, int count, int first = 0) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), first);
    BufferPtr buffer = device.allocate(Layout::packed(count, 1, {Scalar::S32}));
    device.write(*buffer, buffer->layout.bounds(), values.data());
    return buffer;
}

// For a kernel that takes (const int* in, int* out). in[i] is 100 + i.
inline StepPtr runOnRamp(Device& device, const char* file, const char* kernel, const Grid& grid, int count = 256) {
    const Launch launch{
        testKernel(file, kernel),
        grid,
        {Argument::input("in", ramp(device, count, 100)), Argument::output("out", ramp(device, count))}};
    return runOnCopies(device, launch, {});
}

// The first line of the kernel's file that holds this text.
inline SourceLine lineWith(const Kernel& kernel, const std::string& text) {
    const SourceFile file = sourceFilesOf(kernel).at(0);
    REQUIRE(file.text.find(text) != std::string::npos);
    return {file.number, 1 + static_cast<int>(std::ranges::count(file.text.substr(0, file.text.find(text)), '\n'))};
}

// The one that ends in the comment "// mark".
inline SourceLine marked(const Kernel& kernel, const std::string& mark) {
    return lineWith(kernel, "// " + mark + "\n");
}

inline VariableView named(const std::vector<VariableView>& variables, const std::string& name) {
    const auto found = std::ranges::find(variables, name, &VariableView::name);
    return found == variables.end() ? VariableView{name, "", "absent"} : *found;
}

inline VariableView local(const DebugViewPtr& view, const std::string& name) {
    return named(view->frames.at(view->currentFrame).locals, name);
}

}  // namespace warploupe::test
