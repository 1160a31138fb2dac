#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/tables/table_data.hpp"

namespace oscar {
namespace {

std::vector<std::string> words_of_comment(std::string_view line) {
    const Cells words = split_words(line.substr(std::min(line.find_first_not_of("# "), line.size())));
    return {words.begin(), words.end()};
}

/// Each step is a line with a count of rows, followed by those rows. The block becomes one row of the table,
/// in which `vx[2]` is the `vx` of the block's second row.
class BlockReader final : public TableReader {
public:
    BlockReader(DataFile file, std::vector<std::string> of_step, std::vector<std::string> of_row)
        : file_(std::move(file)), of_step_(std::move(of_step)), of_row_(std::move(of_row)) {}

    bool read_on(TableData& table) override {
        table.format = "LAMMPS averages";
        if (!stream_.next_with_content()) return false;
        const Location start = stream_.line().locate();
        std::vector<double> values;
        bool is_whole = take_numbers(of_step_.size(), values);
        const double count = is_whole ? values[1] : 0;
        if (!(count >= 0 && count < 1e15) || count != std::floor(count))
            throw Error("a count of rows belongs second in this line").at(start);
        for (auto left = static_cast<std::uint64_t>(count); left > 0 && is_whole; --left)
            is_whole = stream_.next_with_content() && take_numbers(of_row_.size(), values);
        if (!is_whole) {
            table.warnings.push_back(Diagnostic("the last step is cut short, so it is left out").at(start));
            return false;
        }
        if (values.size() > places_.size()) add_columns(table, static_cast<std::size_t>(count));
        for (std::size_t i = 0; i < values.size(); ++i) table.columns[places_[i]].add(values[i]);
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
        std::vector<std::string> names = of_step_;
        for (std::size_t row = 1; row <= rows; ++row) {
            for (std::size_t c = 1; c < of_row_.size(); ++c)
                names.push_back(fmt::format("{}[{}]", of_row_[c], row));
        }
        places_ = table.columns_for(names);
        if (!table.time_column) table.time_column = places_[0];
    }

    DataFile file_;
    LineStream stream_{file_};
    std::vector<std::string> of_step_;
    std::vector<std::string> of_row_;
    std::vector<std::size_t> places_;
};

}  // namespace

std::unique_ptr<TableReader> lammps_blocks_reader(const DataFile& file, const TableHead& head) {
    for (std::size_t i = 0; i + 1 < head.preamble.size(); ++i) {
        std::vector<std::string> of_step = words_of_comment(head.preamble[i]);
        if (of_step.size() > 1 && lower_case(of_step[0]) == "timestep" &&
            of_step[1].starts_with("Number-of-"))
            return std::make_unique<BlockReader>(file, std::move(of_step),
                                                 words_of_comment(head.preamble[i + 1]));
    }
    return nullptr;
}

}  // namespace oscar
