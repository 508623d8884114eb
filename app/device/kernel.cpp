#include "device/kernel.hpp"

#include "base/cancellation.hpp"
#include "base/platform.hpp"
#include "base/resources.hpp"
#include "ptx/debug_info.hpp"
#include "ptx/parser.hpp"
#include "simulator/decode/program.hpp"

namespace warploupe {
namespace {

std::string embeddedSource(const std::string& path) {
    return path.find("/kernels/") != std::string::npos ? std::string(resource(fileNameOf(path))) : std::string();
}

}  // namespace

struct KernelModule::Parsed {
    ptx::Module module;
    std::map<std::string, const ptx::Function*, std::less<>> kernels;
    std::map<const ptx::Function*, sim::Program> programs;
    std::optional<ptx::DebugInfo> debugInfo;
};

KernelModule::KernelModule(Code code) : code_(std::move(code)) {}
KernelModule::~KernelModule() = default;

const std::string& KernelModule::debugPtx(const std::stop_token& stop) const {
    if (!code_.compileDebug) return code_.debugPtx;
    std::unique_lock lock(compiling_, std::try_to_lock);
    while (!lock && !lock.try_lock_for(std::chrono::milliseconds(20))) throwIfStopped(stop);
    if (compiledDebugPtx_.empty()) compiledDebugPtx_ = code_.compileDebug(stop);
    return compiledDebugPtx_;
}

// The wait for the -G code comes before the lock, so that it keeps nobody from the optimised code.
KernelModule::Parsed& KernelModule::parsed(Build build) const {
    const std::string& text = build == Build::Debug ? debugPtx() : code_.optimisedPtx;
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<Parsed>& entry = parsed_[build];
    if (entry) return *entry;
    ptx::Module numbering;
    numbering.variables.resize(code_.firstVariable.value_or(0));
    if (build == Build::Debug && code_.firstVariable) {
        const ptx::Module& optimised = ptx(Build::Optimised);
        numbering.variables = optimised.variables;
        numbering.variables.resize(std::max(optimised.variables.size(), firstDebugVariable));
        for (const ptx::Function& function : optimised.functions) numbering.functions.push_back({function.name});
    }
    entry = std::make_unique<Parsed>(ptx::parse(text, numbering));
    return *entry;
}

const ptx::Module& KernelModule::ptx(Build build) const { return parsed(build).module; }

const ptx::Function& KernelModule::function(std::string_view kernel, Build build) const {
    Parsed& entry = parsed(build);
    const std::scoped_lock lock(mutex_);
    auto found = entry.kernels.find(kernel);
    if (found == entry.kernels.end()) found = entry.kernels.emplace(kernel, &entry.module.kernel(kernel)).first;
    return *found->second;
}

const sim::Program& KernelModule::program(std::string_view kernel, Build build) const {
    const ptx::Function& entry = function(kernel, build);
    const std::scoped_lock lock(mutex_);
    return parsed(build).programs.try_emplace(&entry, ptx(build), entry).first->second;
}

const ptx::DebugInfo& KernelModule::debugInfo() const {
    Parsed& entry = parsed(Build::Debug);
    const std::scoped_lock lock(mutex_);
    return entry.debugInfo ? *entry.debugInfo : entry.debugInfo.emplace(entry.module);
}

Kernel builtInKernel(const std::string& file, std::string name) {
    static std::mutex mutex;
    static std::map<std::string, std::shared_ptr<const KernelModule>> modules;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<const KernelModule>& module = modules[file];
    if (!module) {
        module = std::make_shared<KernelModule>(KernelModule::Code{std::string(resource(file + ".ptx")),
                                                                   std::string(resource(file + ".debug.ptx")),
                                                                   resource(file + ".fatbin"), embeddedSource});
    }
    return {module, std::move(name)};
}

}  // namespace warploupe
