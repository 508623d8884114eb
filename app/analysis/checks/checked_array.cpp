#include "analysis/checks/checked_array.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warploupe {
namespace {

void clearMembers(const ptx::DataType& type, std::size_t offset, std::vector<bool>& padding) {
    using Kind = ptx::DataType::Kind;
    for (const ptx::DataType::Member& member : type.members)
        clearMembers(*member.type, offset + member.offset, padding);
    for (std::size_t i = 0; i < type.count; ++i) clearMembers(*type.element, offset + i * type.element->bytes, padding);
    if (type.kind == Kind::Struct || type.kind == Kind::Array) return;
    for (std::size_t i = offset; i < std::min(offset + type.bytes, padding.size()); ++i) padding[i] = false;
}

}  // namespace

std::string describeElement(const std::string& name, const ptx::DataType* element, std::int64_t byte) {
    if (element == nullptr || element->bytes == 0) return fmt::format("byte {} of {}", byte, name);
    std::string text = name;
    for (;; element = element->element) {
        const auto size = static_cast<std::int64_t>(element->bytes);
        const std::int64_t index = byte / size - (byte % size < 0 ? 1 : 0);
        text += fmt::format("[{}]", index);
        byte -= index * size;
        if (element->kind != ptx::DataType::Kind::Array || element->element->bytes == 0) return text;
    }
}

std::vector<bool> paddingOf(const ptx::DataType* type) {
    if (type == nullptr || type->bytes == 0) return {false};
    std::vector<bool> padding(type->bytes, true);
    clearMembers(*type, 0, padding);
    return padding;
}

}  // namespace warploupe
