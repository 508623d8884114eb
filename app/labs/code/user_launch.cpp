#include "labs/code/user_launch.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "analysis/replay/differences.hpp"
#include "labs/code/arguments.hpp"
#include "labs/code/parameter_names.hpp"
#include "simulator/decode/program.hpp"

namespace warploupe {
namespace {

using Kind = ptx::DataType::Kind;

bool hasGlobalAtomics(const sim::Program& program) {
    return std::ranges::any_of(program.routines, [](const sim::Routine& routine) {
        return std::ranges::any_of(routine.function->instructions, [](const ptx::Instruction& instruction) {
            return instruction.traits.is(ptx::Operation::Atomic) && instruction.traits.space != ptx::Space::Shared;
        });
    });
}

// With both a width and a pitch among the arguments, the columns between them are padding.
int usedColumnsOf(const Launch& launch, const Layout& layout) {
    int width = 0;
    bool pitched = false;
    for (const Argument& argument : launch.arguments) {
        if (argument.value.size() != 4 && argument.value.size() != 8) continue;
        int value = 0;
        std::memcpy(&value, argument.value.data(), sizeof(value));
        const ParameterRole role = roleOfName(argument.name);
        if (role == ParameterRole::Width) width = std::max(width, value);
        pitched = pitched || (role == ParameterRole::Pitch &&
                              (value == layout.width || value == static_cast<int>(layout.pitchBytes())));
    }
    return pitched ? width : 0;
}

void copyArgument(Device& device, UserLaunch& user, std::size_t index, const ptx::DataType& type,
                  const UserSettings& settings) {
    Argument& argument = user.launch.arguments[index];
    const Launch& origin = settings.origin->launch;
    const Argument* copied = argumentNamed(origin, argument.name);
    if (copied == nullptr || (copied->buffer ? copied->texture.has_value() != type.isTexture || type.bytes != 8
                                             : copied->value.size() != type.bytes))
        throw Error("The built-in kernel has no such parameter to copy.");
    const std::string name = argument.name;
    argument = *copied;
    argument.name = name;
    if (!argument.buffer) return;
    if (argument.texture) argument.texture->sampler = settings.sampler;
    const Layout& layout = argument.buffer->layout;
    user.shapes[index] = {isFloat(layout.format.scalar) ? "f4" : "u1"};
    if (std::ranges::count(origin.arguments, copied->buffer, &Argument::buffer) > 1) {
        user.launch.order = user.launch.order.value_or(BlockOrder::Forward);
    } else if (argument.isOutput) {
        argument.buffer = device.allocate(layout);
        device.write(*argument.buffer, layout.bounds(), Bytes(layout.bytes()).data());
        user.empties.push_back({static_cast<int>(index)});
    }
}

void bindConstants(UserLaunch& user, const UserSettings& settings) {
    for (const ptx::SourceVariable* variable : settableConstants(user.launch.kernel)) {
        const auto given = settings.arguments.find(variable->name);
        if (given == settings.arguments.end()) continue;
        try {
            if (given->second != "copied" || !settings.origin) {
                user.launch.constants.push_back({variable->name, plainValue(*variable->type, given->second)});
                continue;
            }
        } catch (const Error& error) {
            throw Error("The constant '{}': {}", variable->name, error.what());
        }
        for (const Constant& constant : settings.origin->launch.constants) {
            if (constant.name == variable->name) user.launch.constants.push_back(constant);
        }
    }
}

void bindArgument(Device& device, UserLaunch& user, std::size_t index, const ptx::DataType& type,
                  const std::string& text, const UserSettings& settings) {
    const Sampler& sampler = settings.sampler;
    Argument& argument = user.launch.arguments[index];
    if (text == "copied" && settings.origin) return copyArgument(device, user, index, type, settings);
    if (type.kind != Kind::Pointer && !type.isTexture) {
        argument.value = plainValue(type, text);
        return;
    }
    argument.isOutput = !type.isTexture && !type.element->isConst;
    if (text.starts_with('@')) {
        const int other = user.bufferNamed(text.substr(1));
        if (type.isTexture) argument.texture = user.launch.arguments[other].texture.value_or(TextureView{sampler});
        argument.buffer = user.launch.arguments[other].buffer;
        user.shapes[index] = user.shapes[other];
        user.launch.order = user.launch.order.value_or(BlockOrder::Forward);
        return;
    }
    HostBuffer host = type.isTexture ? textureValue(user.launch.kernel.program(), sampler, text, settings.image.get())
                                     : pointerValue(*type.element, text, settings.image.get());
    if (text.starts_with("empty:")) user.empties.push_back({static_cast<int>(index)});
    argument.texture = host.texture;
    argument.buffer = device.allocate(host.layout);
    device.write(*argument.buffer, host.layout.bounds(), host.array.data.data());
    user.shapes[index] = {host.array.dtype, host.array.axes};
}

}  // namespace

int UserLaunch::bufferNamed(const std::string& name) const {
    const auto found = std::ranges::find(launch.arguments, name, &Argument::name);
    if (found == launch.arguments.end() || !found->buffer)
        throw Error("{} has no buffer called '{}'. Name a pointer or texture parameter.", launch.kernel.name, name);
    return static_cast<int>(found - launch.arguments.begin());
}

std::vector<const ptx::SourceVariable*> parametersOf(const Kernel& kernel) {
    const ptx::Function& function = kernel.function(Build::Debug);
    std::vector<const ptx::SourceVariable*> parameters = kernel.module->debugInfo().parametersOf(function);
    if (parameters.size() != function.parameters.size()) throw Error("Give every parameter of {} a name.", kernel.name);
    return parameters;
}

std::vector<const ptx::SourceVariable*> settableConstants(const Kernel& kernel) {
    const sim::Program& program = kernel.program(Build::Debug);
    std::vector<const ptx::SourceVariable*> constants;
    for (const ptx::SourceVariable& global : kernel.module->debugInfo().globals) {
        if (global.storage.empty() || global.storage[0].kind != ptx::Storage::Kind::Variable) continue;
        const ptx::Variable& variable = program.module.variables[global.storage[0].index];
        if (variable.space == ptx::Space::Constant && variable.initial.empty() && variable.name == global.name &&
            program.variableAddresses[global.storage[0].index] != 0)
            constants.push_back(&global);
    }
    return constants;
}

const Argument* argumentNamed(const Launch& launch, const std::string& name) {
    const std::vector<const ptx::SourceVariable*> parameters = parametersOf(launch.kernel);
    const auto found = std::ranges::find(parameters, name, &ptx::SourceVariable::name);
    return found == parameters.end() ? nullptr : &launch.arguments[found - parameters.begin()];
}

UserLaunch prepareLaunch(Device& device, const Kernel& kernel, const UserSettings& settings) {
    const std::vector<const ptx::SourceVariable*> parameters = parametersOf(kernel);
    UserLaunch user{{kernel, settings.grid}, std::vector<TypedArray>(parameters.size())};
    user.launch.order = settings.order || settings.seed == 0 ? settings.order : BlockOrder::Shuffled;
    user.launch.limits = {true, settings.seed, settings.budget};
    std::string all;
    for (const ptx::SourceVariable* parameter : parameters) {
        user.launch.arguments.emplace_back().name = parameter->name;
        all += fmt::format("{}{} {}", all.empty() ? "" : ", ", parameter->type->name, parameter->name);
    }
    for (const auto& [name, text] : settings.arguments) {
        if (std::ranges::count(user.launch.arguments, name, &Argument::name) == 0 &&
            std::ranges::count(settableConstants(kernel), name, &ptx::SourceVariable::name) == 0)
            throw Error("There is no parameter '{}' in {}({}).", name, kernel.name, all);
    }
    for (const bool aliases : {false, true}) {
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            const std::string& name = parameters[i]->name;
            const auto given = settings.arguments.find(name);
            if (given == settings.arguments.end())
                throw Error("The parameter '{0}' of {1}({2}) has no value. Add --arg {0}=VALUE.", name, kernel.name,
                            all);
            try {
                if (given->second.starts_with('@') == aliases)
                    bindArgument(device, user, i, *parameters[i]->type, given->second, settings);
            } catch (const Error& error) {
                throw Error("The argument '{}': {}", name, error.what());
            }
        }
    }
    bindConstants(user, settings);
    // A fixed order makes the result, its writers and a replay agree.
    if (hasGlobalAtomics(kernel.program())) user.launch.order = user.launch.order.value_or(BlockOrder::Forward);
    for (EmptyArgument& empty : user.empties)
        empty.usedColumns = usedColumnsOf(user.launch, user.launch.arguments[empty.argument].buffer->layout);
    return user;
}

StepPtr runOnCopies(Device& device, const Launch& launch, const std::function<Writers(const Launch&)>& run) {
    Launch working = launch;
    std::map<BufferPtr, BufferPtr> copies;
    for (const Argument& argument : launch.arguments) {
        if (argument.isOutput && !copies.contains(argument.buffer))
            copies[argument.buffer] = device.clone(*argument.buffer);
    }
    Step step{launch};
    for (Argument& argument : working.arguments) {
        if (copies.contains(argument.buffer)) argument.buffer = copies[argument.buffer];
        step.results.push_back(argument.buffer);
    }
    step.writers = run ? run(working) : device.runRecording(working, {});
    return std::make_shared<Step>(std::move(step));
}

std::int64_t countDifferences(const UserLaunch& user, const Step& a, const Step& b) {
    std::int64_t count = 0;
    for (std::size_t i = 0; i < a.results.size(); ++i) {
        if (a.launch.arguments[i].isOutput)
            count += countDifferingScalars(user.shapes[i].dtype[0] == 'f', *a.results[i], *b.results[i]);
    }
    return count;
}

std::vector<Finding> findingsOf(const std::vector<Diagnostic>& diagnostics, bool errors) {
    std::vector<Finding> findings;
    for (const Diagnostic& each : diagnostics) {
        if (each.isError != errors) continue;
        findings.push_back({errors ? "compile-error" : "compiler-warning", each.file,
                            each.line > 0 ? std::vector{each.line} : std::vector<int>{}, each.text, each.detail});
    }
    return findings;
}

}  // namespace warploupe
