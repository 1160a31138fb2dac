#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/lammps_header.hpp"
#include "formats/particles/row_scanner.hpp"

namespace oscar::formats {
namespace {

constexpr std::uint64_t max_header_lines = 50;  // lines

bool is_item(std::string_view row) {
    return !is_digit(row[0]) && dump_item(row);
}

std::string time_unit_of(const std::string& units) {
    const std::map<std::string, std::string> known{{"real", "fs"}, {"metal", "ps"},    {"si", "s"},
                                                   {"cgs", "s"},   {"electron", "fs"}, {"micro", "µs"},
                                                   {"nano", "ns"}};
    return known.contains(units) ? known.at(units) : "";
}

class DumpScanner final : public RowScanner {
public:
    explicit DumpScanner(const DataFile& file) : RowScanner(file, "LAMMPS dump") {}

    std::optional<Step> next() override {
        const std::optional<std::size_t> column = find_step();
        if (!column) return std::nullopt;
        Extent extent = begin_extent();
        extent.offset += *column;
        std::string text(line().text.substr(*column));
        while (!stream_->is_terminated() || !dump_item(line().text).value_or("").starts_with("atoms")) {
            if (!stream_->next()) return mark_truncated(extent);
            if (line().number > extent.first_line + max_header_lines) break;
            text.append("\n").append(line().text);
        }
        Lines lines(text, file_.path, extent.first_line);
        const DumpHeader header = DumpHeader::read(lines);
        if (!skip_rows(header.atoms, false, is_item)) return mark_truncated(extent);
        if (!stream_->is_terminated() && split_words(line().text).size() < header.columns.size())
            return mark_truncated(extent);
        extend(extent);

        if (!header.units.empty()) time_unit = time_unit_of(header.units);
        if (!header.column("id") && has_complete_step_)
            remark_once("there is no `id` column, so atoms cannot be followed and jump from step to step");
        if (const auto warning = tilt_warning(header, lines.line())) remark_once(*warning);
        has_complete_step_ = true;
        last_count_ = header.atoms;
        return Step{header.time, header.timestep, {extent}};
    }

private:
    void remark_once(const std::string& text) {
        if (std::ranges::count(remarks, text, &Remark::text) == 0) remarks.push_back({text, file_.path});
    }

    /// Advances to the line where the next step starts, and returns the step's offset in that line.
    std::optional<std::size_t> find_step() {
        while (stream_->next_with_content()) {
            const std::string_view text = line().text;
            if (is_item(text)) return 0;
            // What LAMMPS prints can stop in the middle of a line.
            if (is_console_output() && text.find("ITEM: ") != std::string_view::npos)
                return text.find("ITEM: ");
            if (has_console_output_ || (!has_complete_step_ && line().number < max_header_lines)) continue;
            if (!has_complete_step_) break;
            if (!stream_->is_terminated())
                return text == "\x1A" ? std::nullopt : mark_truncated(begin_extent());
            throw line().error(
                fmt::format("this step announces {}, but has more rows", counted(last_count_, "atom")));
        }
        if (has_complete_step_) return std::nullopt;
        throw Error("this is not a LAMMPS text dump: it does not start with `ITEM: TIMESTEP`")
            .at(Location{.file = file_.path, .line = 1});
    }

    std::uint64_t last_count_ = 0;
};

}  // namespace

ScannerPtr scan_lammps_dump(const DataFile& file) {
    return std::make_unique<DumpScanner>(file);
}

}  // namespace oscar::formats
