#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace oscar {

/// Goes through free-form text word by word, and can point at any word in an error.
class TextCursor {
public:
    struct Syntax {
        std::string_view comments;  ///< Each of these starts one, up to the end of the line.
        std::string_view signs;     ///< Each is a word by itself.
        std::string_view blanks;    ///< Beside white space.
        bool has_strings = false;   ///< Such a word keeps its quotes.
    };

    /// The text and the path outlive it.
    TextCursor(std::string_view text, const std::string& path, Syntax syntax);

    /// Empty at the end.
    std::string_view peek() const { return next_; }
    bool is_at_end() const { return next_.empty(); }
    bool is_at_number() const;
    /// An error at the end.
    std::string_view take();
    /// Letter case does not matter to these two.
    bool take_if(std::string_view word);
    void expect(std::string_view word);
    /// Finite.
    double take_number();
    int take_whole(int least, int most);
    /// From the next word to the end of its line.
    std::string_view take_rest_of_line();

    /// At a word that it has given.
    Location locate(std::string_view word) const;
    Error error(const std::string& message, std::string_view word) const {
        return Error(message).at(locate(word));
    }
    Error error(const std::string& message) const { return error(message, next_); }
    Error ends_too_early() const;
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

/// What a word in quotes says.
std::string unquoted(std::string_view word);

}  // namespace oscar
