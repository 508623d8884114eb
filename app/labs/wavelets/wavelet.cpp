#include "labs/wavelets/wavelet.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "base/error.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

std::vector<double> alternateSigns(std::vector<double> taps, std::size_t firstNegated) {
    for (std::size_t j = firstNegated; j < taps.size(); j += 2) taps[j] = -taps[j];
    return taps;
}

// The head of assets/wavelets.txt describes it.
std::vector<Wavelet> readTable() {
    std::istringstream table{std::string(resource("wavelets.txt"))};
    std::vector<Wavelet> wavelets;
    for (std::string line; std::getline(table, line);) {
        if (line.starts_with('#')) continue;
        std::istringstream words(line);
        Wavelet& wavelet = wavelets.emplace_back();
        std::vector<double>& analysis = wavelet.analysis.low;
        std::vector<double>& synthesis = wavelet.synthesis.low;
        std::size_t taps = 0;
        words >> wavelet.name >> taps;
        for (double tap = 0; words >> tap;) (analysis.size() < taps ? analysis : synthesis).push_back(tap);
        if (synthesis.empty()) synthesis.assign(analysis.rbegin(), analysis.rend());
        wavelet.analysis.high = alternateSigns(synthesis, 0);
        wavelet.synthesis.high = alternateSigns(analysis, 1);
    }
    return wavelets;
}

}  // namespace

bool Wavelet::isOrthogonal() const {
    return std::equal(analysis.low.begin(), analysis.low.end(), synthesis.low.rbegin());
}

const std::vector<Wavelet>& allWavelets() {
    static const std::vector<Wavelet> wavelets = readTable();
    return wavelets;
}

const Wavelet& waveletNamed(std::string_view name) {
    const auto found = std::ranges::find(allWavelets(), lowerCase(std::string(name)), &Wavelet::name);
    if (found != allWavelets().end()) return *found;
    throw Error(
        "'{}' is not a known wavelet. Choose haar, db1 to db38, sym2 to sym20, coif1 to coif17, dmey, or one of "
        "PyWavelets' bior and rbio pairs, such as bior2.2 or bior4.4.",
        name);
}

int subbandLength(int length, int taps, Extension mode) {
    return mode == Extension::Periodization ? (length + 1) / 2 : (length + taps - 1) / 2;
}

int advisedLevels(int length, int taps) {
    return length < taps - 1 ? 0 : static_cast<int>(std::log2(static_cast<double>(length) / (taps - 1)));
}

std::vector<double> cascade(const FilterPair& filters, bool wavelet, int levels) {
    std::vector<double> values{1};
    for (int level = 0; level < levels; ++level) {
        const std::vector<double>& taps = wavelet && level == 0 ? filters.high : filters.low;
        std::vector<double> finer(2 * values.size() + taps.size() - 2);
        for (std::size_t k = 0; k < values.size(); ++k) {
            for (std::size_t j = 0; j < taps.size(); ++j) finer[2 * k + j] += std::numbers::sqrt2 * taps[j] * values[k];
        }
        values = std::move(finer);
    }
    return values;
}

}  // namespace warploupe
