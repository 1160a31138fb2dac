#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "base/atomic_file.hpp"
#include "base/numbers.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "director/client_code.hpp"
#include "director/interpreter.hpp"
#include "director/native/class_builder.hpp"
#include "director/output.hpp"
#include "director/save_instructions.hpp"
#include "formats/tables/timed_table.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/row_clock.hpp"
#include "liaisons/common/file_liaison.hpp"
#include "liaisons/pipes/external_inputs.hpp"
#include "stage/data/field_kinds.hpp"

namespace oscar::liaisons {
namespace {

/// A column's name, or its number from 0.
struct ColumnName {
    std::string text;
    std::optional<int> number;
    bool operator==(const ColumnName&) const = default;
};

}  // namespace
}  // namespace oscar::liaisons

template <>
struct oscar::Convert<oscar::liaisons::ColumnName> {
    using ColumnName = liaisons::ColumnName;

    static std::string type() { return "a column's name or number"; }
    static std::optional<ColumnName> from(const Value& value) {
        if (const auto text = Convert<std::string>::from(value)) return ColumnName{*text};
        const auto number = Convert<int>::from(value);
        return number ? std::optional(ColumnName{std::to_string(*number), number}) : std::nullopt;
    }
    static Value to(Heap& heap, const ColumnName& item) {
        return item.number ? Value(*item.number) : Value(heap.text(item.text));
    }
};

namespace oscar::liaisons {
namespace {

class Table final : public FileLiaison, public formats::TableHolder {
public:
    static constexpr const char* class_name = "TABLE";

    void trace(Tracer& tracer) const override {
        FileLiaison::trace(tracer);
        for (const auto& [index, cached] : lists_) tracer.mark(cached.list);
    }

    bool has_data() const override {
        return table_() && (FileLiaison::has_data() || !table().times().empty());
    }
    std::span<const double> known_times() const override {
        if (table().times().empty()) throw Error(description() + " has no rows yet");
        return table().times();
    }
    bool is_open() const override { return table_() && table().is_open(); }
    bool pull() const override { return table().pull(); }
    std::optional<classes::LogClock> log_clock() const override { return clock_of(table()); }
    std::shared_ptr<formats::TimedTable> shared_table() const override {
        known_times();  // for its errors
        return table_();
    }
    bool is_seen_among(const std::vector<classes::Actor*>& /*actors*/) const override {
        return is_followed_ && FileLiaison::has_data();
    }

    formats::Inspection inspect() const override {
        read_to_end();
        formats::Inspection found = inspect_times("table", table().data().format, time_unit());
        found.measures = {{"rows", found.times.size()}};
        for (const formats::TableColumn& one : table().data().columns) {
            Range range;
            for (const double number : one.numbers) {
                if (std::isfinite(number)) range.add(number);
            }
            found.fields.push_back({.name = one.name, .on = "row", .unit = one.unit, .range = range});
        }
        return found;
    }
    Starter starter() const override {
        constexpr std::size_t max_plots = 6;
        Starter script{.name = "table"};
        const std::vector<std::string> names = column_names();
        script.add_field_list_comment(
            names, "a plot's `y=`, or a binding such as `position.y~ [table column: NAME]`");
        std::vector<std::string> plotted;
        for (std::size_t c = 0; c < names.size() && plotted.size() < max_plots; ++c) {
            if (!table().is_time_column(c) && !table().data().columns[c].is_text) plotted.push_back(names[c]);
        }
        // Each has axes of its own, since columns seldom share a unit.
        const std::size_t columns = plotted.size() > 3 ? 2 : 1;
        const Vec2 cell = Vec2(0.96, 0.84) /
                          Vec2(columns, std::max<std::size_t>((plotted.size() + columns - 1) / columns, 1));
        for (std::size_t i = 0; i < plotted.size(); ++i) {
            const Vec2 position = Vec2(0.026, 0.13) + cell * Vec2(i % columns, i / columns);
            script.lines.push_back(
                fmt::format("PLOT new! table= table y= {} corner= \"top_left\" position= ({:.3g}, {:.3g}) "
                            "size= ({:.3g}, {:.3g});",
                            quote(plotted[i]), position.x, position.y, cell.x - 0.012, cell.y - 0.02));
        }
        script.play(*this, time_unit());
        return script;
    }

    Value column(const ColumnName& name) const {
        const std::size_t index = index_of(name);
        is_followed_ = is_followed_ || SlotBase::are_reads_noted();
        if (is_hidden()) return {};
        const auto [step, fraction] = shown_moment();
        const Value before = cell(index, step);
        if (fraction == 0 || !before.is_number() || is_discrete(index, step)) return before;
        return std::lerp(before.number(), cell(index, step + 1).number(), fraction);
    }

    Value values(const ColumnName& name) const {
        const std::size_t steps = read_to_end();
        const std::size_t index = index_of(name);
        CachedList& cached = lists_[index];
        if (cached.of.lock() == table_() && cached.revision == table().revision() &&
            cached.factor == factor_of(index))
            return cached.list;
        std::vector<Value> all(steps);
        for (std::size_t step = 0; step < steps; ++step) all[step] = cell(index, step);
        cached = {director().heap.list(std::move(all)), table_(), table().revision(), factor_of(index)};
        return cached.list;
    }

    template <int Sign>
    Value extreme(const ColumnName& name) const {
        const std::size_t step = step_of_extreme(name, Sign);
        return cell(index_of(name), step);
    }
    template <int Sign>
    double time_of_extreme(const ColumnName& name) const {
        const std::size_t step = step_of_extreme(name, Sign);
        return table().times()[step];
    }

    double mean(const ColumnName& name) const {
        const formats::ColumnSummary& all = summary_of(name);
        return all.sum / static_cast<double>(all.count) * factor_of(index_of(name));
    }

    std::optional<double> first_time(const std::vector<ColumnName>& names, const Value& condition) const {
        auto* block = condition.as<Block>();
        if (block == nullptr) throw wrong_type("`first_time:`", "a block, as in `|t| t > 300`", condition);
        for (std::size_t step = 0; step < table().times().size() || pull(); ++step) {
            std::vector<Value> row(names.size());
            std::transform(names.begin(), names.end(), row.begin(),
                           [&](const ColumnName& name) { return cell(index_of(name), step); });
            const double when = table().times()[step];
            if (from_value<bool>(director().interpreter().call(*block, block->self, row), "the condition"))
                return when;
        }
        return std::nullopt;
    }

    int row_count() const { return static_cast<int>(read_to_end()); }
    std::vector<std::string> column_names() const {
        std::vector<std::string> names;
        for (const formats::TableColumn& one :
             table_() ? table().data().columns : std::span<const formats::TableColumn>())
            names.push_back(one.name);
        return names;
    }
    std::string time_unit() const override { return table().time_unit(); }

    void set_kind(const ColumnName& name, FieldKind kind) {
        const std::size_t index = index_of(name);
        if (kind == FieldKind::direction || kind == FieldKind::color)
            throw Error("a column holds single numbers, so it is no direction and no colour");
        kinds_.modify([&](auto& kinds) { kinds[index] = kind; });
    }
    void set_unit(const ColumnName& name, const std::string& unit) {
        const std::size_t index = index_of(name);
        units_.modify([&](auto& units) { units[index] = unit; });
    }
    void set_factor(const ColumnName& name, double factor) {
        const std::size_t index = index_of(name);
        if (table().time_column() == index)
            throw Error("this column is the table's time")
                .hint("`time_scale=` and `time_offset=` map that to a driver's");
        factors_.modify([&](auto& factors) { factors[index] = factor; });
    }
    std::string unit_of(const ColumnName& name) const {
        const std::size_t index = index_of(name);
        if (const auto given = units_().find(index); given != units_().end()) return given->second;
        // The file's unit is no longer true of the scaled numbers.
        return factors_().contains(index) ? "" : table().data().columns[index].unit;
    }
    std::string reading(const ColumnName& name) const {
        const Value shown = column(name);
        if (shown.is_nil()) return "";
        return std::string(
            trimmed((shown.is_number() ? fmt::format("{:.4g}", shown.number() + 0.0) : to_text(shown)) + " " +
                    unit_of(name)));
    }

    std::optional<ColumnName> shown_time_column() const {
        const auto index = table_() ? table().time_column() : std::nullopt;
        return index ? ColumnName{table().data().columns[*index].name} : time_column();
    }
    void set_time_column(const std::optional<ColumnName>& name) {
        if (table_()) {
            unshare();
            choose_time_column(*table_(), name);
        }
        time_column.set(name);
        table_.modify([](auto&) {});
        if (has_data()) on_file_opened(is_open());
    }

    void set_columns(const std::vector<std::string>& headings) {
        if (headings.empty()) throw Error("a table needs a column at least");
        formats::TableData own{.format = "a script's table"};
        std::vector<std::string> names(headings.size());
        std::transform(headings.begin(), headings.end(), names.begin(),
                       [](const std::string& heading) { return formats::name_and_unit(heading).first; });
        for (const std::size_t c : own.find_or_add_columns(names))
            own.columns[c].unit = formats::name_and_unit(headings[c]).second;
        own.time_column = formats::named_time_column(own.headings());
        take_table(std::make_shared<formats::TimedTable>(std::move(own), director().notices));
        forget_file();
    }

    void add_row(const std::vector<Value>& given) {
        if (!table_() || FileLiaison::has_data())
            throw Error("rows can be added only to a table that has been given `columns=`");
        std::vector<Value> cells;
        for (const Value& value : given) {
            const auto* list = plain_value(value).as<List>();
            if (list != nullptr)
                cells.insert(cells.end(), list->items.begin(), list->items.end());
            else
                cells.push_back(plain_value(value));
        }
        if (cells.size() != table().data().columns.size())
            throw Error(fmt::format("this row has {}, but {} has {}", counted(cells.size(), "value"),
                                    description(), counted(table().data().columns.size(), "column")));
        for (std::size_t c = 0; c < cells.size(); ++c) {
            const bool is_time = table().data().time_column == c;
            if (is_time && !(cells[c].is_number() && std::isfinite(cells[c].number())))
                throw wrong_type("a row's time", "a number", cells[c]);
        }
        unshare();
        table_.modify([&](std::shared_ptr<formats::TimedTable>& own) {
            formats::TableData& data = own->mutable_data();
            for (std::size_t c = 0; c < cells.size(); ++c) {
                if (cells[c].is_number() || cells[c].is_nil()) {
                    data.columns[c].add(cells[c].is_nil() ? NAN : cells[c].number());
                } else {
                    data.columns[c].add_word(to_text(cells[c]));
                }
            }
            data.end_row();
        });
        if (table().data().rows == 1) on_file_opened(false);
    }

    void save(const FileName& name) {
        SlotBase::forbid_in_binding("write a file");
        if (director().options.safe) throw Error("--safe allows no writing of files");
        forbid_client_call(director(), "write a file");
        read_to_end();
        director().service<ExternalInputs>().throw_if_disabled();
        if (!director().output().is_muted) claim_output(name.path, "a saved table");
        formats::TableData scaled = table().data();
        for (std::size_t c = 0; c < scaled.columns.size(); ++c) {
            scaled.columns[c].unit = unit_of({"", static_cast<int>(c)});
            if (factor_of(c) == 1) continue;
            for (double& number : scaled.columns[c].numbers) number *= factor_of(c);
            scaled.columns[c].first_stamp.reset();
            scaled.columns[c].is_date = false;
        }
        if (!director().output().is_muted)
            write_file(name.path,
                       formats::table_as_text(scaled, lower_case(name.path).ends_with(".csv") ? ',' : '\t'));
    }

    void on_save(SaveInstructions& instructions) const override {
        classes::Liaison::on_save(instructions);
        instructions.omitted_slots.emplace_back("columns");
        if (!table_() || FileLiaison::has_data()) return;
        Heap& heap = director().heap;
        const formats::TableData& data = table().data();
        const std::vector<SentMessage> others = std::exchange(instructions.calls, {});
        std::vector<Value> cells(data.columns.size());
        std::ranges::transform(data.columns, cells.begin(), [&](const formats::TableColumn& one) {
            return heap.text(one.unit.empty() ? one.name : one.name + " [" + one.unit + "]");
        });
        instructions.send(*this, "columns=", heap.list(cells));
        for (std::size_t row = 0; row < data.rows; ++row) {
            std::ranges::transform(data.columns, cells.begin(), [&](const formats::TableColumn& one) {
                return !std::isnan(one.numbers[row]) ? Value(one.numbers[row])
                                                     : (one.is_text ? heap.text(one.words[row]) : Value());
            });
            instructions.send(*this, "add_row:", heap.list(cells));
        }
        instructions.calls.insert(instructions.calls.end(), others.begin(), others.end());
    }

    Slot<std::optional<ColumnName>> time_column;
    Slot<std::shared_ptr<formats::TimedTable>> table_;

private:
    formats::TimedTable& table() const {
        if (!table_()) throw no_file_error();
        return *table_();
    }

    DataName open(const DataName& data) override {
        auto opened =
            std::make_shared<formats::TimedTable>(files_of(data), data.stream != 0, director().notices);
        if (time_column.is_set()) choose_time_column(*opened, time_column());
        if (data.stream == 0) {
            opened->times();
            opened->warn_of_guessed_time();
        }
        take_table(std::move(opened));
        return data;
    }

    /// A copy shares its original's rows until one of the two is changed.
    void unshare() {
        if (table_().use_count() == 1) return;
        auto own = FileLiaison::has_data()
                       ? std::make_shared<formats::TimedTable>(files_of(data_name()), data_name().stream != 0,
                                                               director().notices)
                       : std::make_shared<formats::TimedTable>(table_()->data(), director().notices);
        if (time_column.is_set()) choose_time_column(*own, time_column());
        table_.set(std::move(own));
    }

    void take_table(std::shared_ptr<formats::TimedTable> other) {
        table_.set(std::move(other));
        units_.set({});
        factors_.set({});
        kinds_.set({});
        are_discrete_.clear();
    }

    void choose_time_column(formats::TimedTable& of, const std::optional<ColumnName>& name) const {
        of.choose_time_column(std::nullopt);
        if (!name) return;
        const std::size_t index = index_in(of.data(), *name);
        if (of.data().columns[index].is_text && !of.data().columns[index].is_date)
            throw Error(fmt::format("\"{}\" is text, so it cannot be time", name->text));
        of.choose_time_column(index);
        of.times();
    }

    /// The exact name, or else the only one that differs in letter case or by its unit.
    static std::size_t index_in(const formats::TableData& data, const ColumnName& name) {
        if (name.number && *name.number >= 0 && *name.number < std::ssize(data.columns)) return *name.number;
        if (const auto exact = name.number ? std::nullopt : data.index_of(name.text)) return *exact;
        std::set<std::size_t> matches;
        for (const auto& [bare, unit] :
             {formats::name_and_unit(name.text), std::pair(name.text, std::string())}) {
            for (auto [at, end] = data.indices_by_name.equal_range(lower_case(bare));
                 at != end && !name.number; ++at) {
                if (unit.empty() || unit == data.columns[at->second].unit) matches.insert(at->second);
            }
        }
        if (matches.size() == 1) return *matches.begin();
        constexpr std::ptrdiff_t max_listed = 100;
        std::vector<std::string> names(data.columns.size());
        std::ranges::transform(data.columns, names.begin(), &formats::TableColumn::name);
        throw Error(fmt::format("this table has no column \"{}\"", name.text))
            .hint(did_you_mean(name.text, names))
            .hint("its columns are " +
                  joined({names.begin(), names.begin() + std::min(std::ssize(names), max_listed)}) +
                  (std::ssize(names) > max_listed ? " and more" : ""));
    }
    std::size_t index_of(const ColumnName& name) const { return index_in(table().data(), name); }

    double factor_of(std::size_t index) const {
        return factors_().contains(index) ? factors_().at(index) : 1;
    }

    Value cell(std::size_t index, std::size_t step) const {
        const formats::TableColumn& one = table().data().columns[index];
        const std::size_t row = table().rows().at(step);
        return one.is_text ? Value(director().heap.text(one.words[row]))
                           : Value(one.numbers[row] * factor_of(index));
    }

    /// Whether a column holds its value from this step until the next.
    bool is_discrete(std::size_t index, std::size_t step) const {
        if (kinds_().contains(index)) return kinds_().at(index) != FieldKind::continuous;
        if (table().is_time_column(index)) return false;
        const formats::TableColumn& one = table().data().columns[index];
        // Of a table that still grows, only these two rows are sure to be known.
        if (!FileLiaison::has_data() || data_name().stream != 0) {
            const std::array both{one.numbers[table().rows()[step]], one.numbers[table().rows()[step + 1]]};
            return both[0] != both[1] && is_discrete_column(one.name, both);
        }
        const auto [known, is_new] = are_discrete_.try_emplace(index);
        if (is_new) known->second = is_discrete_column(one.name, one.numbers);
        return known->second;
    }

    /// Waits for a stream's end, and gives the number of steps.
    std::size_t read_to_end() const {
        while (pull()) {
        }
        return table().times().size();
    }

    const formats::ColumnSummary& summary_of(const ColumnName& name) const {
        read_to_end();
        const std::size_t index = index_of(name);
        const formats::ColumnSummary& all = table().summary(index);
        if (all.count == 0 || table().data().columns[index].is_text)
            throw Error(fmt::format("the column \"{}\" holds no numbers", name.text));
        return all;
    }

    std::size_t step_of_extreme(const ColumnName& name, int sign) const {
        const formats::ColumnSummary& all = summary_of(name);
        return sign * factor_of(index_of(name)) > 0 ? all.max_step : all.min_step;
    }

    /// The list that `values:` last returned for a column, and what it was built from.
    struct CachedList {
        Value list;
        std::weak_ptr<formats::TimedTable> of;
        std::uint64_t revision = 0;
        double factor = 1;
    };

    mutable std::map<std::size_t, CachedList> lists_;
    Slot<std::map<std::size_t, std::string>> units_;
    Slot<std::map<std::size_t, double>> factors_;
    Slot<std::map<std::size_t, FieldKind>> kinds_;
    mutable std::map<std::size_t, bool> are_discrete_;  ///< What the values of a file's columns have told.
    mutable bool is_followed_ = false;                  ///< Whether a binding reads a column.
};

}  // namespace

void declare_table(Director& director) {
    ClassBuilder<Table>(director, "FILE_LIAISON",
                        "Columns over time, from CSV and its kin, .xvg, a LAMMPS log, .npy or .npz; or a "
                        "table that the script fills.")
        .slot("time_column", &Table::time_column, &Table::shown_time_column, &Table::set_time_column,
              "Unless set, one named like time or step, or else a first one that ascends. With nil, rows are "
              "counted.")
        .slot("columns", &Table::table_, &Table::column_names, &Table::set_columns,
              "Their names. Setting them starts an empty table; \"x [m]\" has a unit.")
        .method("rows?", &Table::row_count, "How many there are.")
        .method("column: name", &Table::column, "Its value at `time`.")
        .method("reading: name", &Table::reading, "The same as text, with its unit.")
        .method("values: name", &Table::values, "Its value in each row.")
        .method("peak: name", &Table::extreme<1>, "Its greatest value.")
        .method("time_of_peak: name", &Table::time_of_extreme<1>, "When that is first reached.")
        .method("lowest: name", &Table::extreme<-1>, "Its least value.")
        .method("time_of_lowest: name", &Table::time_of_extreme<-1>, "When that is first reached.")
        .method("mean: name", &Table::mean, "The mean of its rows.")
        .method("first_time: (names, condition)", &Table::first_time,
                "The time of the first row for which a block gives true, or nil. The block gets a value for "
                "each name.")
        .method("factor: (name, factor)", &Table::set_factor, "Multiplies the file's numbers of a column.")
        .recorded()
        .method("unit: (name, unit)", &Table::set_unit, "Gives a column a unit.")
        .recorded()
        .method("kind: (name, kind)", &Table::set_kind,
                "Says whether a column is \"continuous\", or a \"category\" that holds from row to row.")
        .recorded()
        .method("unit_of: name", &Table::unit_of, "That, or else the file's.")

        .method("add_row: values", &Table::add_row, "Adds a value to each column; a vector fills several.")
        .method("save: file", &Table::save, "Writes it as CSV or, under any other name, with tabs.");
}

}  // namespace oscar::liaisons
