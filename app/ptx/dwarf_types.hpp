#pragma once

#include <set>

#include "ptx/debug_info.hpp"
#include "ptx/dwarf.hpp"

namespace warploupe::ptx::dwarf {

enum Tag : std::uint8_t {
    ArrayType = 0x01,
    ClassType = 0x02,
    EnumerationType = 0x04,
    FormalParameter = 0x05,
    LexicalBlock = 0x0b,
    MemberTag = 0x0d,
    PointerType = 0x0f,
    ReferenceType = 0x10,
    CompileUnit = 0x11,
    StructureType = 0x13,
    SubroutineType = 0x15,
    Typedef = 0x16,
    UnionType = 0x17,
    Inheritance = 0x1c,
    InlinedSubroutine = 0x1d,
    BaseType = 0x24,
    ConstType = 0x26,
    Subprogram = 0x2e,
    VariableTag = 0x34,
    VolatileType = 0x35,
    RestrictType = 0x37,
    Namespace = 0x39,
    RvalueReferenceType = 0x42,
};

enum Name : std::uint8_t {
    AtLocation = 0x02,
    AtName = 0x03,
    AtByteSize = 0x0b,
    AtBitOffset = 0x0c,
    AtBitSize = 0x0d,
    AtLowPc = 0x11,
    AtHighPc = 0x12,
    AtConstValue = 0x1c,
    AtUpperBound = 0x2f,
    AtAbstractOrigin = 0x31,
    AtCount = 0x37,
    AtMemberLocation = 0x38,
    AtDeclFile = 0x3a,
    AtDeclLine = 0x3b,
    AtEncoding = 0x3e,
    AtSpecification = 0x47,
    AtType = 0x49,
    AtCallFile = 0x58,
    AtCallLine = 0x59,
};

// Turns the entries that describe types into DataTypes.
class TypeReader {
public:
    TypeReader(const Sections& sections, DebugInfo& info) : sections_(sections), types_(info.types) {}

    // The type that an AtType attribute names; void for null.
    const DataType* read(const Attribute* reference);

private:
    const DataType& complete(const Attribute* reference, int depth);
    DataType describe(std::uint64_t offset, int depth);
    DataType describeArray(std::uint64_t offset, const DataType& element);
    void addMembers(const Entry& entry, DataType& type);

    const Sections& sections_;
    std::map<std::pair<std::uint64_t, int>, DataType>& types_;
    std::set<std::uint64_t> completed_;
    std::vector<const Attribute*> pending_;  // Members' types wait, since a struct may point to itself.
};

}  // namespace warploupe::ptx::dwarf
