#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/tables/table_data.hpp"
#include "formats/text/foam_headings.hpp"
#include "formats/text/row_clock.hpp"
#include "formats/text/table_layout.hpp"
#include "formats/text/timestamps.hpp"

namespace oscar::formats {
namespace {

/// What a Grace file's commands say: `@ xaxis label "Time (ps)"`, `@ s0 legend "Pressure"`, `@TYPE xydy`.
struct GraceLegends {
    bool is_xvg = false;
    std::string x_label;
    std::string y_label;
    std::map<double, std::string> set_legends;
    std::vector<std::string> extras;  ///< What each set has beside its y, such as its error `dy`.

    explicit GraceLegends(const std::vector<std::string>& preamble) {
        for (const std::string& line : preamble) {
            if (trimmed(line).starts_with('@')) take(trimmed(line).substr(1));
        }
    }

    void take(std::string_view rest) {
        is_xvg = true;
        const std::string subject = lower_case(take_word(rest));
        const std::string property = lower_case(take_word(rest));
        if (subject == "type" && property.starts_with("xyd")) {
            extras.clear();
            for (std::size_t at = 2; at < property.size(); at += 2) extras.push_back(property.substr(at, 2));
        }
        const std::size_t open = rest.find('"');
        if (open == std::string_view::npos) return;
        const std::string text(trimmed(rest.substr(open + 1, rest.rfind('"') - open - 1)));
        if (subject == "xaxis" && property == "label") x_label = text;
        if (subject == "yaxis" && property == "label") y_label = text;
        const std::string_view set =
            subject == "legend" && property == "string"
                ? take_word(rest)
                : std::string_view(subject).substr(
                      subject.starts_with('s') && property == "legend" ? 1 : subject.size());
        if (const auto number = parse_number(set); number && std::isfinite(*number))
            set_legends[*number] = text;
    }

    /// The name and unit of column `index` of `count`, with all the sets side by side.
    std::pair<std::string, std::string> name_and_unit_of(std::size_t index, std::size_t count) const {
        if (index == 0) return name_and_unit(x_label.empty() ? "0" : x_label);
        const std::size_t set = (index - 1) / (extras.size() + 1);
        const std::size_t within = (index - 1) % (extras.size() + 1);
        const std::size_t sets = (count - 1) / (extras.size() + 1);
        const auto legend = set_legends.find(static_cast<double>(set));
        auto [name, unit] = name_and_unit(legend != set_legends.end() ? legend->second : "");
        // Sets of different units have them all listed, in an order that cannot be matched to theirs unless
        // each has its own.
        const Cells labels = split_cells(y_label, ',');
        const bool has_own_label = labels.size() == sets && set < sets;
        const auto [y_name, y_unit] =
            name_and_unit(has_own_label ? labels[set] : (labels.size() == 1 ? labels[0] : ""));
        if (name.empty()) name = sets == 1 ? y_name : "";
        if (!name.empty() && within > 0) name += "_" + extras[within - 1];
        return {name.empty() ? std::to_string(index) : name, unit.empty() ? y_unit : unit};
    }
};

class TextTableReader final : public TableReader {
public:
    TextTableReader(DataFile file, TableLayout head)
        : file_(std::move(file)),
          head_(std::move(head)),
          legends_(head_.preamble),
          are_probes_(lists_probes(head_.preamble)) {
        for (std::size_t c = 0; c < head_.columns.size() && legends_.is_xvg; ++c)
            std::tie(head_.columns[c].name, head_.columns[c].unit) =
                legends_.name_and_unit_of(c, head_.columns.size());
    }

    bool read_more(TableData& table) override {
        if (column_indices_.empty()) add_columns(table);
        if (!rows_.next()) {
            finish(table);
            return false;
        }
        for (std::size_t c = 0; c < column_indices_.size(); ++c)
            add_cell(table.columns[column_indices_[c]], c);
        table.end_row(rows_.line().number);
        return true;
    }

private:
    void finish(TableData& table) {
        while (rows_.ends_a_set && rows_.next() && add_set(table)) {
        }
        if (rows_.truncated_at)
            table.warnings.push_back(
                Diagnostic("the last row is cut short, so it is left out").at(*rows_.truncated_at));
        if (rows_.suspect_row)
            table.warnings.push_back(Diagnostic(suspect_row_warning).at(*rows_.suspect_row));
        if (rows_.footer)
            table.warnings.push_back(
                Diagnostic("this line and any after it are no rows of the table, so they are left out")
                    .at(*rows_.footer));
    }

    /// Adds Grace's next data set, from the current row on, as more columns if it has the same x values.
    bool add_set(TableData& table) {
        const Location start = rows_.line().locate();
        const std::size_t width = column_indices_.size();
        std::vector<std::vector<double>> set(width);
        do {
            for (std::size_t c = 0; c < width && legends_.is_xvg; ++c) set[c].push_back(rows_.number(c));
        } while (legends_.is_xvg && rows_.next());
        if (set[0] != table.columns[column_indices_[0]].numbers) {
            table.warnings.push_back(
                Diagnostic(legends_.is_xvg ? "this set of data has other times than the first, so it and any "
                                             "after it are left out"
                                           : "this row and any after it follow a `&`, so they are left out")
                    .at(start));
            return false;
        }
        const std::size_t count = table.columns.size() + width - 1;
        for (std::size_t c = 1; c < width; ++c) {
            auto [name, unit] = legends_.name_and_unit_of(table.columns.size(), count);
            if (table.index_of(name)) name += "_" + std::to_string(table.columns.size());
            TableColumn& column = table.columns[table.find_or_add_columns({name})[0]];
            column.unit = unit;
            column.numbers = std::move(set[c]);
        }
        return true;
    }

    void add_columns(TableData& table) {
        table.warnings.insert(table.warnings.end(), head_.warnings.begin(), head_.warnings.end());
        table.format = legends_.is_xvg ? "GROMACS xvg" : "text table";
        std::vector<std::string> names;
        names.reserve(head_.columns.size());
        for (const TableLayout::Column& column : head_.columns)
            names.push_back(column.name.empty() ? std::to_string(names.size()) : column.name);
        column_indices_ = table.find_or_add_columns(names);
        for (std::size_t c = 0; c < column_indices_.size(); ++c) {
            table.columns[column_indices_[c]].unit = head_.columns[c].unit;
            table.columns[column_indices_[c]].is_date =
                head_.columns[c].content == TableLayout::Content::dates;
        }
        if (const auto time = legends_.is_xvg ? 0 : named_time_column(head_.columns);
            time && !table.time_column)
            table.time_column = column_indices_[*time];
    }

    /// A column that was empty in the rows sampled for the header may turn out to hold text.
    bool turns_out_text(const TableColumn& column, std::string_view cell) const {
        return !head_.number_in(cell) && !is_missing(cell) && !parse_boolean(cell) && !column.is_date &&
               !is_overflow(cell) && !column.numbers.empty();
    }

    void add_cell(TableColumn& column, std::size_t index) {
        const std::string_view cell = rows_.cells()[index];
        if (!has_numbers_[index] && !column.is_text && turns_out_text(column, cell))
            head_.columns[index].content = TableLayout::Content::text;
        if (head_.columns[index].content == TableLayout::Content::text)
            return column.add_word(as_utf8(text_of_cell(cell)));
        const double number = rows_.number(index);
        if (!std::isnan(number)) has_numbers_[index] = true;
        // OpenFOAM writes this for a probe that is outside the mesh.
        if (std::isnan(number) || (are_probes_ && number <= -1e300)) return column.add(NAN);
        if (column.is_date || is_epoch_timestamp(number)) {
            column.add_stamp(rows_.stamp(index));
        } else {
            column.add(number);
        }
    }

    DataFile file_;
    TableLayout head_;
    GraceLegends legends_;
    bool are_probes_;
    TableRows rows_{file_, head_};
    std::vector<std::size_t> column_indices_;
    std::vector<bool> has_numbers_ = std::vector<bool>(head_.columns.size());
};

}  // namespace

std::unique_ptr<TableReader> text_table_reader(const DataFile& file) {
    TableLayout head = TableLayout::read(file);
    if (auto blocks = lammps_blocks_reader(file, head)) return blocks;
    return std::make_unique<TextTableReader>(file, std::move(head));
}

}  // namespace oscar::formats
