// Damages PTX at random. tests/fuzz runs this for longer, under the sanitizers.

#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <random>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "ptx/debug_info.hpp"
#include "ptx/parser.hpp"
#include "support.hpp"

namespace warploupe::test {
namespace {

void damage(std::string& text, std::mt19937& random) {
    // Half of the changes go to the DWARF, which is mostly numbers.
    const std::size_t dwarf = text.find(".section");
    const std::size_t from = dwarf != std::string::npos && random() % 2 == 0 ? dwarf : 0;
    const std::size_t at = from + random() % (text.size() - from);
    const auto around = [&](std::size_t place, const char* ends) {
        const std::size_t start = text.find_last_of(ends, place) + 1;
        return std::pair{start, std::min(text.find_first_of(ends, start), text.size()) - start};
    };
    constexpr std::array numbers{"0",
                                 "1",
                                 "-1",
                                 "127",
                                 "128",
                                 "255",
                                 "65536",
                                 "2147483647",
                                 "4294967295",
                                 "9223372036854775807",
                                 "99999999999999999999"};
    const char* ends = random() % 2 == 0 ? "\n" : " \t\n,;[]<>(){}";
    const auto [start, length] = around(at, ends);
    const auto [otherStart, otherLength] = around(from + random() % (text.size() - from), ends);
    const std::size_t digit = std::min(text.find_first_of("0123456789", at), text.size() - 1);
    const std::size_t digits = text.find_first_not_of("0123456789", digit) - digit;
    switch (random() % 8) {
        case 0: text[at] = static_cast<char>(random()); break;
        case 1: text.erase(start, std::min(length, text.size() - 1)); break;
        case 2: text.replace(start, length, text.substr(otherStart, otherLength) + " "); break;
        case 3: text.insert(start, text.substr(otherStart, otherLength + 1)); break;
        case 4: text.replace(digit, digits, numbers[random() % numbers.size()]); break;
        case 5: text.resize(random() % 16 == 0 ? at + 1 : text.size()); break;
        default: text.replace(digit, digits, std::to_string(random() % 256));
    }
}

// Returns whether it was accepted.
bool readAll(const std::string& text) {
    try {
        const ptx::Module module = ptx::parse(text);
        const ptx::DebugInfo info(module);
        for (const ptx::FunctionInfo& function : info.functions) {
            for (const ptx::SourceScope& scope : function.scopes) {
                for (const ptx::SourceVariable& variable : scope.variables) function.storageAt(variable, scope.end);
            }
        }
        return true;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

TEST_CASE("Damaged PTX or DWARF is read or refused, and nothing else", "[fuzz]") {
    const char* seconds = std::getenv("WARPLOUPE_FUZZ_SECONDS");
    std::mt19937 random(seconds != nullptr ? Catch::getSeed() : 1);
    constexpr std::array files{"debug_stepping.debug.ptx", "debug_stepping.ptx", "sim_fetch.debug.ptx",
                               "sim_execution.debug.ptx", "sim_execution.ptx"};
    std::array<int, 2> outcomes{};
    for (const Stopwatch spent;
         seconds != nullptr ? spent.seconds() < std::strtod(seconds, nullptr) : outcomes[0] + outcomes[1] < 300;) {
        std::string text(resource(files[random() % files.size()]));
        for (unsigned changes = 1 + random() % 3; changes > 0; --changes) damage(text, random);
        ++outcomes[readAll(text) ? 1 : 0];
    }
    if (seconds != nullptr) WARN(outcomes[0] << " were refused, and " << outcomes[1] << " were read.");
    CHECK(outcomes[0] > 0);
    CHECK(outcomes[1] > 0);
}

}  // namespace warploupe::test
