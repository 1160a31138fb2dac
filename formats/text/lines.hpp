#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "formats/steps/format.hpp"

namespace oscar {

/// One line of a data file, which can point at its own words in an error.
struct Line {
    std::string_view text;  ///< Without its line end.
    std::uint64_t number = 0;
    const std::string* path = nullptr;

    /// With a caret under `word`, if that is a part of `text`.
    Location locate(std::string_view word = {}) const;
    Error error(const std::string& message, std::string_view word = {}) const {
        return Error(message).at(locate(word));
    }
    Diagnostic warning(const std::string& message) const { return Diagnostic(message).at(locate()); }
    /// A finite number, or an error at the word.
    double number_in(std::string_view word) const;
};

/// Goes through text in memory, passing over blank lines.
class Lines {
public:
    Lines(std::string_view text, const std::string& path, std::uint64_t first_number = 1);

    /// False at the end.
    bool next();
    const Line& line() const { return line_; }
    /// What follows the current line.
    std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
    Line line_;
};

/// Goes through a file of any size, a piece at a time. On a stream it waits for the next line only.
class LineStream {
public:
    explicit LineStream(const DataFile& file, std::uint64_t offset = 0, std::uint64_t first_number = 1)
        : file_(file), read_up_to_(offset), line_{.number = first_number - 1, .path = &file.path} {}

    /// False at the end. The line before is gone.
    bool next();
    /// The same, passing over lines that are blank or start with `#`.
    bool next_with_content();
    const Line& line() const { return line_; }
    /// Where the current line starts in the file, and where the next does.
    std::uint64_t begin() const { return begin_; }
    std::uint64_t end() const { return read_up_to_ - rest_.size(); }
    /// False for a last line that has no line end.
    bool is_terminated() const { return terminated_; }

private:
    const DataFile& file_;
    std::string buffer_;
    std::string_view rest_;
    std::uint64_t read_up_to_;
    std::uint64_t piece_ = 1 << 12;  ///< It grows, so that a look at the first lines costs little.
    std::uint64_t begin_ = 0;
    Line line_;
    bool terminated_ = true;
};

/// A cell of a format with fixed columns, which count from 0. It may lie beyond the line's end.
inline std::string_view columns(std::string_view line, std::size_t begin, std::size_t length) {
    return trimmed(line.substr(std::min(begin, line.size()), length));
}

}  // namespace oscar
