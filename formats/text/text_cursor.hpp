#pragma once

// A tokeniser for free-form text formats, whose errors point at the offending word.

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace oscar::formats {

class TextCursor {
public:
    struct Syntax {
        std::string_view comments;     ///< Characters that start a comment to the end of the line.
        std::string_view punctuation;  ///< Characters that are each a word by themselves.
        std::string_view blanks;       ///< Characters to skip, besides white space.
        bool has_strings = false;      ///< A quoted string is one word, and keeps its quotes.
    };

    /// The text and the path must outlive the cursor.
    TextCursor(std::string_view text, const std::string& path, Syntax syntax);

    /// The next word, not consumed. Empty at the end of the text.
    std::string_view peek() const { return next_; }
    bool is_at_end() const { return next_.empty(); }
    bool is_at_number() const;
    /// Consumes the next word. Throws at the end of the text.
    std::string_view take();
    /// `take_if` and `expect` ignore letter case.
    bool take_if(std::string_view word);
    void expect(std::string_view word);
    /// Throws unless the next word is a finite number.
    double take_number();
    int take_integer(int min_value, int max_value);
    /// From the next word to the end of its line.
    std::string_view take_rest_of_line();

    /// `word` must be a view that this cursor has returned.
    Location locate(std::string_view word) const;
    Error error(const std::string& message, std::string_view word) const {
        return Error(message).at(locate(word));
    }
    Error error(const std::string& message) const { return error(message, next_); }
    Error unexpected_end() const;
    std::size_t bytes_left() const {
        return static_cast<std::size_t>(text_.data() + text_.size() - next_.data());
    }

private:
    void find_word(std::size_t from);

    std::string_view text_;
    const std::string* path_;
    Syntax syntax_;
    std::string_view next_;
};

/// Removes a word's quotes and backslash escapes, if it is quoted.
std::string unquoted(std::string_view word);

}  // namespace oscar::formats
