#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/lammps_header.hpp"
#include "formats/particles/row_scanner.hpp"

namespace oscar {
namespace {

constexpr std::uint64_t longest_header = 50;  // lines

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
        while (!stream_.is_terminated() || !dump_item(line().text).value_or("").starts_with("atoms")) {
            if (!stream_.next()) return cut_short(extent);
            if (line().number > extent.first_line + longest_header) break;
            text.append("\n").append(line().text);
        }
        Lines lines(text, file_.path, extent.first_line);
        const DumpHeader header = DumpHeader::read(lines);
        if (!pass_rows(header.atoms, false, is_item)) return cut_short(extent);
        if (!stream_.is_terminated() && split_words(line().text).size() < header.columns.size())
            return cut_short(extent);
        extend(extent);

        if (!header.units.empty()) time_unit = time_unit_of(header.units);
        if (!header.column("id") && has_whole_step_)
            tell_once("there is no `id` column, so atoms cannot be followed and jump from step to step");
        if (const auto warning = warning_of_tilt(header, lines.line())) tell_once(*warning);
        has_whole_step_ = true;
        last_count_ = header.atoms;
        return Step{header.time, header.timestep, {extent}};
    }

private:
    void tell_once(const std::string& text) {
        if (std::ranges::count(remarks, text, &Remark::text) == 0) remarks.push_back({text, file_.path});
    }

    /// Advances to the line where the next step starts, and returns the step's offset in that line.
    std::optional<std::size_t> find_step() {
        while (stream_.next_with_content()) {
            const std::string_view text = line().text;
            if (is_item(text)) return 0;
            // What LAMMPS prints can stop in the middle of a line.
            if (is_chatter() && text.find("ITEM: ") != std::string_view::npos) return text.find("ITEM: ");
            if (has_chatter_ || (!has_whole_step_ && line().number < longest_header)) continue;
            if (!has_whole_step_) break;
            if (!stream_.is_terminated()) return text == "\x1A" ? std::nullopt : cut_short(begin_extent());
            throw line().error(
                fmt::format("this step announces {}, but has more rows", counted(last_count_, "atom")));
        }
        if (has_whole_step_) return std::nullopt;
        throw Error("this is not a LAMMPS text dump: it does not start with `ITEM: TIMESTEP`")
            .at(Location{.file = file_.path, .line = 1});
    }

    std::uint64_t last_count_ = 0;
};

}  // namespace

ScannerPtr scan_lammps_dump(const DataFile& file) {
    return std::make_unique<DumpScanner>(file);
}

}  // namespace oscar
