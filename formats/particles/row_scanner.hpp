#pragma once

// The base of the scanners for text particle formats. It finds where steps begin and end by counting rows,
// without parsing them, and detects truncated files.

#include <deque>

#include "formats/text/lines.hpp"

namespace oscar::formats {

class RowScanner : public Scanner {
public:
    RowScanner(const DataFile& file, std::string format_name) : file_(file), stream_(std::in_place, file) {
        format = std::move(format_name);
    }

protected:
    const Line& line() const { return stream_->line(); }
    /// An extent that starts at the current line.
    Extent begin_extent() const {
        return {.path = file_.path, .offset = stream_->begin(), .first_line = line().number};
    }
    void extend(Extent& extent) const { extent.length = stream_->end() - extent.offset; }

    /// Advances to the last of `count` rows; with `has_first`, the current line is the first. False if the
    /// file is truncated. Throws at a line that satisfies `starts_step`, since the step then has too few
    /// rows.
    bool skip_rows(std::uint64_t count, bool has_first, bool (*starts_step)(std::string_view));
    /// Passes over lines that follow, on all cores: within `max_bytes`, `max_rows` with content at most, and
    /// none that satisfies `stops`. Returns how many with content it has passed. There is then no current
    /// line until the next.
    std::uint64_t skip_quickly(std::uint64_t max_bytes, std::uint64_t max_rows,
                               bool (*stops)(std::string_view));
    /// Whether the line is LAMMPS's console output, which is mixed into a dump to standard output. LAMMPS's
    /// errors are passed on to the user.
    bool is_console_output();
    std::nullopt_t mark_truncated(const Extent& extent);

    const DataFile& file_;
    std::optional<LineStream> stream_;  ///< Never empty. It starts anew after a skip.
    bool has_complete_step_ = false;
    bool has_console_output_ = false;

private:
    bool looks_complete(std::string_view row) const;

    /// The digit count of the last number in each of the last few rows.
    std::deque<std::size_t> last_digits_;
    std::size_t last_column_count_ = 0;
};

}  // namespace oscar::formats
