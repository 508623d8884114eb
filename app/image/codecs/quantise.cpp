#include "image/codecs/quantise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warploupe::codecs {
namespace {

struct Counted {
    Rgb8 colour;
    std::uint32_t pixels;
};

std::uint32_t keyOf(const Rgb8& colour) { return colour[1] << 16 | colour[0] << 8 | colour[2]; }

// Each colour of the picture once.
std::vector<Counted> countColours(std::span<const std::uint8_t> rgb) {
    std::vector<Counted> counts;
    const auto add = [](std::vector<Counted>& list, const Counted& more) {
        if (list.empty() || keyOf(list.back().colour) != keyOf(more.colour)) return list.push_back(more);
        list.back().pixels += more.pixels;
    };
    std::vector<Counted> runs;
    for (std::size_t i = 0; i < rgb.size(); i += 3) add(runs, {{rgb[i], rgb[i + 1], rgb[i + 2]}, 1});
    std::ranges::sort(runs, {}, [](const Counted& run) { return keyOf(run.colour); });
    for (const Counted& run : runs) add(counts, run);
    return counts;
}

// Colours that will share one entry of the palette.
struct Cluster {
    explicit Cluster(std::span<Counted> members) : colours(members) {
        double pixels = 0;
        for (const Counted& member : colours) {
            pixels += member.pixels;
            for (int c = 0; c < 3; ++c) mean[c] += 1.0 * member.pixels * member.colour[c];
        }
        for (double& sum : mean) sum /= pixels;
        for (const Counted& member : colours) {
            for (int c = 0; c < 3; ++c) error[c] += member.pixels * std::pow(member.colour[c] - mean[c], 2);
        }
    }

    double totalError() const { return error[0] + error[1] + error[2]; }

    std::span<Counted> colours;
    std::array<double, 3> mean{};
    std::array<double, 3> error{};  // The sum of squares about the mean.
};

// Keeps splitting the cluster with the greatest error, at the mean of its widest channel. Sorted by green.
std::vector<Rgb8> choosePalette(std::vector<Counted> colours) {
    std::vector<Cluster> clusters{Cluster(colours)};
    while (clusters.size() < 256) {
        Cluster& worst = *std::ranges::max_element(clusters, {}, &Cluster::totalError);
        if (worst.colours.size() == 1) break;
        const auto c = std::ranges::max_element(worst.error) - worst.error.begin();
        const auto isLow = [&](const Counted& member) { return member.colour[c] <= worst.mean[c]; };
        const std::span<Counted> high(std::ranges::partition(worst.colours, isLow));
        worst = Cluster(worst.colours.first(worst.colours.size() - high.size()));
        clusters.emplace_back(high);
    }
    std::vector<Rgb8> palette(clusters.size());
    for (std::size_t i = 0; i < clusters.size(); ++i)
        std::ranges::transform(clusters[i].mean, palette[i].begin(), [](double mean) { return std::lround(mean); });
    std::ranges::sort(palette, {}, keyOf);
    return palette;
}

// Searches outwards from `guess`, in each direction until green alone is further off than the best so far.
int nearest(const std::vector<Rgb8>& palette, const std::array<int, 3>& wanted, int guess) {
    int best = guess;
    int least = std::numeric_limits<int>::max();
    for (const int step : {1, -1}) {
        for (int i = step > 0 ? guess : guess - 1; i >= 0 && i < std::ssize(palette) && least > 0; i += step) {
            const int red = palette[i][0] - wanted[0];
            const int green = palette[i][1] - wanted[1];
            const int blue = palette[i][2] - wanted[2];
            if (green * step > 0 && green * green >= least) break;
            const int distance = red * red + green * green + blue * blue;
            if (distance >= least) continue;
            least = distance;
            best = i;
        }
    }
    return best;
}

}  // namespace

// Floyd and Steinberg's dithering, but a pixel whose own colour is in the palette takes that and passes on no error.
// So a background stays free of speckles, and does not flicker from frame to frame.
Quantised quantise(std::span<const std::uint8_t> rgb, int width) {
    Quantised result{choosePalette(countColours(rgb)), std::vector<std::uint8_t>(rgb.size() / 3)};
    const std::vector<Rgb8>& palette = result.palette;
    // In sixteenths, with a spare pixel at each end.
    std::vector<std::array<int, 3>> errors(width + 2);
    std::vector<std::array<int, 3>> errorsBelow(width + 2);
    int index = 0;
    for (std::size_t start = 0; start < result.indices.size(); start += width) {
        for (int x = 0; x < width; ++x) {
            const std::uint8_t* pixel = &rgb[3 * (start + x)];
            const std::uint32_t key = keyOf({pixel[0], pixel[1], pixel[2]});
            if (keyOf(palette[index]) != key) {
                const auto above = std::ranges::lower_bound(palette, key, {}, keyOf) - palette.begin();
                index = static_cast<int>(std::min(above, std::ssize(palette) - 1));
            }
            if (keyOf(palette[index]) != key) {
                std::array<int, 3> wanted{};
                for (int c = 0; c < 3; ++c) wanted[c] = std::clamp(pixel[c] + ((errors[x + 1][c] + 8) >> 4), 0, 255);
                index = nearest(palette, wanted, index);
                for (int c = 0; c < 3; ++c) {
                    const int error = wanted[c] - palette[index][c];
                    errors[x + 2][c] += 7 * error;
                    errorsBelow[x][c] += 3 * error;
                    errorsBelow[x + 1][c] += 5 * error;
                    errorsBelow[x + 2][c] += error;
                }
            }
            result.indices[start + x] = index;
        }
        errors.swap(errorsBelow);
        std::ranges::fill(errorsBelow, std::array<int, 3>{});
    }
    return result;
}

}  // namespace warploupe::codecs
