#include "classes/common/tick_observer.hpp"
#include "classes/data/liaison.hpp"
#include "classes/data/shared_clock.hpp"
#include "classes/scene/overlay_member.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/operators.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::classes {
namespace {

/// Reduces a long series to the least and the greatest sample of each bucket, so that no spike is lost.
std::vector<Chart::Sample> decimated(const std::vector<Chart::Sample>& samples) {
    constexpr std::ptrdiff_t bucket_count = 1500;
    if (std::ssize(samples) <= 2 * bucket_count) return samples;
    std::vector<Chart::Sample> kept{samples.front()};
    for (std::ptrdiff_t i = 0; i < bucket_count; ++i) {
        const auto at = [&](std::ptrdiff_t bucket) {
            return samples.begin() + 1 + bucket * (std::ssize(samples) - 2) / bucket_count;
        };
        const auto [low, high] = std::minmax_element(
            at(i), at(i + 1), [](const auto& a, const auto& b) { return a.position.y < b.position.y; });
        kept.push_back(*std::min(low, high));
        if (low != high) kept.push_back(*std::max(low, high));
    }
    kept.push_back(samples.back());
    return kept;
}

std::vector<double> shifted(std::span<const double> times, double shift) {
    std::vector<double> moved(times.begin(), times.end());
    for (double& time : moved) time += shift;
    return moved;
}

class Plot final : public OverlayMember, public TickObserver {
public:
    static constexpr const char* class_name = "PLOT";

    Plot() : OverlayMember(Anchor::bottom_right, 0.024, true) {}

    Slot<Refs<Liaison>> table;
    Slot<Value> x;
    Slot<std::vector<Value>> y;
    Slot<std::vector<std::string>> names;
    Slot<Value> title;
    Slot<Value> x_title;
    Slot<overlay::Plot::Style> style;
    Slot<std::vector<Color>> colors;
    Slot<std::optional<Range>> x_range;
    Slot<std::optional<Range>> y_range;
    Slot<Vec2> size{Vec2(0.34, 0.34)};
    Slot<bool> future{true};
    Slot<bool> log_y;

    bool has_never_changed() const override {
        const auto is_flat = [](const std::vector<Chart::Sample>& samples) {
            return std::ranges::all_of(
                samples, [&](const Chart::Sample& one) { return one.position.y == samples[0].position.y; });
        };
        return is_live() && y.is_bound() && std::ranges::all_of(live_, is_flat);
    }

    std::vector<Vec2> live_points() const override {
        std::vector<Vec2> points;
        if (!is_live()) return points;
        const double across = x().is_nil() ? director().schedule().time() : to_number(x());
        for (const Value& value : y()) points.emplace_back(across, to_number(value));
        return points;
    }

private:
    bool is_live() const { return !table.is_set(); }

    bool is_table(const Liaison& one) const {
        return one.type().derives_from(*director().find_class("TABLE"));
    }

    std::vector<Liaison*> tables() const {
        std::vector<Liaison*> all = table().get();
        for (const Liaison* one : all) {
            if (!is_table(*one) && !one->type().derives_from(*director().find_class("EQUATIONS")))
                throw Error("a plot's `table` cannot be " + one->description());
        }
        return all;
    }

    Value ask(Liaison* of, const char* selector, const Value& column = {}) const {
        return director().send(of, selector, column);
    }
    std::string unit_of(Liaison* of, const Value& column) const {
        return is_table(*of) ? to_text(ask(of, "unit_of:", column)) : "";
    }
    std::string time_heading(Liaison* of) const {
        if (!is_table(*of)) return "time";
        const Value column = ask(of, "time_column?");
        return column.is_nil() ? "row" : heading(of, column);
    }
    std::string heading(Liaison* of, const Value& column) const {
        return with_unit(to_text(column), unit_of(of, column));
    }

    static double to_number(const Value& value) {
        if (plain_value(value).is_number() || value.is_nil())
            return value.is_nil() ? NAN : plain_value(value).number();
        throw wrong_type("a plot", "numbers", value)
            .hint("to plot a column, give it a `table=`; for a live value, bind `y~`");
    }

    void on_new_scene() override { live_.clear(); }

    void observe_tick(double time) override {
        try {
            const std::vector<Vec2> points = live_points();
            live_.resize(std::max(live_.size(), points.size()));
            for (std::size_t i = 0; i < points.size(); ++i) live_[i].push_back({time, points[i]});
        } catch (Error& error) {
            error.locate_if_unknown(made_at().locate());
            throw;
        }
    }

    std::optional<overlay::Content> content() const override {
        if (y().empty())
            throw Error(description() + " has no `y`")
                .hint("name a table's columns with `y=`, or bind values with `y~`");
        overlay::Plot plot{.style = style(),
                           .colors = colors(),
                           .x_range = x_range(),
                           .y_range = y_range(),
                           .size = size(),
                           .shows_future = future(),
                           .is_logarithmic = log_y()};
        if (log_y() && y_range().value_or(Range{1, 1}).low <= 0)
            throw Error("a logarithmic `y_range` must lie above 0");
        // Data that is played has a time of its own, which this is not.
        std::string x_label =
            !x().is_nil()
                ? ""
                : (std::ranges::any_of(director().kept<Liaison>(), &Liaison::is_played) ? "film time (s)"
                                                                                        : "time (s)");
        std::string y_label;
        if (is_live()) plot.times.assign(y().size(), director().schedule().time());
        for (Liaison* one : tables()) {
            x_label = x().is_nil() ? time_heading(one) : heading(one, x());
            for (const Value& own : y()) y_label = heading(one, own);
            if (y().size() > 1) y_label = shared_unit(one);
            plot.times.insert(plot.times.end(), y().size(), time_of(*one));
        }
        plot.title = words_of(title(), y_label);
        plot.x_title = words_of(x_title(), x_label);
        return plot;
    }

    /// The cursor's time. An unplayed table is shown to its end, which is the present if the script fills it.
    static double time_of(const Liaison& of) {
        if (!of.has_data()) return -max_geometry_size;
        return of.was_never_moved() ? of.known_times().back() : of.shown_time();
    }

    std::string shared_unit(Liaison* of) const {
        const std::string first = unit_of(of, y()[0]);
        return std::ranges::all_of(y(), [&](const Value& column) { return unit_of(of, column) == first; })
                   ? first
                   : "";
    }

    std::vector<double> numbers_of(Liaison* of, const Value& column) const {
        const std::span<const Value> listed = ask(of, "values:", column).as<List>()->items;
        const std::vector<Value> cells(listed.begin(), listed.end());
        if (!std::ranges::all_of(cells, &Value::is_number))
            throw Error("the column \"" + to_text(column) + "\" is " + (is_table(*of) ? "text" : "a vector") +
                        ", so it cannot be plotted")
                .at(made_at());
        std::vector<double> numbers(cells.size());
        std::ranges::transform(cells, numbers.begin(), &Value::number);
        return numbers;
    }

    /// The x of each row. Each distinct word of a text column gets the next whole number.
    std::vector<double> x_values_of(Liaison* of, std::vector<std::string>& categories) const {
        std::vector<double> x_values;
        for (const Value& cell : ask(of, "values:", x()).as<List>()->items) {
            if (!cell.is_number() && std::ranges::count(categories, to_text(cell)) == 0)
                categories.push_back(to_text(cell));
            x_values.push_back(
                cell.is_number()
                    ? cell.number()
                    : static_cast<double>(std::ranges::find(categories, to_text(cell)) - categories.begin()));
        }
        return x_values;
    }

    std::optional<Chart> chart() const override {
        Chart made{.plot = serial(), .x_is_time = x().is_nil()};
        for (std::size_t i = 0; i < live_.size(); ++i)
            made.series.push_back({live_.size() > 1 ? std::to_string(i + 1) : "", decimated(live_[i])});
        const std::vector<Liaison*> all = tables();
        const std::vector<ClockPlace> places = places_on_clocks(all);
        for (std::size_t index = 0; index < all.size(); ++index) {
            Liaison* one = all[index];
            const std::span<const double> times = one->has_data() ? one->times() : std::span<const double>();
            const std::vector<double> x_values =
                x().is_nil() ? shifted(times, -places[index].shift) : x_values_of(one, made.categories);
            made.x_is_time = std::ranges::is_sorted(x_values);
            for (const Value& column : y()) {
                const std::vector<double> y_values = numbers_of(one, column);
                std::vector<Chart::Sample> samples(times.size());
                for (std::size_t i = 0; i < samples.size(); ++i)
                    samples[i] = {times[i], {x_values.at(i), y_values.at(i)}};
                const std::string own =
                    y().size() == 1 ? ""
                                    : (shared_unit(one).empty() ? heading(one, column) : to_text(column));
                made.series.push_back({all.size() > 1 ? one->name() + (own.empty() ? "" : " ") + own : own,
                                       decimated(samples)});
            }
        }
        for (std::size_t i = 0; i < std::min(names().size(), made.series.size()); ++i)
            made.series[i].name = names()[i];
        return made;
    }

    std::vector<std::vector<Chart::Sample>> live_;
};

}  // namespace

void declare_plot(Director& director) {
    ClassBuilder<Plot>(
        director, "OVERLAY",
        "Columns of tables, or live values, with a cursor at the present time. Its axes fit the whole run.")
        .slot("table", &Plot::table,
              "One or several, or EQUATIONS. Unless set, it plots live values. Also `of`.")
        .alias("of", "table")
        .slot("x", &Plot::x, "A column, of text too, or a bound value. With nil, time.")
        .slot("y", &Plot::y, "Columns, or bound values as in `y~ (a.position.y, b.position.y)`.")
        .slot("names", &Plot::names, "One for each curve.")
        .slot("title", &Plot::title, "Above it. With nil, the column and its unit.")
        .slot("x_title", &Plot::x_title, "Below it. With nil, the same.")
        .slot("style", &Plot::style,
              "Bars stand for rows; gauges are a bar for the present value of each curve.")
        .slot("colors", &Plot::colors, "One for each curve.")
        .slot("x_range", &Plot::x_range, "With nil, that of the data.")
        .slot("y_range", &Plot::y_range, "With nil, round numbers about the data.")
        .slot("log_y", &Plot::log_y, "Whether y is logarithmic. Values of 0 and below then leave a gap.")
        .slot("size", &Plot::size, "As shares of the picture's width and height.",
              {.limits = Limits{0.05, 1}})
        .slot("future", &Plot::future, "Whether what is still to come is shown, faintly.");
    IdleRules<Plot>(director).only_if(
        {"x_title", "future"}, [](Plot& plot) { return plot.style() != overlay::Plot::Style::gauges; },
        "gauges show only the present");
}

}  // namespace oscar::classes
