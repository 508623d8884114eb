#include "compiler/prebuilt.hpp"

#include <algorithm>
#include <utility>

namespace warploupe {
namespace {

constexpr std::string_view recordExtension = ".record";

// What follows the text in the record called `name`, if that is a record of this text.
std::optional<std::string_view> afterText(std::string_view name, std::string_view text) {
    std::string_view rest = prebuilt::resource(name);
    return name.ends_with(recordExtension) && takeField(rest) == text ? std::optional(rest) : std::nullopt;
}

}  // namespace

bool isShippedCode(std::string_view text) {
    return std::ranges::any_of(prebuilt::resourceNames(),
                               [&](std::string_view name) { return afterText(name, text).has_value(); });
}

std::optional<BuildProducts> findPrebuilt(const ProgramFile& source, const CompileOptions& options) {
    if (options != CompileOptions{.card = options.card}) return std::nullopt;
    for (std::string_view name : prebuilt::resourceNames()) {
        std::optional<std::string_view> rest = afterText(name, source.text);
        if (!rest || takeField(*rest) != options.card->key) continue;
        name.remove_suffix(recordExtension.size());
        BuildProducts found = takeRecord(*rest);
        found.executable = prebuilt::resource(fmt::format("{}.program", name));
        const std::string shippedPath = std::exchange(found.files[0].path, source.path);
        for (Diagnostic& warning : found.warnings) {
            if (warning.file == shippedPath) warning.file = source.path;
        }
        return found;
    }
    return std::nullopt;
}

std::string toPrebuiltRecord(const BuildProducts& products, const Card& card) {
    return toField(products.files[0].text) + toField(card.key) + toRecord(products);
}

}  // namespace warploupe
