#pragma once

#include <cstdint>
#include <string_view>

namespace warploupe::ptx {

// Splits PTX into words ("ld.param.u32", "%r1", "0f3F800000"), quoted strings and single punctuation marks.
// The token at the end of the text is empty.
class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) { advance(); }

    std::string_view peek() const { return token_; }
    int line() const { return line_; }
    std::size_t offset() const { return next_ - token_.size(); }
    bool atEnd() const { return token_.empty(); }
    bool atNumber() const { return !atEnd() && token_[0] >= '0' && token_[0] <= '9'; }

    // These throw at the end of the text, so no loop over tokens can run for ever.
    std::string_view take();
    std::int64_t takeInteger();  // Possibly negative.
    int takeCount();             // 0 to 2^31 - 1.
    void expect(std::string_view token);
    bool accept(std::string_view token);
    void skipPast(std::string_view token);
    // Takes "{ ... }", which holds no inner braces, and returns what is between them.
    std::string_view takeBracedText();

    [[noreturn]] void fail(std::string_view problem) const;

private:
    void advance();
    void skipBlanks();
    void moveTo(std::size_t position);

    std::string_view text_;
    std::string_view token_;
    std::size_t next_ = 0;
    int line_ = 1;
};

}  // namespace warploupe::ptx
