#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/tables/table_data.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/lines.hpp"

namespace oscar::formats {
namespace {

bool announces_thermo(std::string_view line) {
    const std::string lower = lower_case(trimmed(line).substr(0, 40));
    return lower.starts_with("per mpi rank memory") || lower.starts_with("memory usage per processor");
}

/// The headings that `thermo_style` gives its columns.
bool is_thermo_keyword(std::string_view word) {
    static const Cells known = split_words(
        "Step Elapsed Elaplong Dt Time CPU T/CPU S/CPU CPULeft Part TimeoutLeft Atoms Temp Press PotEng "
        "KinEng "
        "TotEng E_vdwl E_coul E_pair E_bond E_angle E_dihed E_impro E_mol E_long E_tail Enthalpy Ecouple "
        "Econserve "
        "Volume Density Lx Ly Lz Xlo Xhi Ylo Yhi Zlo Zhi Xy Xz Yz Xlat Ylat Zlat Bonds Angles Diheds Impros "
        "Pxx "
        "Pyy Pzz Pxy Pxz Pyz Fmax Fnorm Nbuild Ndanger Cella Cellb Cellc CellAlpha CellBeta CellGamma");
    return word.starts_with("c_") || word.starts_with("f_") || word.starts_with("v_") ||
           std::ranges::count(known, word) > 0;
}

/// What is between the brackets of a line of YAML.
Cells items_of_yaml_list(std::string_view line) {
    line.remove_prefix(line.find('[') + 1);
    Cells items = split_cells(line.substr(0, line.rfind(']')), ',');
    std::erase(items, "");
    for (std::string_view& item : items) {
        if (item.size() > 1 && item.starts_with('\'')) item = item.substr(1, item.size() - 2);
    }
    return items;
}

/// The thermodynamic output of all the runs in a log, in the styles `one`, `custom`, `multi` and `yaml`.
class LogReader final : public TableReader {
public:
    explicit LogReader(DataFile file) : file_(std::move(file)) {}

    bool read_more(TableData& table) override {
        table.format = "LAMMPS log";
        table.repeats_rows = true;
        while (stream_.next_with_content()) {
            if (parse_line(table)) return true;
        }
        if (!block_names_.empty() && end_block(table, true)) return true;
        if (table.rows == 0) throw Error("this LAMMPS log has no thermodynamic output").in_file(file_.path);
        if (!file_.is_stream) choose_time(table);
        return false;
    }

private:
    /// What the previous line implies about the current line.
    enum class Expected : std::uint8_t { nothing, perhaps_header, header };

    /// True if a row has been added.
    bool parse_line(TableData& table) {
        const std::string_view text = stream_.line().text;
        const bool has_keywords = text.starts_with("keywords:");
        const bool is_yaml = has_keywords || (!names_.empty() && trimmed(text).starts_with("- ["));
        const Cells words = is_yaml ? items_of_yaml_list(text) : split_words(text);
        if (words.empty() || words[0] == "---" || words[0] == "data:" ||
            lower_case(words[0]).starts_with("warning"))
            return false;
        const Expected expected = std::exchange(expected_, Expected::nothing);
        if (words.size() > 2 && words[0].starts_with("----") && lower_case(words[1]) == "step")
            return start_block(table, words);
        if (words.size() > 1 && lower_case(words[0]) == "loop" && lower_case(words[1]) == "time")
            return end_run(table);
        if (text.starts_with("ERROR")) {
            report_stop(table);
        } else if (announces_thermo(text)) {
            expected_ = Expected::header;
            run_has_rows_ = false;
        } else if (!block_names_.empty()) {
            add_to_block(words);
        } else if (parse_number(words[0]) || words[0].starts_with("**")) {
            return !names_.empty() && add_row(table, words, is_yaml);
        } else if (has_keywords || is_header(words, expected)) {
            if (stream_.is_terminated()) start_run({words.begin(), words.end()});
        } else {
            track_command(words);
        }
        return false;
    }

    /// No memory report announces the header of a run with `pre no`.
    bool is_header(const Cells& words, Expected expected) const {
        if (expected == Expected::header) return true;
        if (expected == Expected::perhaps_header && words[0] != "run") return true;
        return (words.size() > 1 || names_.empty()) && std::ranges::all_of(words, is_thermo_keyword);
    }

    /// The log repeats the input, unless `echo` forbids that.
    void track_command(const Cells& words) {
        const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
        if (words[0] == "run" && has("pre") && has("no")) expected_ = Expected::perhaps_header;
        if ((words[0] == "fix" && has("print")) || (words[0] == "run" && has("every")))
            prints_between_rows_ = true;
        if (words.size() > 2 && words[1] == "stats" && words[words.size() - 2] == "step")
            statistics_step_ = parse_number(words.back());
        if (words[0] == "LAMMPS" || words[0] == "read_restart") may_be_restart_ = true;
        if (words[0] == "reset_timestep") may_be_restart_ = false;
    }

    void report_stop(TableData& table) const {
        Diagnostic stop = Diagnostic("LAMMPS has stopped with " + std::string(stream_.line().text))
                              .at(Location{.file = file_.path, .line = stream_.line().number});
        if (table.rows == 0) throw Error(stop.message).at(stop.location);
        table.warnings.push_back(std::move(stop));
    }

    void start_run(std::vector<std::string> names) {
        names_ = std::move(names);
        column_indices_.clear();
        statistics_step_.reset();
    }

    bool end_run(TableData& table) {
        const bool has_row = !block_names_.empty() && end_block(table, false);
        if (!std::exchange(run_has_rows_, false))
            table.warnings.push_back(
                stream_.line().warning("no thermodynamic output was found of the run that ends here"));
        start_run({});
        return has_row;
    }

    double number_in(std::string_view word) const {
        const std::optional<double> number = parse_number(word);
        if (!number) throw not_a_number(word).at(stream_.line().locate(word));
        return *number;
    }

    /// `fix shake` prints rows of its own, which start with a type of bond.
    bool is_shake_statistics(const Cells& words) const {
        if (!statistics_step_) return false;
        return words.size() != names_.size() ||
               (names_[0] == "Step" && parse_number(words[0]) < statistics_step_);
    }

    bool add_row(TableData& table, const Cells& words, bool is_yaml) {
        const Line& line = stream_.line();
        if (!stream_.is_terminated()) {
            table.warnings.push_back(line.warning("the last row is cut short, so it is left out"));
            return false;
        }
        // LAMMPS pads its own rows, and so they differ from what `fix print` writes between them.
        const bool is_padded = is_yaml || is_blank(line.text.front()) || is_blank(line.text.back());
        if (column_indices_.empty()) pads_rows_ = is_padded;
        if (prints_between_rows_ && pads_rows_ && !is_padded) return false;
        if (is_shake_statistics(words)) return false;
        if (words.size() != names_.size()) {
            if (std::ranges::all_of(words,
                                    [](std::string_view word) { return parse_number(word).has_value(); }))
                table.warnings.push_back(
                    line.warning(fmt::format("this row has {}, not {}, so it is left out",
                                             counted(words.size(), "number"), names_.size())));
            return false;
        }
        std::vector<double> values(words.size());
        std::ranges::transform(words, values.begin(), [&](std::string_view word) { return number_in(word); });
        add_values(table, values, line.number);
        return true;
    }

    void add_values(TableData& table, const std::vector<double>& values, std::uint64_t line) {
        if (column_indices_.empty()) column_indices_ = table.find_or_add_columns(names_);
        if (!table.time_column) table.time_column = find_counter(table, "step");
        if (!table.time_column) table.time_column = find_counter(table, "time");
        if (!run_has_rows_ && !may_be_restart_ && table.rows > 0) table.resets.push_back(table.rows);
        for (std::size_t c = 0; c < values.size(); ++c) table.columns[column_indices_[c]].add(values[c]);
        table.end_row(line);
        if (!run_has_rows_ && table.rows > 1) carry_over(table);
        run_has_rows_ = true;
        may_be_restart_ = false;
    }

    static std::optional<std::size_t> find_counter(const TableData& table, const std::string& name) {
        const auto found = table.indices_by_name.find(name);
        return found != table.indices_by_name.end() ? std::optional(found->second) : std::nullopt;
    }

    /// A run starts with the previous run's last step, and its first row replaces that step's row. Values
    /// that only the earlier run printed are copied into the new row.
    static void carry_over(TableData& table) {
        const auto repeats = [&](const char* name) {
            const auto counter = find_counter(table, name);
            return counter &&
                   table.columns[*counter].numbers.back() == table.columns[*counter].numbers[table.rows - 2];
        };
        if (!repeats("step") && !repeats("time")) return;
        for (TableColumn& column : table.columns) {
            if (std::isnan(column.numbers.back())) column.numbers.back() = column.numbers[table.rows - 2];
        }
    }

    /// Prefers Step to Time, since dumps count in steps and are played with the log. Every run must have the
    /// chosen column.
    void choose_time(TableData& table) const {
        const bool has_any = table.time_column.has_value();
        table.time_column.reset();
        for (const char* name : {"time", "step"}) {
            const auto counter = find_counter(table, name);
            if (counter && std::ranges::none_of(table.columns[*counter].numbers,
                                                [](double value) { return std::isnan(value); }))
                table.time_column = counter;
        }
        if (has_any && !table.time_column)
            table.warnings.push_back(
                Diagnostic("neither Step nor Time is in all the runs of this log, so its rows are counted")
                    .in_file(file_.path));
    }

    /// In the style `multi`, a block of `name = value` is a row.
    bool start_block(TableData& table, const Cells& words) {
        const bool has_row = !block_names_.empty() && end_block(table, false);
        block_names_ = {"Step"};
        block_values_ = {stream_.line().number_in(words[2])};
        block_line_ = stream_.line().number;
        return has_row;
    }

    void add_to_block(const Cells& words) {
        for (std::size_t i = 0; i + 2 < words.size() && words[i + 1] == "=" && stream_.is_terminated();
             i += 3) {
            block_names_.emplace_back(words[i]);
            block_values_.push_back(number_in(words[i + 2]));
        }
    }

    bool end_block(TableData& table, bool is_at_end) {
        std::vector<std::string> names = std::exchange(block_names_, {});
        if (is_at_end && names.size() < names_.size()) {
            table.warnings.push_back(stream_.line().warning("the last row is cut short, so it is left out"));
            return false;
        }
        if (names != names_) start_run(std::move(names));
        add_values(table, block_values_, block_line_);
        return true;
    }

    DataFile file_;
    LineStream stream_{file_};
    Expected expected_ = Expected::nothing;
    std::vector<std::string> names_;           ///< Empty between runs.
    std::vector<std::size_t> column_indices_;  ///< Empty until the run has a row.
    bool run_has_rows_ = false;
    bool pads_rows_ = false;
    bool prints_between_rows_ = false;
    bool may_be_restart_ = true;
    std::optional<double> statistics_step_;
    std::vector<std::string> block_names_;
    std::vector<double> block_values_;
    std::uint64_t block_line_ = 0;
};

}  // namespace

bool is_lammps_log(const DataFile& file) {
    constexpr std::uint64_t max_lines = 2000;
    for (LineStream stream(file); stream.next_with_content() && stream.line().number < max_lines;) {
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

}  // namespace oscar::formats
