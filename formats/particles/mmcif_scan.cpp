#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/row_scanner.hpp"

namespace oscar::formats {
namespace {

/// A quote opens only at the start of a value, and closes only before a blank.
std::vector<std::string_view> values_in(std::string_view line) {
    std::vector<std::string_view> values;
    for (line = trimmed(line); !line.empty() && line[0] != '#'; line = trimmed(line)) {
        const bool is_quoted = line[0] == '\'' || line[0] == '"';
        std::size_t end = 1;
        while (end < line.size() &&
               (!is_blank(line[end]) || (is_quoted && (end == 1 || line[end - 1] != line[0]))))
            ++end;
        values.push_back(line.substr(0, end));
        line.remove_prefix(end);
    }
    return values;
}

/// Splits the rows of `_atom_site` into steps by block and model. The text of a block before its rows is each
/// step's header.
class MmcifScanner final : public RowScanner {
public:
    explicit MmcifScanner(const DataFile& file) : RowScanner(file, "mmCIF") {
        if (!stream_->next_with_content() || !find_rows())
            throw Error("this file has no rows of `_atom_site`").in_file(file_.path);
    }

    std::optional<Step> next() override {
        if (!has_row_ && !(std::exchange(has_more_, false) && find_rows())) return std::nullopt;
        Extent extent = begin_extent();
        extent.header_offset = block_offset_;
        extent.header_length = header_length_;
        extent.context = std::to_string(block_line_);
        std::optional<std::string> model;
        std::size_t count = 0;
        for (; has_row_; advance()) {
            const std::vector<std::string_view> values = values_in(line().text);
            // The model is known only if its number is on the row's first line.
            if (count % width_ == 0 && model_column_ < values.size() &&
                (stream_->is_terminated() || values.size() == width_)) {
                if (has_control_character(values[model_column_]))
                    throw line().error("this line is damaged: it holds a control character");
                if (model && *model != values[model_column_]) break;
                model = values[model_column_];
            }
            if (!stream_->is_terminated() && count % width_ == 0 && values.size() < width_ &&
                count == last_count_) {
                mark_truncated(begin_extent());
                has_row_ = false;
                return Step{.parts = {extent}};
            }
            count += values.size();
            extend(extent);
        }
        if (has_ended_ && (count % width_ != 0 || count < last_count_)) return mark_truncated(extent);
        last_count_ = count;
        return Step{.parts = {extent}};
    }

private:
    /// Advances from the current line to the first row of the next `_atom_site` table. False if there is
    /// none.
    bool find_rows() {
        bool follows_rows = width_ > 0;
        width_ = last_count_ = 0;
        model_column_ = ~std::size_t{0};
        bool is_in_text = false;
        bool follows_loop = false;
        do {
            const std::string tag = lower_case(trimmed(line().text));
            is_in_text = is_in_text != line().text.starts_with(';');
            if (is_in_text) continue;
            if (tag.starts_with("_atom_site_fract"))
                throw line()
                    .error("this is a crystal's CIF, with fractional coordinates; only mmCIF is read")
                    .hint("convert it to extended XYZ");
            if (follows_rows && tag.starts_with("_cell.length_a"))
                remarks.push_back(
                    {"a cell that is stated after the atoms is left out", file_.path, line().number, false});
            if (tag.starts_with("data_")) {
                follows_rows = false;
                block_offset_ = stream_->begin();
                block_line_ = line().number;
            }
            // A list of one operation is no loop.
            if (std::exchange(follows_loop, tag == "loop_") && tag.starts_with("_pdbx_struct_oper_list.") &&
                remarks.empty())
                remarks.push_back({assembly_notice, file_.path, line().number, false});
            if (tag.starts_with("_atom_site.")) {
                if (tag == "_atom_site.pdbx_pdb_model_num") model_column_ = width_;
                ++width_;
            } else if (width_ > 0) {
                header_length_ = stream_->begin() - block_offset_;
                has_row_ = true;
            }
        } while (!has_row_ && stream_->next_with_content());
        return has_row_;
    }

    void advance() {
        bool has_passed_comment = false;
        while ((has_row_ = stream_->next()) && values_in(line().text).empty())
            has_passed_comment = has_passed_comment || !trimmed(line().text).empty();
        has_ended_ = !has_row_ && !has_passed_comment;
        const std::string start = has_row_ ? lower_case(trimmed(line().text).substr(0, 5)) : "";
        has_more_ = start.starts_with('_') || start == "loop_" || start == "data_" || start == "save_";
        has_row_ = has_row_ && !has_more_;
    }

    std::size_t width_ = 0;
    std::size_t model_column_ = ~std::size_t{0};
    std::uint64_t block_offset_ = 0;
    std::uint64_t block_line_ = 1;
    std::uint64_t header_length_ = 0;
    std::size_t last_count_ = 0;
    bool has_row_ = false;
    bool has_more_ = false;   ///< More CIF content follows the table.
    bool has_ended_ = false;  ///< The file ended with nothing to close the table.
};

}  // namespace

ScannerPtr scan_mmcif(const DataFile& file) {
    return std::make_unique<MmcifScanner>(file);
}

}  // namespace oscar::formats
