#include "labs/lab_settings.hpp"

#include <algorithm>

namespace warploupe {

LabSettings::LabSettings() = default;
LabSettings::LabSettings(LabSettings&& other) noexcept = default;
LabSettings::~LabSettings() = default;

LabSettings::LabSettings(const LabSettings& other) {
    for (const auto& entry : other.entries_) entries_.push_back(entry->copy());
}

LabSettings& LabSettings::operator=(LabSettings other) noexcept {
    entries_.swap(other.entries_);
    return *this;
}

LabSettings::Entry* LabSettings::find(const std::type_info& type) const {
    const auto found = std::ranges::find_if(entries_, [&](const auto& entry) { return entry->type() == type; });
    return found != entries_.end() ? found->get() : nullptr;
}

bool LabSettings::isMatchedBy(const LabSettings& other) const {
    return std::ranges::all_of(entries_, [&](const auto& entry) { return entry->equals(other.find(entry->type())); });
}

bool LabSettings::operator==(const LabSettings& other) const { return isMatchedBy(other) && other.isMatchedBy(*this); }

}  // namespace warploupe
