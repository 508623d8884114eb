#include "labs/code/formula.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

class FormulaReader {
public:
    using LookUp = std::function<std::optional<std::int64_t>(std::string_view)>;
    FormulaReader(std::string_view text, const LookUp& lookUp) : whole_(text), rest_(text), lookUp_(lookUp) {}

    std::vector<std::int64_t> list() {
        if (whole_.size() > 500) fail("it is too long");
        std::vector<std::int64_t> values{sum()};
        while (take(",") != 0) values.push_back(sum());
        if (!rest_.empty()) fail(fmt::format("'{}' is left over", rest_));
        return values;
    }

private:
    char take(std::string_view signs) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
        const char sign = rest_.empty() || signs.find(rest_[0]) == std::string_view::npos ? '\0' : rest_[0];
        rest_.remove_prefix(sign != 0 ? 1 : 0);
        return sign;
    }
    std::int64_t bounded(double size, const std::function<std::int64_t()>& value) const {
        if (size > 1e18 || size < -1e18) fail("the number is too large");
        return value();
    }
    std::int64_t sum() {
        std::int64_t total = product();
        while (const char sign = take("+-")) {
            const std::int64_t term = sign == '+' ? product() : -product();
            total = bounded(static_cast<double>(total) + static_cast<double>(term), [&] { return total + term; });
        }
        return total;
    }
    std::int64_t product() {
        std::int64_t total = factor();
        while (const char sign = take("*/%")) {
            const std::int64_t other = factor();
            if (sign != '*' && other == 0) fail("it divides by zero");
            total = sign == '/'   ? total / other
                    : sign == '%' ? total % other
                                  : bounded(static_cast<double>(total) * static_cast<double>(other),
                                            [&] { return total * other; });
        }
        return total;
    }
    std::int64_t factor() {
        if (take("-") != 0) return -factor();
        if (take("(") != 0) {
            const std::int64_t inside = sum();
            if (take(")") == 0) fail("a bracket is not closed");
            return inside;
        }
        const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, inName));
        rest_.remove_prefix(word.size());
        std::int64_t number = 0;
        const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
        if (error == std::errc() && end == word.end())
            return bounded(static_cast<double>(number), [&] { return number; });
        if (const std::optional<std::int64_t> value = word.empty() ? std::nullopt : lookUp_(word)) return *value;
        fail(word.empty()
                 ? "a number is missing"
                 : fmt::format("'{}' is not width, height, pixels, blockX, blockY or an integer parameter", word));
    }
    [[noreturn]] void fail(std::string_view why) const { throw Error("Cannot work out '{}': {}.", whole_, why); }

    std::string_view whole_;
    std::string_view rest_;
    const LookUp& lookUp_;
};

}  // namespace

std::vector<std::int64_t> evaluateFormulas(std::string_view text,
                                           const std::function<std::optional<std::int64_t>(std::string_view)>& lookUp) {
    return FormulaReader(text, lookUp).list();
}

}  // namespace warploupe
