#pragma once

// The gallery, the first kernel and the sample programs are compiled by the build (app/prebuild/) and embedded, so
// that they run on a machine with no compiler.

#include <optional>
#include <span>

#include "compiler/build_products.hpp"

namespace warploupe {

namespace prebuilt {
// As warploupe::resource, for NAME.CARD.record and, of a program, NAME.CARD.program.
std::string_view resource(std::string_view name);
std::span<const std::string_view> resourceNames();
}  // namespace prebuilt

// Whether this is, byte for byte, one of those files.
bool isShippedCode(std::string_view text);

// What the build made of that text with those options, if it did. The file is called as `source` is.
std::optional<BuildProducts> findPrebuilt(const ProgramFile& source, const CompileOptions& options);

// The contents of a NAME.CARD.record.
std::string toPrebuiltRecord(const BuildProducts& products, const Card& card);

}  // namespace warploupe
