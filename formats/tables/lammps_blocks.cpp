#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/tables/table_data.hpp"

namespace oscar::formats {
namespace {

std::vector<std::string> words_of_comment(std::string_view line) {
    const Cells words = split_words(line.substr(std::min(line.find_first_not_of("# "), line.size())));
    return {words.begin(), words.end()};
}

/// Each step is a line with a count of rows, followed by those rows. The block becomes one row of the table,
/// in which `vx[2]` is the `vx` of the block's second row.
class BlockReader final : public TableReader {
public:
    BlockReader(DataFile file, std::vector<std::string> step_names, std::vector<std::string> row_names)
        : file_(std::move(file)), step_names_(std::move(step_names)), row_names_(std::move(row_names)) {}

    bool read_more(TableData& table) override {
        table.format = "LAMMPS averages";
        if (!stream_.next_with_content()) return false;
        const Location start = stream_.line().locate();
        std::vector<double> values;
        bool is_complete = take_numbers(step_names_.size(), values);
        const double count = is_complete ? values[1] : 0;
        if (!(count >= 0 && count < 1e15) || count != std::floor(count))
            throw Error("a count of rows belongs second in this line").at(start);
        for (auto left = static_cast<std::uint64_t>(count); left > 0 && is_complete; --left)
            is_complete = stream_.next_with_content() && take_numbers(row_names_.size(), values);
        if (!is_complete) {
            table.warnings.push_back(Diagnostic("the last step is cut short, so it is left out").at(start));
            return false;
        }
        if (values.size() > column_indices_.size()) add_columns(table, static_cast<std::size_t>(count));
        for (std::size_t i = 0; i < values.size(); ++i) table.columns[column_indices_[i]].add(values[i]);
        table.end_row(start.line);
        return true;
    }

private:
    /// False if the line is truncated. A row's first number is only its index, and is skipped.
    bool take_numbers(std::size_t count, std::vector<double>& values) const {
        const Line& line = stream_.line();
        const Cells words = split_words(line.text);
        if (!stream_.is_terminated()) return false;
        if (words.size() != count)
            throw line.error(fmt::format("this row has {}, not {}", counted(words.size(), "cell"), count));
        for (std::size_t i = values.empty() ? 0 : 1; i < count; ++i) {
            const std::optional<double> number = parse_number(words[i]);
            if (!number) throw not_a_number(words[i]).at(line.locate(words[i]));
            values.push_back(*number);
        }
        return true;
    }

    void add_columns(TableData& table, std::size_t rows) {
        std::vector<std::string> names = step_names_;
        for (std::size_t row = 1; row <= rows; ++row) {
            for (std::size_t c = 1; c < row_names_.size(); ++c)
                names.push_back(fmt::format("{}[{}]", row_names_[c], row));
        }
        column_indices_ = table.find_or_add_columns(names);
        if (!table.time_column) table.time_column = column_indices_[0];
    }

    DataFile file_;
    LineStream stream_{file_};
    std::vector<std::string> step_names_;
    std::vector<std::string> row_names_;
    std::vector<std::size_t> column_indices_;
};

}  // namespace

std::unique_ptr<TableReader> lammps_blocks_reader(const DataFile& file, const TableLayout& head) {
    for (std::size_t i = 0; i + 1 < head.preamble.size(); ++i) {
        std::vector<std::string> step_names = words_of_comment(head.preamble[i]);
        if (step_names.size() > 1 && lower_case(step_names[0]) == "timestep" &&
            step_names[1].starts_with("Number-of-"))
            return std::make_unique<BlockReader>(file, std::move(step_names),
                                                 words_of_comment(head.preamble[i + 1]));
    }
    return nullptr;
}

}  // namespace oscar::formats
