#pragma once

#include <deque>

#include "formats/text/lines.hpp"

namespace oscar {

/// For text formats whose steps say how many rows they have. It counts them without parsing them.
class RowScanner : public Scanner {
public:
    RowScanner(const DataFile& file, std::string format_name) : file_(file), stream_(file) {
        format = std::move(format_name);
    }

protected:
    const Line& line() const { return stream_.line(); }
    /// One that starts at the current line.
    Extent begin_extent() const {
        return {.path = file_.path, .offset = stream_.begin(), .first_line = line().number};
    }
    void extend(Extent& extent) const { extent.length = stream_.end() - extent.offset; }

    /// Goes on to the last row; with `has_first`, the current line is the first. False if the file ends
    /// before that one does. `starts_step` tells a line that shows the rows to be too few.
    bool pass_rows(std::uint64_t count, bool has_first, bool (*starts_step)(std::string_view));
    /// Whether the line is some of what LAMMPS prints, with which a dump to standard output is mixed. Its
    /// errors are passed on.
    bool is_chatter();
    std::nullopt_t cut_short(const Extent& extent);

    const DataFile& file_;
    LineStream stream_;
    bool has_whole_step_ = false;
    bool has_chatter_ = false;

private:
    bool looks_whole(std::string_view row) const;

    /// Of the last few rows.
    std::deque<std::size_t> last_digits_;
    std::size_t last_width_ = 0;
};

}  // namespace oscar
