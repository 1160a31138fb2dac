#include "formats/text/row_clock.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "formats/text/timestamps.hpp"

namespace oscar::formats {
namespace {

constexpr long double seconds_in_day = 86400;

/// "header.stamp.nanosec" has the stem "headerstamp" and the unit "ns".
struct TimeName {
    std::string stem;
    std::string unit;
};

std::string canonical_time_unit(std::string_view word) {
    static const std::map<std::string, std::string, std::less<>> units{
        {"s", "s"},         {"sec", "s"},          {"second", "s"},      {"ms", "ms"},
        {"msec", "ms"},     {"milli", "ms"},       {"millisec", "ms"},   {"millisecond", "ms"},
        {"us", "us"},       {"µs", "us"},          {"usec", "us"},       {"micro", "us"},
        {"microsec", "us"}, {"microsecond", "us"}, {"ns", "ns"},         {"nsec", "ns"},
        {"nano", "ns"},     {"nanosec", "ns"},     {"nanosecond", "ns"}, {"ps", "ps"},
        {"fs", "fs"},       {"minute", "min"},     {"h", "h"},           {"hour", "h"}};
    if (word.size() > 3 && word.ends_with('s')) word.remove_suffix(1);
    const auto found = units.find(word);
    return found != units.end() ? found->second : "";
}

TimeName time_name(std::string_view name) {
    const std::string lowered = lower_case(name.substr(0, name.find_first_of("([")));
    std::size_t last_word = lowered.find_last_of("_./ -") + 1;
    // As in `TimeUS` and `stampNanos`.
    for (const std::string_view word : {"time", "stamp"}) {
        const std::size_t at = lowered.rfind(word);
        const std::string after = at != std::string::npos ? lowered.substr(at + word.size()) : "";
        if (after.size() > 1 && !canonical_time_unit(after).empty()) last_word = at + word.size();
    }
    const std::string unit = canonical_time_unit(std::string_view(lowered).substr(last_word));
    return {letters_and_digits(unit.empty() ? lowered : lowered.substr(0, last_word)), unit};
}

enum class TimeLikelihood : std::uint8_t { none, steps, likely, certain };

TimeLikelihood time_likelihood(std::string_view name) {
    const auto is_among = [](std::string_view word, std::initializer_list<std::string_view> words) {
        return std::ranges::count(words, word) > 0;
    };
    const std::string plain = normalized_name(name);
    if (is_among(plain,
                 {"step", "steps", "timestep", "frame", "iteration", "iter", "nstep", "istep", "cycle"}))
        return TimeLikelihood::steps;
    const auto [stem, unit] = time_name(name);
    // T is a temperature.
    if ((name.starts_with('t') && (plain == "t" || stem == "t")) ||
        is_among(stem, {"time", "timestamp", "date", "datetime", "stamp", "elapsed", "zeit", "positiont"}) ||
        is_among(plain, {"time", "zeit", "elapsed", "date", "sec", "secs", "seconds"}))
        return TimeLikelihood::certain;
    const bool is_of_a_clock = stem.ends_with("time") &&
                               is_among(stem.substr(0, stem.size() - 4),
                                        {"sim", "simulation", "ros", "gps", "utc", "unix", "epoch", "elapsed",
                                         "rel", "relative", "system", "log", "flow", "physical"});
    const bool is_likely = is_of_a_clock || plain.starts_with("time") || stem.ends_with("stamp") ||
                           (stem == "tv" && unit == "s") ||
                           (name.starts_with("t_") && !is_among(plain, {"tx", "ty", "tz"}));
    return is_likely ? TimeLikelihood::likely : TimeLikelihood::none;
}

/// If `fraction` names the sub-second part of the timestamp `whole`, its ticks per second. Otherwise 0.
long double fractions_per_second(const TimeName& whole, const TimeName& fraction) {
    const double seconds = seconds_in_unit(fraction.unit).value_or(1);
    const bool is_partner = (whole.unit == "s" || whole.unit.empty()) && seconds < 1 &&
                            (fraction.stem == whole.stem ||
                             (fraction.stem.empty() && (whole.unit == "s" || fraction.unit == "ns")));
    return is_partner ? std::round(1 / seconds) : 0;
}

/// `rostopic echo -p` and EuRoC count nanoseconds, also on a clock that starts near 0.
bool is_nanosecond_stamp(std::span<const TableLayout::Column> columns, std::size_t column) {
    if (columns.size() < 2) return false;
    if (columns[0].unit == "ns" && columns[1].name.starts_with("field"))
        return column == 0 || columns[column].name.ends_with(".stamp");
    return column == 0 && columns[1].name == "p_RS_R_x" &&
           (columns[0].unit.empty() || columns[0].unit == "ns");
}

/// Whether a column's unit, if it has one of time, is the one that the size of a clock stamp suggests.
bool unit_suits_timestamp(std::string_view unit, long double stamp) {
    const std::string lowered = lower_case(unit);
    if (const std::optional<double> seconds = seconds_in_unit(lowered))
        return std::round(1 / *seconds) == timestamp_ticks_per_second(stamp);
    return lowered != "d" && lowered != "yr" && lowered != "years";
}

}  // namespace

std::optional<double> seconds_in_unit(std::string_view unit) {
    static const std::map<std::string, double> seconds{{"s", 1},     {"ms", 1e-3},  {"us", 1e-6},
                                                       {"ns", 1e-9}, {"ps", 1e-12}, {"fs", 1e-15},
                                                       {"min", 60},  {"h", 3600}};
    const auto found = seconds.find(unit == "min" ? "min" : canonical_time_unit(lower_case(unit)));
    return found != seconds.end() ? std::optional(found->second) : std::nullopt;
}

int time_name_rank(std::string_view name) {
    return std::min(static_cast<int>(time_likelihood(name)), 2);
}

std::optional<std::size_t> named_time_column(std::span<const TableLayout::Column> columns) {
    std::optional<std::size_t> best;
    TimeLikelihood best_likelihood = TimeLikelihood::none;
    for (std::size_t c = 0; c < columns.size(); ++c) {
        const TimeLikelihood likelihood = columns[c].content == TableLayout::Content::text
                                              ? TimeLikelihood::none
                                              : time_likelihood(columns[c].name);
        const bool is_whole_of_best =
            best && likelihood == best_likelihood && time_name(columns[c].name).unit == "s" &&
            fractions_per_second(time_name(columns[c].name), time_name(columns[*best].name)) > 0;
        if (likelihood <= best_likelihood && !is_whole_of_best) continue;
        best = c;
        best_likelihood = likelihood;
    }
    return best;
}

RowClock::RowClock(std::span<const TableLayout::Column> columns, std::size_t column)
    : column_(column),
      unit_(columns[column].unit),
      is_date_(columns[column].content == TableLayout::Content::dates),
      counts_steps_(time_name_rank(columns[column].name) == 1) {
    const TimeName own = time_name(columns[column].name);
    const bool is_named_as_time = time_name_rank(columns[column].name) == 2;
    if (unit_.empty() && is_named_as_time) unit_ = own.unit;
    if (is_nanosecond_stamp(columns, column)) ticks_per_second_ = 1e9L;
    for (std::size_t c = 0; c < columns.size() && !partner_; ++c) {
        if (c == column || columns[c].content != columns[column].content) continue;
        if (is_date_) other_dates_.push_back(c);
        if (is_date_ || !is_named_as_time || ticks_per_second_ > 0) continue;
        fractions_per_second_ = fractions_per_second(own, time_name(columns[c].name));
        if (fractions_per_second_ > 0) partner_ = c;
    }
}

void RowClock::start(const Stamps& row) {
    const long double stamp = row(column_);
    // A column that is named as a fraction may give the whole time again, in another unit.
    if (partner_ &&
        !(stamp == std::floor(stamp) && row(*partner_) >= 0 && row(*partner_) < fractions_per_second_))
        partner_.reset();
    if (partner_) first_fraction_ = row(*partner_);
    for (const std::size_t c : other_dates_) {
        const long double other = row(c);
        if (!partner_ && std::isfinite(other) &&
            (std::abs(other) < seconds_in_day) != (std::abs(stamp) < seconds_in_day) &&
            std::fmod(std::abs(stamp) < seconds_in_day ? other : stamp, seconds_in_day) == 0)
            partner_ = c;
    }
    if (is_date_ || partner_) ticks_per_second_ = 1;
    if (ticks_per_second_ == 0 && !counts_steps_ && is_epoch_timestamp(static_cast<double>(stamp)) &&
        unit_suits_timestamp(unit_, stamp))
        ticks_per_second_ = timestamp_ticks_per_second(stamp);
    first_ = is_date_ ? date_seconds(row) : stamp;
}

/// Loggers write the date and the time of day apart, or the time of day alone.
long double RowClock::date_seconds(const Stamps& row) {
    const long double stated = row(column_);
    if (partner_) return stated + row(*partner_);
    if (stated < seconds_in_day && stated < std::exchange(last_time_of_day_, stated) - seconds_in_day / 2)
        ++days_passed_;
    return stated + seconds_in_day * days_passed_;
}

double RowClock::time_of(const Stamps& row) {
    const long double stamp = row(column_);
    if (!std::isfinite(stamp)) return NAN;
    if (!first_) start(row);
    if (ticks_per_second_ == 0) return static_cast<double>(stamp);
    const long double since =
        ((is_date_ ? date_seconds(row) : stamp) - first_.value_or(0)) / ticks_per_second_;
    if (is_date_ || !partner_) return static_cast<double>(since);
    if (stamp != std::floor(stamp)) return static_cast<double>(since);
    const long double fraction = row(*partner_);
    const long double more = (fraction - first_fraction_) / fractions_per_second_;
    // What started as a fraction may go on to give the whole time again.
    const bool is_whole_time = fraction >= fractions_per_second_ && std::abs(more - since) < 1;
    return static_cast<double>(is_whole_time ? more : since + more);
}

long double RowClock::origin() const {
    if (!first_ || ticks_per_second_ == 0) return 0;
    const long double fraction = fractions_per_second_ > 0 ? first_fraction_ / fractions_per_second_ : 0;
    return *first_ / ticks_per_second_ + fraction;
}

std::string RowClock::unit() const {
    if (counts_from_first_row()) return "s";
    return unit_.empty() && counts_steps_ ? "step" : unit_;
}

}  // namespace oscar::formats
