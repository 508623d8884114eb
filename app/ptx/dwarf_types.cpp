#include "ptx/dwarf_types.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace warploupe::ptx::dwarf {
namespace {

std::uint64_t numberOf(const Entry& entry, Name name) {
    const Attribute* attribute = entry.find(name);
    return attribute != nullptr ? attribute->number : 0;
}

std::string nameOf(const Entry& entry) {
    const Attribute* attribute = entry.find(AtName);
    if (attribute == nullptr) return {};
    if (!attribute->bytes.starts_with("_Z")) return std::string(attribute->bytes);
    const std::string name = sourceName(std::string(attribute->bytes));  // As for the enumerators of an enum class.
    return name.find("::") == std::string::npos || name.ends_with('>') ? name : name.substr(name.rfind("::") + 2);
}

DataType::Kind kindOfEncoding(std::uint64_t encoding) {
    if (encoding == 2) return DataType::Kind::Bool;
    if (encoding == 4) return DataType::Kind::Float;
    return encoding == 5 || encoding == 6 ? DataType::Kind::Signed : DataType::Kind::Unsigned;
}

}  // namespace

const DataType* TypeReader::read(const Attribute* reference) {
    const DataType& type = complete(reference, 0);
    while (!pending_.empty()) {
        const Attribute* next = pending_.back();
        pending_.pop_back();
        complete(next, 0);
    }
    return &type;
}

const DataType& TypeReader::complete(const Attribute* reference, int depth) {
    if (reference == nullptr) return types_[{0, 0}];
    if (depth > 64) damaged("a type is defined by itself");
    DataType& type = types_[{reference->number, 0}];
    if (!completed_.contains(reference->number)) {
        type = describe(reference->number, depth);
        completed_.insert(reference->number);
        if (type.isNumber() && (type.bytes == 0 || type.bytes > 8)) type.kind = DataType::Kind::Void;  // __int128
    }
    return type;
}

DataType TypeReader::describe(std::uint64_t offset, int depth) {
    const Entry& entry = sections_.entryAt(offset);
    const DataType& inner = complete(entry.find(AtType), depth + 1);
    DataType type{.name = nameOf(entry), .bytes = numberOf(entry, AtByteSize)};
    switch (entry.tag) {
        case BaseType: type.kind = kindOfEncoding(numberOf(entry, AtEncoding)); return type;
        case PointerType:
            return {.kind = DataType::Kind::Pointer, .name = inner.name + "*", .bytes = 8, .element = &inner};
        case ReferenceType:
        case RvalueReferenceType:
            return {.kind = DataType::Kind::Reference, .name = inner.name + "&", .bytes = 8, .element = &inner};
        case ArrayType: return describeArray(offset, inner);
        case SubroutineType: return {.name = inner.name + "()"};
        case VolatileType:
        case RestrictType: return inner;
        case ConstType:
            type = inner;
            if (!inner.isConst)
                type.name = inner.kind == DataType::Kind::Pointer ? inner.name + " const" : "const " + inner.name;
            type.isConst = true;
            return type;
        case Typedef:
            type = inner;
            type.name = nameOf(entry);
            type.isTexture = inner.isTexture || type.name == "cudaTextureObject_t";
            return type;
        case EnumerationType:
            type.kind = inner.kind == DataType::Kind::Unsigned ? DataType::Kind::Unsigned : DataType::Kind::Signed;
            for (const Entry* child : entry.children)
                type.enumerators.emplace(static_cast<std::int64_t>(numberOf(*child, AtConstValue)), nameOf(*child));
            return type;
        case StructureType:
        case ClassType:
        case UnionType:
            type.kind = type.name == "__half" ? DataType::Kind::Float : DataType::Kind::Struct;
            if (type.kind == DataType::Kind::Struct) addMembers(entry, type);
            return type;
        default: return type;
    }
}

DataType TypeReader::describeArray(std::uint64_t offset, const DataType& element) {
    const std::vector<const Entry*>& axes = sections_.entryAt(offset).children;
    const DataType* inner = &element;
    for (auto axis = static_cast<int>(axes.size()); axis > 0; --axis) {
        const Entry& range = *axes[axis - 1];
        std::uint64_t count =
            range.find(AtUpperBound) != nullptr ? numberOf(range, AtUpperBound) + 1 : numberOf(range, AtCount);
        if (count >> 31 != 0) count = 0;
        std::string name = inner->name;
        name.insert(std::min(name.find('['), name.size()), count > 0 ? fmt::format("[{}]", count) : "[]");
        inner = &(types_[{offset, axis}] = {DataType::Kind::Array, name, inner->bytes * count, inner->isConst, false,
                                            inner, count});
    }
    return *inner;
}

void TypeReader::addMembers(const Entry& entry, DataType& type) {
    for (const Entry* child : entry.children) {
        const Attribute* place = child->find(AtMemberLocation);
        const Attribute* reference = child->find(AtType);
        if ((child->tag != MemberTag && child->tag != Inheritance) || reference == nullptr) continue;
        if (place == nullptr && entry.tag != UnionType) continue;  // A static member.
        DataType::Member member{nameOf(*child), &types_[{reference->number, 0}]};
        if (place != nullptr) member.offset = place->bytes.empty() ? place->number : Cursor(place->bytes, 1).leb128();
        if (const std::uint64_t bits = numberOf(*child, AtBitSize); bits > 0 && bits < 64) {
            member.bitCount = static_cast<int>(bits);  // DWARF 2 counts from the most significant bit.
            member.bitShift =
                static_cast<int>((8 * numberOf(*child, AtByteSize) - numberOf(*child, AtBitOffset) - bits) % 64);
        }
        pending_.push_back(reference);
        type.members.push_back(std::move(member));
    }
}

}  // namespace warploupe::ptx::dwarf
