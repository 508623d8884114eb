#include "labs/code/proposals.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "analysis/launch_terms.hpp"
#include "analysis/replay/replay.hpp"
#include "base/text.hpp"
#include "labs/code/arguments.hpp"
#include "labs/code/formula.hpp"
#include "labs/code/parameter_names.hpp"
#include "simulator/decode/program.hpp"

namespace warploupe {
namespace {

using TypeKind = ptx::DataType::Kind;

bool mentionsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

bool readsSpecial(const sim::Program& program, std::initializer_list<sim::Word> planes) {
    return std::ranges::any_of(program.ops, [&](const sim::Op& op) {
        return op.operands[1].bank == sim::SpecialBank && std::ranges::count(planes, op.operands[1].plane) > 0;
    });
}

Control controlFor(const ptx::SourceVariable& variable) {
    const ptx::DataType& type = *variable.type;
    Control control{variable.name, type.name};
    control.kind = type.isTexture                   ? Control::Kind::Texture
                   : type.kind == TypeKind::Pointer ? Control::Kind::Buffer
                   : type.kind == TypeKind::Float   ? Control::Kind::Real
                   : type.isInteger()               ? Control::Kind::Integer
                                                    : Control::Kind::Other;
    if (type.kind == TypeKind::Bool) control.choices = {"false", "true"};
    for (const auto& [number, name] : type.enumerators) control.choices.push_back(name);
    if (!control.choices.empty()) control.kind = Control::Kind::Choice;
    return control;
}

// What the names and types of a kernel's parameters suggest.
class Guesser {
public:
    explicit Guesser(const Kernel& kernel)
        : kernel_(kernel),
          parameters_(parametersOf(kernel)),
          twoAxes_(readsSpecial(kernel.program(), {sim::ThreadIndex + 1, sim::BlockIndex + 1})) {
        for (const SourceFile& file : sourceFilesOf(kernel)) source_ += file.text;
    }

    std::string block() const {
        // A block is as large as its shared tile, less any halo.
        std::size_t side = twoAxes_ ? 16 : 256;
        for (const ptx::SourceScope& scope : kernel_.module->debugInfo().of(kernel_.function(Build::Debug)).scopes) {
            for (const ptx::SourceVariable& variable : scope.variables) {
                const ptx::DataType& type = *variable.type;
                const bool fits = type.kind == TypeKind::Array && (type.element->kind == TypeKind::Array) == twoAxes_;
                if (fits && isShared(variable) && type.count >= (twoAxes_ ? 4 : 32))
                    side = std::bit_floor(twoAxes_ ? std::min({type.count, type.element->count, std::size_t{32}})
                                                   : type.count);
            }
        }
        while (side > 1 && (twoAxes_ ? side * side : side) > static_cast<std::size_t>(kernel_.function().maxThreads))
            side /= 2;
        return twoAxes_ ? fmt::format("{0}, {0}", side) : std::to_string(side);
    }

    std::string grid(const std::vector<std::int64_t>& block) const {
        const auto covering = [](const char* size, std::int64_t each) {
            return fmt::format("({} + {}) / {}", size, each - 1, each);
        };
        return twoAxes_ ? covering("width", block[0]) + ", " + covering("height", block.size() > 1 ? block[1] : 1)
                        : covering("pixels", block[0]);
    }

    std::string valueOf(const ptx::SourceVariable& variable, const Control& control) const {
        const std::string name = lowerCase(variable.name);
        switch (control.kind) {
            case Control::Kind::Buffer: return buffer(variable);
            case Control::Kind::Texture: return mentionsAny(source_, {"<float4>", "<uchar4>"}) ? "image:4" : "image:1";
            case Control::Kind::Choice: return control.choices[0];
            case Control::Kind::Real:
                return mentionsAny(name, {"thresh", "alpha", "mix", "angle", "theta"}) ? "0.5"
                       : mentionsAny(name, {"gain", "contrast", "gamma"})              ? "1.5"
                                                                                       : "1";
            case Control::Kind::Integer: return integer(variable);
            default: break;
        }
        const bool weights = !variable.isParameter && variable.type->kind == TypeKind::Array;
        const std::size_t scalars = scalarsOf(*variable.type).size();
        if (weights && scalars > 0 && scalarsOf(*variable.type)[0].type->kind == TypeKind::Float)
            return fmt::format("box:{}", scalars);
        return fmt::format("{}", fmt::join(std::vector(scalars, 1), ","));
    }

private:
    bool isShared(const ptx::SourceVariable& variable) const {
        if (variable.storage.empty()) return false;
        const ptx::Storage& storage = variable.storage[0];
        const bool own = storage.kind == ptx::Storage::Kind::OwnVariable;
        return (own || storage.kind == ptx::Storage::Kind::Variable) &&
               (own ? kernel_.function(Build::Debug).variables
                    : kernel_.module->ptx(Build::Debug).variables)[storage.index]
                       .space == ptx::Space::Shared;
    }

    // The first integer parameter with the role.
    std::optional<std::string> named(ParameterRole role) const {
        for (const ptx::SourceVariable* parameter : parameters_) {
            if (parameter->type->isInteger() && roleOfName(parameter->name) == role) return parameter->name;
        }
        return std::nullopt;
    }

    bool isImage(const ptx::SourceVariable& parameter) const {
        const ParameterRole role = roleOfName(parameter.name);
        return parameter.type->kind == TypeKind::Pointer && role != ParameterRole::Weights &&
               role != ParameterRole::Histogram;
    }

    // If no name marks an output, it is the last buffer that is not const, unless that is the only image.
    bool isOutput(const ptx::SourceVariable& parameter) const {
        if (parameter.type->element->isConst || roleOfName(parameter.name) == ParameterRole::Input) return false;
        if (roleOfName(parameter.name) == ParameterRole::Output) return true;
        const ptx::SourceVariable* last = nullptr;
        int images = 0;
        for (const ptx::SourceVariable* other : parameters_) {
            images += other->type->isTexture || isImage(*other) ? 1 : 0;
            if (!isImage(*other) || other->type->element->isConst) continue;
            if (roleOfName(other->name) == ParameterRole::Output) return false;
            if (roleOfName(other->name) != ParameterRole::Input) last = other;
        }
        return last == &parameter && images > 1;
    }

    int channelsOf(const ptx::SourceVariable& parameter) const {
        const std::string name = lowerCase(parameter.name);
        if (const int components = componentsOf(*parameter.type->element); components > 1)
            return std::min(components, 4);
        if (mentionsAny(name, {"rgba", "bgra"})) return 4;
        if (mentionsAny(name, {"rgb", "bgr", "color", "colour"})) return 3;
        if (mentionsAny(name, {"gray", "grey", "luma"})) return 1;
        if (mentionsAny(lowerCase(kernel_.name),
                        {"togray", "togrey", "to_gray", "to_grey", "2gray", "2grey", "grayscale", "greyscale"}))
            return isOutput(parameter) ? 1 : 3;
        return named(ParameterRole::Channels) ? 3 : 1;
    }

    std::string buffer(const ptx::SourceVariable& parameter) const {
        const ParameterRole role = roleOfName(parameter.name);
        if (role == ParameterRole::Histogram) return "zeros:" + named(ParameterRole::Bins).value_or("256");
        if (role == ParameterRole::Weights) {
            const std::optional<std::string> radius = named(ParameterRole::Radius);
            const std::string side =
                named(ParameterRole::Taps).value_or(radius ? fmt::format("(2 * {} + 1)", *radius) : "3");
            return "box:" + (twoAxes_ && named(ParameterRole::Taps) != "taps" ? side + " * " + side : side);
        }
        const int channels = channelsOf(parameter);
        if (componentsOf(*parameter.type->element) == 0)
            return fmt::format("zeros:pixels * {}", std::max<std::size_t>(1, parameter.type->element->bytes));
        if (!isOutput(parameter)) return fmt::format("image:{}", channels);
        return channels > 1 ? fmt::format("empty:height, width, {}", channels) : "empty:height, width";
    }

    std::string integer(const ptx::SourceVariable& parameter) const {
        switch (roleOfName(parameter.name)) {
            case ParameterRole::Width: return "width";
            case ParameterRole::Height: return "height";
            case ParameterRole::Count: return twoAxes_ && !named(ParameterRole::Width) ? "width" : "pixels";
            case ParameterRole::Channels:
            case ParameterRole::Taps: return "3";
            case ParameterRole::Bins: return "256";
            case ParameterRole::Pitch: return pitch();
            default:
                return mentionsAny(lowerCase(parameter.name), {"thresh"}) ? "128"
                       : mentionsAny(lowerCase(parameter.name), {"iter"}) ? "50"
                                                                          : "1";
        }
    }

    // In bytes if the code steps through rows with a char pointer, and otherwise in elements.
    std::string pitch() const {
        const auto image = std::ranges::find_if(parameters_, [&](const auto* each) { return isImage(*each); });
        if (image == parameters_.end()) return "width";
        const ptx::DataType& element = *(*image)->type->element;
        const std::size_t elements = componentsOf(element) > 1 ? 1 : channelsOf(**image);
        const std::size_t each =
            elements * (mentionsAny(source_, {"char*)", "char *)", "char*>", "char *>"}) ? element.bytes : 1);
        return each > 1 ? fmt::format("width * {}", each) : "width";
    }

    const Kernel& kernel_;
    std::vector<const ptx::SourceVariable*> parameters_;
    bool twoAxes_;
    std::string source_;
};

std::string copiedValue(const ptx::DataType& type, const Control& control, const Bytes& value) {
    if (value.size() != type.bytes || control.kind == Control::Kind::Other) return "copied";
    if (control.kind == Control::Kind::Real)
        return fmt::format("{}",
                           static_cast<float>(scalarValue(type.bytes == 4 ? Scalar::F32 : Scalar::F64, value.data())));
    std::int64_t number = 0;
    std::memcpy(&number, value.data(), value.size());
    if (type.kind == TypeKind::Signed && type.bytes == 4) number = static_cast<std::int32_t>(number);
    if (type.enumerators.contains(number)) return type.enumerators.at(number);
    return type.kind == TypeKind::Bool ? control.choices[number != 0 ? 1 : 0] : std::to_string(number);
}

std::string listOf(Dim3 size) {
    return size.z > 1 ? fmt::format("{}, {}, {}", size.x, size.y, size.z) : fmt::format("{}, {}", size.x, size.y);
}

}  // namespace

std::vector<Control> proposeControls(const Kernel& kernel, const Launch* origin, const Bindings& bindings) {
    const Guesser guesser(kernel);
    std::vector<Control> controls;
    for (const ptx::SourceVariable* parameter : parametersOf(kernel)) {
        Control& control = controls.emplace_back(controlFor(*parameter));
        const Argument* copied = origin != nullptr ? argumentNamed(*origin, parameter->name) : nullptr;
        control.proposed = copied != nullptr ? copiedValue(*parameter->type, control, copied->value)
                                             : guesser.valueOf(*parameter, control);
    }
    for (const ptx::SourceVariable* variable : settableConstants(kernel)) {
        Control& control = controls.emplace_back(controlFor(*variable));
        const bool copied =
            origin != nullptr && std::ranges::count(origin->constants, variable->name, &Constant::name) > 0;
        control.proposed = copied ? "copied" : guesser.valueOf(*variable, control);
        control.isParameter = false;
    }
    const std::string block = origin != nullptr ? listOf(origin->grid.threads) : guesser.block();
    const bool keepsBlock = !bindings.contains(blockKey);
    std::string grid = origin != nullptr && keepsBlock ? listOf(origin->grid.blocks) : "";
    try {
        if (grid.empty())
            grid = guesser.grid(evaluateFormulas(keepsBlock ? block : bindings.at(blockKey),
                                                 [](std::string_view) { return std::nullopt; }));
    } catch (const Error&) {  // The block depends on the image.
        grid = "(width + blockX - 1) / blockX, (height + blockY - 1) / blockY";
    }
    controls.push_back({blockKey, "dim3", Control::Kind::Other, block});
    controls.push_back({gridKey, "dim3", Control::Kind::Other, grid});
    if (std::ranges::any_of(kernel.program().sharedArrays, &sim::SharedArray::dynamic))
        controls.push_back({sharedKey, "size_t", Control::Kind::Other,
                            std::to_string(origin != nullptr ? origin->grid.sharedBytes : 16'384)});
    return controls;
}

}  // namespace warploupe
