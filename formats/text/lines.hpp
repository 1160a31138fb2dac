#pragma once

// Reads text line by line, from memory or from a file or stream, keeping line numbers for error messages.

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "formats/steps/format.hpp"

namespace oscar::formats {

/// One line of a data file, with the path and line number that diagnostics need.
struct Line {
    std::string_view text;  ///< Without its line end.
    std::uint64_t number = 0;
    const std::string* path = nullptr;

    /// The line's location, with a caret under `word` if that is a view into `text`.
    Location locate(std::string_view word = {}) const;
    Error error(const std::string& message, std::string_view word = {}) const {
        return Error(message).at(locate(word));
    }
    Diagnostic warning(const std::string& message) const { return Diagnostic(message).at(locate()); }
    /// Parses `word` as a finite number, or throws an error that points at it.
    double number_in(std::string_view word) const;
};

/// Iterates over the non-blank lines of text in memory.
class Lines {
public:
    Lines(std::string_view text, const std::string& path, std::uint64_t first_number = 1);

    /// Advances to the next line. Returns false at the end.
    bool next();
    const Line& line() const { return line_; }
    /// What follows the current line.
    std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
    Line line_;
};

/// Iterates over the lines of a file of any size, in chunks. On a stream it waits for the next line only.
class LineStream {
public:
    explicit LineStream(const DataFile& file, std::uint64_t offset = 0, std::uint64_t first_number = 1)
        : file_(file), read_up_to_(offset), line_{.number = first_number - 1, .path = &file.path} {}

    /// Advances to the next line, invalidating the previous line's text. Returns false at the end.
    bool next();
    /// Like `next`, but skips lines that are blank or start with `#`.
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
    std::uint64_t chunk_size_ = 1 << 12;  ///< Doubles with each read, so reading a few lines is cheap.
    std::uint64_t begin_ = 0;
    Line line_;
    bool terminated_ = true;
};

/// A trimmed field of a fixed-width line. Columns count from 0, and may lie beyond the line's end.
inline std::string_view fixed_field(std::string_view line, std::size_t begin, std::size_t length) {
    return trimmed(line.substr(std::min(begin, line.size()), length));
}

}  // namespace oscar::formats
