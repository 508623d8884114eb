#include "device/cards.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

constexpr std::array<Card, 9> cardTable{{
    {"gtx1060", "GeForce GTX 1060", 61, 10, 6, 2048, 32, 96, 48, 1536, 1708, 4004, 192},
    {"v100", "Tesla V100", 70, 80, 16, 2048, 32, 96, 96, 6144, 1530, 877, 4096},
    {"t4", "Tesla T4", 75, 40, 16, 1024, 16, 64, 64, 4096, 1590, 5001, 256},
    {"a100", "A100", 80, 108, 40, 2048, 32, 164, 163, 40'960, 1410, 1215, 5120},
    {"rtx3060", "GeForce RTX 3060", 86, 28, 12, 1536, 16, 100, 99, 2304, 1777, 7501, 192},
    {"rtx4090", "GeForce RTX 4090", 89, 128, 24, 1536, 24, 100, 99, 73'728, 2520, 10'501, 384},
    {"h100", "H100", 90, 132, 80, 2048, 32, 228, 227, 51'200, 1980, 2619, 5120},
    {"b200", "B200", 100, 148, 180, 2048, 32, 228, 227, 129'024, 1965, 3996, 7680},
    {"rtx5090", "GeForce RTX 5090", 120, 170, 32, 1536, 24, 100, 99, 98'304, 2407, 14'001, 512},
}};

// CUDA's headers hide these from older cards, so the compiler only says that it does not know them.
constexpr std::array<std::pair<std::string_view, int>, 23> newerNames{{
    {"__match_any_sync", 70},
    {"__match_all_sync", 70},
    {"__nanosleep", 70},
    {"nvcuda", 70},
    {"wmma", 70},
    {"labeled_partition", 70},
    {"__reduce_add_sync", 80},
    {"__reduce_min_sync", 80},
    {"__reduce_max_sync", 80},
    {"__reduce_and_sync", 80},
    {"__reduce_or_sync", 80},
    {"__reduce_xor_sync", 80},
    {"__hfma_relu", 80},
    {"__hfma2_relu", 80},
    {"tf32", 80},
    {"this_cluster", 90},
    {"cluster_group", 90},
    {"__cluster_dims__", 90},
    {"__clusterIdx", 90},
    {"__clusterDim", 90},
    {"__cluster_barrier_arrive", 90},
    {"__cluster_barrier_wait", 90},
    {"__grid_constant__", 70},
}};

}  // namespace

std::span<const Card> cards() { return cardTable; }

const Card& defaultCard() { return cardNamed("t4"); }

const Card& cardNamed(std::string_view name) {
    std::string all;
    for (const Card& card : cardTable) {
        if (lowerCase(std::string(name)) == card.key || name == capabilityText(card.capability)) return card;
        all += fmt::format("{}{} ({})", all.empty() ? "" : ", ", card.key, capabilityText(card.capability));
    }
    throw Error("There is no card '{}'. The cards are: {}.", name, all);
}

std::string capabilityText(int capability) { return fmt::format("{}.{}", capability / 10, capability % 10); }

std::string explainCapability(std::string_view message, int capability) {
    std::string_view what = "This code";
    int needed = 0;
    // ptxas says "Feature 'x' requires .target sm_80 or higher", and libcu++ "only supported for sm_70 and up".
    for (const std::string_view lead : {"requires .target sm_", "supported for sm_"}) {
        if (const std::size_t at = message.find(lead); at != std::string_view::npos)
            std::from_chars(message.begin() + at + lead.size(), message.end(), needed);
    }
    for (const auto& [name, since] : newerNames) {
        if (since <= std::max(needed, capability) || message.find(name) == std::string_view::npos) continue;
        what = name;
        needed = since;
    }
    if (needed <= capability) return {};
    const auto* card = std::ranges::lower_bound(cardTable, needed, {}, &Card::capability);
    return fmt::format("{} needs compute capability {}, and the chosen card has {}.{}", what, capabilityText(needed),
                       capabilityText(capability),
                       card == cardTable.end() ? "" : fmt::format(" Try --card {}.", card->key));
}

std::string suggestCardForShared(std::size_t bytes) {
    const auto* card =
        std::ranges::find_if(cardTable, [&](const Card& each) { return bytes <= each.mostSharedBytes(); });
    if (card == cardTable.end()) return {};
    return fmt::format(" A kernel that asks can have that much with compute capability {}: try --card {}.",
                       capabilityText(card->capability), card->key);
}

void requireSharedMemory(const Card& card, std::size_t bytes) {
    if (bytes <= card.mostSharedBytes()) return;
    throw Error("A block would need {} bytes of shared memory, and the {} (compute capability {}) allows {}.{}",
                withCommas(static_cast<std::int64_t>(bytes)), card.name, capabilityText(card.capability),
                withCommas(static_cast<std::int64_t>(card.mostSharedBytes())), suggestCardForShared(bytes));
}

}  // namespace warploupe
