#pragma once

// A launch and its buffers as bytes, for another process of this same program.

#include <cstring>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "device/device.hpp"

namespace warploupe {

class MessageWriter {
public:
    template <typename T>
    void put(const T& value) {
        static_assert(std::is_trivially_copyable_v<T>);
        std::memcpy(extend(sizeof(T)), &value, sizeof(T));
    }
    void putText(std::string_view text) {
        put(text.size());
        bytes_ += text;
    }
    // Appends that many bytes, for the caller to fill in.
    char* extend(std::size_t count) { return &*bytes_.insert(bytes_.end(), count, '\0'); }
    // Its size in 8 bytes, then the message.
    std::string framed() {
        const std::uint64_t size = bytes_.size() - sizeof(size);
        std::memcpy(bytes_.data(), &size, sizeof(size));
        return std::move(bytes_);
    }

private:
    std::string bytes_ = std::string(sizeof(std::uint64_t), '\0');
};

class MessageReader {
public:
    explicit MessageReader(std::string_view message) : rest_(message) {}

    template <typename T>
    T take() {
        T value;
        std::memcpy(&value, takeBytes(sizeof(T)).data(), sizeof(T));
        return value;
    }
    std::string_view takeText() { return takeBytes(take<std::size_t>()); }
    std::string_view takeBytes(std::size_t count) {
        if (count > rest_.size()) throw Error("A message between Warploupe's processes was cut short.");
        const std::string_view bytes = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return bytes;
    }

private:
    std::string_view rest_;
};

inline bool isWholeMessage(std::string_view framed) {
    constexpr std::size_t header = sizeof(std::uint64_t);
    return framed.size() >= header && framed.size() - header >= MessageReader(framed).take<std::uint64_t>();
}

void putContents(MessageWriter& message, Device& device, const Buffer& buffer);
void takeContents(MessageReader& message, Device& device, const Buffer& buffer);

// The launch has only the optimised code. If `known` has the same code it is reused, so the card does not load it
// again.
void putLaunch(MessageWriter& message, Device& device, const Launch& launch);
Launch takeLaunch(MessageReader& message, Device& device, const std::shared_ptr<const KernelModule>& known);

}  // namespace warploupe
