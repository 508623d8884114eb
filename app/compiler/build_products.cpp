#include "compiler/build_products.hpp"

#include <algorithm>
#include <cstdlib>

namespace warploupe {
namespace {

// One function describes a record to its writer and its reader.
template <typename Field>
void forEachField(BuildProducts& products, const Field& field) {
    const auto number = [&]<typename Number>(Number& value) {
        std::string text = std::to_string(value);
        field(text);
        value = static_cast<Number>(std::strtoull(text.c_str(), nullptr, 10));
    };
    const auto each = [&](auto& list, const auto& visit) {
        std::size_t count = list.size();
        number(count);
        list.resize(std::min<std::size_t>(count, 1 << 20));
        std::ranges::for_each(list, visit);
    };
    each(products.files, [&](StagedFile& file) { field(file.path), field(file.text), field(file.stagedPath); });
    each(products.modules,
         [&](auto& module) { field(module.optimisedPtx), field(module.debugPtx), field(module.log); });
    each(products.warnings,
         [&](Diagnostic& warning) { field(warning.file), number(warning.line), field(warning.text); });
    each(products.frames, [&](HostFrame& frame) {
        number(frame.returnAddress), field(frame.function), field(frame.file), number(frame.line);
    });
}

}  // namespace

KernelModule::Code BuildProducts::codeOf(const Module& module) const {
    KernelModule::Code code{module.optimisedPtx, module.debugPtx};
    std::map<std::string, std::string> texts;
    for (const StagedFile& file : files) {
        texts[file.stagedPath] = file.text;
        code.userPaths[file.stagedPath] = file.path;
    }
    code.readSource = [texts = std::move(texts)](const std::string& path) {
        return texts.contains(path) ? texts.at(path) : std::string();
    };
    return code;
}

std::string toRecord(BuildProducts products) {
    std::string record;
    forEachField(products, [&](const std::string& text) { record.append(text).push_back('\0'); });
    return record;
}

BuildProducts takeRecord(std::string_view& rest) {
    BuildProducts products;
    forEachField(products, [&](std::string& text) { text = takeField(rest); });
    return products;
}

std::string_view takeField(std::string_view& rest) {
    const std::string_view field = rest.substr(0, rest.find('\0'));
    if (field.size() == rest.size()) throw Error("The record of a build is cut short.");
    rest.remove_prefix(field.size() + 1);
    return field;
}

}  // namespace warploupe
