#pragma once

#include "analysis/explain/explanation.hpp"
#include "labs/user/user_launch.hpp"

namespace warploupe::cli {

// What `warploupe run` found.
struct RunReport {
    struct Card {
        std::string name;
        std::int64_t differences = 0;  // Elements in which it and the simulator disagree.
    };
    std::vector<std::pair<std::string, Grid>> launches;
    std::vector<Finding> findings;
    std::optional<Card> card;
    std::optional<Explanation> explanation;
};

// Findings go to standard error, and the rest to standard output.
void print(const RunReport& report);
std::string toJson(const RunReport& report);

}  // namespace warploupe::cli
