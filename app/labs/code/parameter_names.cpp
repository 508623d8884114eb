#include "labs/code/parameter_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <vector>

namespace warploupe {
namespace {

// In lower case, each between spaces: " src ", " image " for srcImage.
std::vector<std::string> wordsOfName(std::string_view name) {
    std::vector<std::string> words;
    unsigned char before = '_';
    for (const unsigned char letter : name) {
        const bool starts = std::isalpha(before) == 0 || (std::isupper(letter) != 0 && std::islower(before) != 0);
        before = letter;
        if (std::isalpha(letter) == 0) continue;
        if (starts) words.emplace_back("  ");
        words.back().insert(words.back().end() - 1, static_cast<char>(std::tolower(letter)));
    }
    return words;
}

}  // namespace

ParameterRole roleOfName(std::string_view name) {
    using enum ParameterRole;
    const std::vector<std::string> words = wordsOfName(name);
    const auto says = [&](std::string_view known) {
        return std::ranges::any_of(words, [&](const std::string& word) { return known.find(word) != known.npos; });
    };
    constexpr std::string_view weights = " filter kernel mask weights weight coeffs coefficients window ";
    if (says(weights) && says(" width size length len dim ")) return Taps;
    // The first match wins, so inPitch is a pitch and not an input.
    constexpr std::array<std::pair<ParameterRole, std::string_view>, 12> meanings{{
        {Pitch, " pitch stride step ld linesize "},
        {Channels, " channels channel nchannels components bpp "},
        {Bins, " bins nbins "},
        {Width, " width w cols columns ncols nx "},
        {Height, " height h rows nrows ny "},
        {Radius, " radius r "},
        {Taps, " taps ksize "},
        {Histogram, " hist histo histogram counts "},
        {Output, " out output dst dest destination result results odata target "},
        {Input, " in input src source idata "},
        {Weights, weights},
        {Count, " n size count len length num total elements pixels "},
    }};
    const auto* found = std::ranges::find_if(meanings, [&](const auto& meaning) { return says(meaning.second); });
    return found != meanings.end() ? found->first : Unknown;
}

}  // namespace warploupe
