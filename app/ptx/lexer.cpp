#include "ptx/lexer.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/error.hpp"

namespace warploupe::ptx {
namespace {

bool inWord(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
           c == '%' || c == '.';
}

}  // namespace

void Lexer::moveTo(std::size_t position) {
    position = std::min(position, text_.size());
    line_ += static_cast<int>(std::ranges::count(text_.substr(next_, position - next_), '\n'));
    next_ = position;
}

void Lexer::skipBlanks() {
    while (next_ < text_.size()) {
        const std::string_view rest = text_.substr(next_);
        if (static_cast<unsigned char>(rest[0]) <= ' ') {
            line_ += text_[next_++] == '\n';
        } else if (rest.starts_with("//")) {
            moveTo(text_.find('\n', next_));
        } else if (rest.starts_with("/*")) {
            moveTo(std::min(text_.find("*/", next_ + 2), text_.size()) + 2);
        } else {
            return;
        }
    }
}

void Lexer::advance() {
    skipBlanks();
    const std::string_view rest = text_.substr(next_);
    std::size_t length = 0;
    if (rest.starts_with('"')) {
        length = rest.find('"', 1) + 1;
    } else {
        while (length < rest.size()) {
            const bool scope = length > 0 && rest.substr(length).starts_with("::");  // ld.shared::cta
            if (!scope && !inWord(rest[length])) break;
            length += scope ? 2 : 1;
        }
    }
    token_ = rest.substr(0, std::max<std::size_t>(length, 1));
    next_ += token_.size();
}

std::string_view Lexer::take() {
    if (atEnd()) fail("the text ends too soon");
    const std::string_view token = token_;
    advance();
    return token;
}

std::int64_t Lexer::takeInteger() {
    const bool negative = accept("-");
    std::string_view digits = token_;
    if (digits.ends_with('U')) digits.remove_suffix(1);
    int base = digits.starts_with('0') ? 8 : 10;
    if (digits.size() > 2 && digits[0] == '0' && std::string_view("xXbB").find(digits[1]) != std::string_view::npos) {
        base = digits[1] == 'x' || digits[1] == 'X' ? 16 : 2;
        digits.remove_prefix(2);
    }
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || end != digits.end()) fail("expected an integer");
    advance();
    return static_cast<std::int64_t>(negative ? 0 - value : value);
}

int Lexer::takeCount() {
    const std::int64_t value = takeInteger();
    if (value < 0 || value > std::numeric_limits<int>::max()) fail("a number is out of range");
    return static_cast<int>(value);
}

bool Lexer::accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
}

void Lexer::expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected '{}'", token));
}

void Lexer::skipPast(std::string_view token) {
    while (!accept(token)) take();
}

std::string_view Lexer::takeBracedText() {
    const std::size_t end = text_.find('}', next_);
    if (token_ != "{" || end == std::string_view::npos) fail("expected '{ ... }'");
    const std::string_view inner = text_.substr(next_, end - next_);
    moveTo(end + 1);
    advance();
    return inner;
}

void Lexer::fail(std::string_view problem) const {
    throw Error("Cannot read line {} of the PTX, at '{}': {}.", line_, token_.substr(0, 60), problem);
}

}  // namespace warploupe::ptx
