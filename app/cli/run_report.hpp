#pragma once

#include "analysis/explain/explanation.hpp"
#include "labs/user/user_launch.hpp"

namespace warploupe::cli {

// What `warploupe run` found.
struct RunReport {
    struct Card {
        std::string name;
        std::optional<std::int64_t> differences;  // Elements in which it and the simulator disagree, if both finished.
        std::string failure;
    };
    std::vector<std::pair<std::string, Grid>> launches;
    std::vector<Finding> findings;
    std::vector<Finding> hints;
    std::vector<Finding> warnings;  // The compiler's.
    std::string printed;            // By the kernel.
    std::optional<Card> card;
    std::optional<Explanation> explanation;
};

// Findings, hints and warnings go to standard error, and the rest to standard output.
void print(const RunReport& report);
std::string toJson(const RunReport& report);

}  // namespace warploupe::cli
