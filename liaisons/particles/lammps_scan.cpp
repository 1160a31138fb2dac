#include "liaisons/particles/lammps_scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "liaisons/particles/lammps_header.hpp"

namespace oscar {
namespace {

constexpr std::uint64_t longest_header = 50;  // lines

std::size_t digits_at_end(std::string_view row) {
    const std::string_view word = split_words(row).back();
    const std::string_view significant = word.substr(std::min(word.find_first_of("123456789"), word.size()));
    return std::count_if(significant.begin(), significant.end(), is_digit);
}

class DumpScanner {
public:
    explicit DumpScanner(const DataFile& file) : file_(file), stream_(file) {}

    Scan run() {
        skip_preamble();
        while (more_ && read_step()) {
        }
        // Elapsed time is used only where every step has it, and it moves.
        if (times_.size() == scan_.steps.size() && !times_.empty() && times_.front() != times_.back()) {
            for (std::size_t i = 0; i < times_.size(); ++i) scan_.steps[i].time = times_[i];
        }
        if (lacks_ids_ && scan_.steps.size() > 1) {
            scan_.remarks.push_back(
                {"there is no `id` column, so atoms cannot be followed and jump from step to step",
                 file_.path});
        }
        return std::move(scan_);
    }

private:
    const Line& line() const { return stream_.line(); }

    void skip_preamble() {
        while ((more_ = stream_.next()) && !dump_item(line().text) && line().number < longest_header) {
        }
        if (more_ && dump_item(line().text)) return;
        const bool is_gzip = file_.read(0, 2) == "\x1F\x8B";
        throw Error(file_.size == 0
                        ? "this file is empty"
                        : "this is not a LAMMPS text dump: it does not start with `ITEM: TIMESTEP`")
            .at(Location{.file = file_.path, .line = 1})
            .hint(is_gzip ? "unpack it with gunzip" : "");
    }

    /// False if the file ends inside the step.
    bool read_step() {
        Extent extent{.path = file_.path, .offset = stream_.begin(), .first_line = line().number};
        std::string text;
        for (bool at_atoms = false; !at_atoms; more_ = stream_.next()) {
            if (!more_ || !stream_.is_terminated()) return cut_short(extent);
            if (line().number > extent.first_line + longest_header)
                throw Error("this step has no `ITEM: ATOMS`").at(extent.location());
            text.append(line().text) += '\n';
            at_atoms = dump_item(line().text).value_or("").starts_with("atoms");
            extent.length = stream_.end() - extent.offset;
        }
        Lines lines(text, file_.path, extent.first_line);
        const DumpHeader header = DumpHeader::read(lines);

        for (std::uint64_t rows = 0; rows < header.atoms; more_ = stream_.next()) {
            if (!more_) return cut_short(extent);
            const std::string_view row = trimmed(line().text);
            if (row.empty() || row[0] == '#') continue;
            if (!is_digit(row[0]) && dump_item(row)) {
                throw line().error(fmt::format("the step before this line announces {}, but has {}",
                                               counted(header.atoms, "atom"), rows));
            }
            if (!stream_.is_terminated() && !looks_whole(row, header)) return cut_short(extent);
            if (header.atoms - ++rows < rows_compared) {
                last_digits_.push_back(digits_at_end(row));
                if (last_digits_.size() > rows_compared) last_digits_.pop_front();
            }
            extent.length = stream_.end() - extent.offset;
        }
        scan_.steps.push_back({header.timestep, {extent}});
        if (header.time) times_.push_back(*header.time);
        lacks_ids_ = lacks_ids_ || !header.column("id");

        while (more_ && (trimmed(line().text).empty() || trimmed(line().text)[0] == '#'))
            more_ = stream_.next();
        if (more_ && stream_.is_terminated() && !dump_item(line().text)) {
            throw line().error(
                fmt::format("this step announces {}, but has more rows", counted(header.atoms, "atom")));
        }
        return true;
    }

    /// A last row with no line end was either saved so by an editor, or cut. Its last number tells: it has
    /// as many digits as is usual in the rows above, or not.
    bool looks_whole(std::string_view row, const DumpHeader& header) {
        std::sort(last_digits_.begin(), last_digits_.end());
        const bool is_usual = scan_.steps.empty() || last_digits_.empty() ||
                              digits_at_end(row) >= last_digits_[last_digits_.size() / 2];
        return split_words(row).size() == header.columns.size() && is_usual;
    }

    bool cut_short(const Extent& extent) {
        if (scan_.steps.empty())
            throw Error("the file ends inside its first step")
                .at(extent.location())
                .hint("it may have been cut short");
        scan_.remarks.push_back({fmt::format("the last step is cut short, so it is left out, after {}",
                                             counted(scan_.steps.size(), "whole step")),
                                 file_.path, extent.first_line});
        return false;
    }

    const DataFile& file_;
    LineStream stream_;
    bool more_ = false;
    Scan scan_;
    std::vector<double> times_;
    bool lacks_ids_ = false;
    static constexpr std::size_t rows_compared = 7;
    std::deque<std::size_t> last_digits_;
};

}  // namespace

Scan scan_lammps_dump(const DataFile& file) {
    return DumpScanner(file).run();
}

}  // namespace oscar
