#pragma once

#include <memory>
#include <typeinfo>
#include <vector>

namespace warploupe {

// Holds one value of each lab's type of settings, so that code which is shared by all labs can copy and compare them
// without naming any. A type that has never been edited has its default value.
class LabSettings {
public:
    LabSettings();
    LabSettings(const LabSettings& other);
    LabSettings(LabSettings&& other) noexcept;
    LabSettings& operator=(LabSettings other) noexcept;
    ~LabSettings();

    template <typename T>
    const T& get() const {
        return Value<T>::in(find(typeid(T)));
    }
    // The reference is valid until this object is assigned to or destroyed.
    template <typename T>
    T& edit() {
        Entry* entry = find(typeid(T));
        if (entry == nullptr) entry = entries_.emplace_back(std::make_unique<Value<T>>()).get();
        return static_cast<Value<T>*>(entry)->value;
    }

    bool operator==(const LabSettings& other) const;

private:
    struct Entry {
        virtual ~Entry() = default;
        virtual const std::type_info& type() const = 0;
        virtual std::unique_ptr<Entry> copy() const = 0;
        // `other` is of the same type, or null for its default value.
        virtual bool equals(const Entry* other) const = 0;
    };

    template <typename T>
    struct Value final : Entry {
        static const T& in(const Entry* entry) {
            static const T untouched{};
            return entry != nullptr ? static_cast<const Value*>(entry)->value : untouched;
        }
        const std::type_info& type() const override { return typeid(T); }
        std::unique_ptr<Entry> copy() const override { return std::make_unique<Value>(*this); }
        bool equals(const Entry* other) const override { return value == in(other); }

        T value{};
    };

    Entry* find(const std::type_info& type) const;
    bool isMatchedBy(const LabSettings& other) const;

    std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace warploupe
