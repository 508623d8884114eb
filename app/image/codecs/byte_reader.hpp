#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/error.hpp"

namespace warploupe::codecs {

inline Error damaged(std::string_view format, std::string_view detail) {
    return Error("this {} file is damaged or cut short ({}).", format, detail);
}

// Walks through a file of the named format, and throws rather than pass its end.
class ByteReader {
public:
    ByteReader(std::string_view bytes, const char* format) : rest_(bytes), format_(format) {}

    void require(bool condition, std::string_view fault) const {
        if (!condition) throw damaged(format_, fault);
    }

    std::string_view take(std::size_t count) {
        require(count <= rest_.size(), "it ends too soon");
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    // Little-endian, as this machine is.
    template <typename Number>
    Number number() {
        Number value;
        std::memcpy(&value, take(sizeof(Number)).data(), sizeof(Number));
        return value;
    }

    std::uint8_t byte() { return number<std::uint8_t>(); }
    std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
    const char* format_;
};

}  // namespace warploupe::codecs
