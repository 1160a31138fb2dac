#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/tables/table_data.hpp"
#include "liaisons/text/cells.hpp"
#include "liaisons/text/lines.hpp"

namespace oscar {
namespace {

bool announces_thermo(std::string_view line) {
    const std::string small = lower_case(trimmed(line).substr(0, 40));
    return small.starts_with("per mpi rank memory") || small.starts_with("memory usage per processor");
}

/// The thermodynamic output of all the runs in a log, in the styles `one`, `custom`, `multi` and `yaml`.
class LogReader final : public TableReader {
public:
    explicit LogReader(DataFile file) : file_(std::move(file)) {}

    bool read_on(TableData& table) override {
        table.format = "LAMMPS log";
        table.repeats_rows = true;
        while (stream_.next_with_content()) {
            if (take_line_of(table)) return true;
        }
        if (!block_names_.empty() && end_block(table, true)) return true;
        if (table.rows == 0) throw Error("this LAMMPS log has no thermodynamic output").in_file(file_.path);
        return false;
    }

private:
    /// True if a row has been added.
    bool take_line_of(TableData& table) {
        const Line& line = stream_.line();
        std::string bare(line.text);
        const bool is_yaml =
            bare.starts_with("keywords:") || (!places_.empty() && trimmed(bare).starts_with("- ["));
        if (is_yaml) {
            bare.erase(0, bare.find('[') + 1);
            std::replace_if(
                bare.begin(), bare.end(), [](char c) { return c == ',' || c == ']' || c == '\''; }, ' ');
        }
        const Cells words = split_words(is_yaml ? std::string_view(bare) : line.text);
        if (words.empty() || words[0] == "---" || words[0] == "data:") return false;
        if (line.text.starts_with("ERROR")) {
            Error stop = Error("LAMMPS has stopped with " + std::string(line.text))
                             .at(Location{.file = file_.path, .line = line.number});
            if (table.rows == 0) throw std::move(stop);
            table.warnings.push_back(std::move(stop));
        }
        const bool is_block_start =
            words.size() > 2 && words[0].starts_with("----") && lower_case(words[1]) == "step";
        const bool ends_block = !block_names_.empty() && (is_block_start || lower_case(words[0]) == "loop");
        const bool has_added = ends_block && end_block(table, false);
        const bool follows_announcement = std::exchange(is_announced_, announces_thermo(line.text));
        if (is_block_start) {
            block_names_ = {"Step"};
            block_values_ = {line.number_in(words[2])};
        } else if (!block_names_.empty()) {
            for (std::size_t i = 0; i + 2 < words.size() && words[i + 1] == "=" && stream_.is_terminated();
                 i += 3) {
                block_names_.emplace_back(words[i]);
                block_values_.push_back(number_in(words[i + 2]));
            }
        } else if (lower_case(words[0]) == "loop") {
            places_.clear();
        } else if (follows_announcement && lower_case(words[0]).starts_with("warning")) {
            is_announced_ = true;
        } else if (follows_announcement || (words[0] == "Step" && words.size() > 1)) {
            if (stream_.is_terminated()) name_columns(table, {words.begin(), words.end()});
        } else if (!places_.empty() && (parse_number(words[0]) || words[0].starts_with("**"))) {
            return add_row(table, words);
        }
        return has_added;
    }

    double number_in(std::string_view word) const {
        const std::optional<double> number = parse_number(word);
        if (!number) throw not_a_number(word).at(stream_.line().locate(word));
        return *number;
    }

    void name_columns(TableData& table, const std::vector<std::string>& names) {
        places_ = table.columns_for(names);
        for (std::size_t c = 0; c < names.size(); ++c) {
            // Steps, since those are what a dump counts in, and the two are played together.
            if (lower_case(names[c]) == "step" || (!table.time_column && lower_case(names[c]) == "time"))
                table.time_column = places_[c];
        }
    }

    bool add_row(TableData& table, const Cells& words) {
        if (!stream_.is_terminated()) {
            table.warnings.push_back(stream_.line().error("the last row is cut short, so it is left out"));
            return false;
        }
        const bool are_numbers = std::all_of(
            words.begin(), words.end(), [](std::string_view word) { return parse_number(word).has_value(); });
        if (words.size() != places_.size()) {
            // Fixes print lines of their own between the rows.
            if (are_numbers)
                table.warnings.push_back(
                    stream_.line().error(fmt::format("this row has {}, not {}, so it is left out",
                                                     counted(words.size(), "number"), places_.size())));
            return false;
        }
        std::vector<double> values(words.size());
        std::transform(words.begin(), words.end(), values.begin(),
                       [&](std::string_view word) { return number_in(word); });
        add_values(table, values);
        return true;
    }

    void add_values(TableData& table, const std::vector<double>& values) const {
        for (std::size_t c = 0; c < values.size(); ++c) table.columns[places_[c]].add(values[c]);
        table.end_row();
    }

    bool end_block(TableData& table, bool is_at_end) {
        const std::vector<std::string> names = std::exchange(block_names_, {});
        if (is_at_end && names.size() < places_.size()) {
            table.warnings.push_back(stream_.line().error("the last row is cut short, so it is left out"));
            return false;
        }
        name_columns(table, names);
        add_values(table, block_values_);
        return true;
    }

    DataFile file_;
    LineStream stream_{file_};
    std::vector<std::size_t> places_;  ///< Empty between runs.
    bool is_announced_ = false;
    std::vector<std::string> block_names_;
    std::vector<double> block_values_;
};

}  // namespace

bool is_lammps_log(const DataFile& file) {
    constexpr std::uint64_t most_lines = 2000;
    for (LineStream stream(file); stream.next_with_content() && stream.line().number < most_lines;) {
        if (lower_case(trimmed(stream.line().text)).starts_with("lammps (") ||
            announces_thermo(stream.line().text))
            return true;
        if (file.is_stream || stream.line().text.find('\0') != std::string_view::npos) break;
    }
    return false;
}

std::unique_ptr<TableReader> lammps_log_reader(const DataFile& file) {
    return std::make_unique<LogReader>(file);
}

}  // namespace oscar
