#include "device/kernel.hpp"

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

KernelModule::Parsed& KernelModule::parsed(Build build) const {
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<Parsed>& entry = parsed_[build];
    if (entry) return *entry;
    ptx::Module numbering;
    numbering.variables.resize(code_.firstVariable.value_or(0));
    const bool followsDebug = build == Build::Optimised && code_.firstVariable;
    entry = std::make_unique<Parsed>(ptx::parse(build == Build::Debug ? code_.debugPtx : code_.optimisedPtx,
                                                followsDebug ? ptx(Build::Debug) : numbering));
    return *entry;
}

const ptx::Module& KernelModule::ptx(Build build) const { return parsed(build).module; }

const ptx::Function& KernelModule::function(std::string_view kernel, Build build) const {
    const std::scoped_lock lock(mutex_);
    Parsed& entry = parsed(build);
    auto found = entry.kernels.find(kernel);
    if (found == entry.kernels.end()) found = entry.kernels.emplace(kernel, &entry.module.kernel(kernel)).first;
    return *found->second;
}

const sim::Program& KernelModule::program(std::string_view kernel, Build build) const {
    const std::scoped_lock lock(mutex_);
    const ptx::Function& entry = function(kernel, build);
    return parsed(build).programs.try_emplace(&entry, ptx(build), entry).first->second;
}

const ptx::DebugInfo& KernelModule::debugInfo() const {
    const std::scoped_lock lock(mutex_);
    Parsed& entry = parsed(Build::Debug);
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
