#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/row_scanner.hpp"

namespace oscar::formats {
namespace {

bool is_no_atom_record(std::string_view line) {
    return !is_pdb_atom(line) && !line.starts_with("TER") && !line.starts_with("ANISOU");
}

/// A step ends at ENDMDL, at END, or where the next MODEL begins.
class PdbScanner final : public RowScanner {
public:
    explicit PdbScanner(const DataFile& file) : RowScanner(file, "PDB") {
        time_unit = "ps";
        if (!file.is_stream) find_trailing_conect();
    }

    std::optional<Step> next() override {
        std::optional<Extent> extent;
        Step step;
        bool has_atoms = false;
        bool has_begun = false;  // something shows that a step is to follow
        bool is_in_model = false;
        std::uint64_t atom_lines = 0;
        while (std::exchange(is_line_held_, false) || stream_->next()) {
            const std::string_view text = line().text;
            const std::string record = is_pdb_atom(text) ? "atom" : lower_case(trimmed(text.substr(0, 6)));
            if (record.empty()) continue;
            if (!extent) extent = begin_extent();
            is_line_held_ = record.starts_with("model") && has_atoms;
            if (is_line_held_) return finish(std::move(step), *extent, false);
            extend(*extent);
            if (record == "endmdl" ? has_atoms || is_in_model : record == "end" && has_atoms)
                return finish(std::move(step), *extent, true);
            if (record == "cryst1") cell_record_ = text.substr(0, 66);
            if (record == "remark") note_assembly(text);
            if (record == "title") step = {number_after(text, "t"), number_after(text, "Step")};
            has_atoms = has_atoms || record == "atom";
            if (record == "atom" && stream_->is_terminated() && ++atom_lines % 1024 == 0) {
                skip_quickly(4 * extent->length, UINT64_MAX, is_no_atom_record);
                extend(*extent);
            }
            is_in_model = is_in_model || record.starts_with("model");
            const bool is_closing =
                record == "end" || record == "master" || record == "conect" || record == "\x1A";
            has_begun = has_begun || has_atoms || is_in_model || record == "title" ||
                        (!stream_->is_terminated() && !is_closing);
        }
        constexpr std::size_t end_of_position = 54;
        const bool is_truncated = has_complete_step_
                                      ? has_begun && (was_last_step_closed_ || !has_atoms)
                                      : has_atoms && !stream_->is_terminated() && is_pdb_atom(line().text) &&
                                            (is_in_model || line().text.size() < end_of_position);
        if (is_truncated) return mark_truncated(*extent);
        if (has_atoms) return finish(std::move(step), *extent, false);
        if (!has_complete_step_) throw Error("this file has no ATOM or HETATM records").in_file(file_.path);
        return std::nullopt;
    }

private:
    Step finish(Step step, Extent extent, bool is_closed) {
        extent.context = cell_record_;
        extent.header_offset = bonds_offset_;
        extent.header_length = bonds_length_;
        step.parts = {std::move(extent)};
        has_complete_step_ = true;
        was_last_step_closed_ = is_closed;
        return step;
    }

    /// CONECT records after the end of the last model hold for all.
    void find_trailing_conect() {
        for (std::uint64_t length = 1 << 14;; length *= 4) {
            const std::uint64_t from = file_.size() - std::min(file_.size(), length);
            const std::string tail = file_.read(from, length);
            // One more than each offset, so that `npos` becomes 0.
            const std::size_t atom = std::max(tail.rfind("\nATOM") + 1, tail.rfind("\nHETATM") + 1);
            if (atom == 0 && from > 0) continue;
            const std::size_t first = tail.find("\nCONECT", tail.find("\nEND", atom));
            if (first == std::string::npos) return;
            bonds_offset_ = from + first;
            bonds_length_ = tail.size() - first;
            return;
        }
    }

    /// A second BIOMT operation makes a copy of the atoms.
    void note_assembly(std::string_view remark) {
        if (remark.starts_with("REMARK 350   BIOMT1   2") && remarks.empty())
            remarks.push_back({assembly_notice, file_.path, line().number, false});
    }

    std::string cell_record_;
    std::uint64_t bonds_offset_ = 0;
    std::uint64_t bonds_length_ = 0;
    bool is_line_held_ = false;
    bool was_last_step_closed_ = false;
};

}  // namespace

bool is_pdb_atom(std::string_view line) {
    if (line.size() < 6 || (line[0] != 'A' && line[0] != 'H' && line[0] != 'a' && line[0] != 'h'))
        return false;
    if (line.starts_with("ATOM ") || line.starts_with("HETATM")) return true;
    const std::string record = lower_case(line.substr(0, 6));
    return record == "hetatm" || (record.starts_with("atom") && (is_blank(record[4]) || is_digit(record[4])));
}

ScannerPtr scan_pdb(const DataFile& file) {
    return std::make_unique<PdbScanner>(file);
}

}  // namespace oscar::formats
