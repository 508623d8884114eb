#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "ptx/module.hpp"

namespace warploupe {

namespace ptx {
struct DebugInfo;
}
namespace sim {
struct Program;
}

// Optimised code is what runs. Debug code (-G) is what a thread is stepped through, and what faults are judged on.
enum class Build { Optimised, Debug };

// One compiled .cu file. Its PTX is parsed and decoded on first use, from any thread.
class KernelModule {
public:
    struct Code {
        std::string optimisedPtx;
        std::string debugPtx;
        std::string_view fatbin;  // Empty if a card must compile the PTX.
        // The text of the source files that are the author's own, by the path that the PTX gives.
        std::function<std::string(const std::string& path)> readSource;
        // For a user's code, what the user calls each of those files.
        std::map<std::string, std::string> userPaths;
        // Set for a file of a whole program, where addresses outlive a launch. Both builds then give each variable and
        // function the same number, and the variables' numbers start here.
        std::optional<std::size_t> firstVariable;
        // Gives debugPtx if that is empty. It may take a minute, and throws Cancelled if it is stopped.
        std::function<std::string(const std::stop_token&)> compileDebug;
    };
    // In a program, the variables that only the -G build has are numbered from here, past the slots of buffers.
    static constexpr std::size_t firstDebugVariable = 1700;

    explicit KernelModule(Code code);
    ~KernelModule();
    KernelModule(const KernelModule&) = delete;
    KernelModule& operator=(const KernelModule&) = delete;

    // All that needs Build::Debug waits until that is compiled. Work that can be stopped calls this first.
    const std::string& debugPtx(const std::stop_token& stop = {}) const;
    const ptx::Module& ptx(Build build) const;
    const ptx::Function& function(std::string_view kernel, Build build) const;
    const sim::Program& program(std::string_view kernel, Build build) const;
    const ptx::DebugInfo& debugInfo() const;
    const Code& code() const { return code_; }

private:
    struct Parsed;
    Parsed& parsed(Build build) const;

    Code code_;
    mutable std::timed_mutex compiling_;
    mutable std::string compiledDebugPtx_;
    mutable std::recursive_mutex mutex_;
    mutable std::map<Build, std::unique_ptr<Parsed>> parsed_;
};

struct Kernel {
    std::shared_ptr<const KernelModule> module;
    std::string name;  // As the source spells it: "smoothTexture<float4>".

    const ptx::Function& function(Build build = Build::Optimised) const { return module->function(name, build); }
    const sim::Program& program(Build build = Build::Optimised) const { return module->program(name, build); }
};

// `file` is the name of a .cu under kernels/, without folder or extension.
Kernel builtInKernel(const std::string& file, std::string name);

}  // namespace warploupe
