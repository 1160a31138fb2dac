#include <algorithm>

#include "base/archive.hpp"
#include "base/round_numbers.hpp"
#include "recorder/painting/widgets.hpp"

namespace oscar::recorder {
namespace {

using Style = overlay::Plot::Style;

/// The interpolated point of a series at a time, clamped to its first and last samples.
Vec2 point_at(const Chart::Series& series, double time) {
    const std::vector<Chart::Sample>& samples = series.samples;
    const auto after =
        std::ranges::upper_bound(samples, time + 1e-12 * std::abs(time), {}, &Chart::Sample::time);
    if (samples.empty()) return Vec2(NAN);
    if (after == samples.begin() || after == samples.end())
        return (after == samples.end() ? after[-1] : *after).position;
    const double fraction = (time - after[-1].time) / (after->time - after[-1].time);
    return fraction > 1e-9 ? glm::mix(after[-1].position, after->position, fraction) : after[-1].position;
}

Range widened_if_empty(Range range) {
    if (range.empty()) return {0, 1};
    const double room = range.high - range.low > 1e-12 * std::abs(range.low)
                            ? 0
                            : (range.low != 0 ? std::abs(range.low) / 10 : 1);
    return {range.low - room, range.high + room};
}

class PlotLayout {
public:
    PlotLayout(const overlay::Plot& plot, const Pen& pen)
        : size(glm::max(plot.size * pen.page - 2.0 * plate_padding(pen), 5 * pen.size)),
          plot_(plot),
          series_(plot.chart->series) {
        choose_ranges(pen);
        title_ = pen.typeset(plot.title, {pen.size, PANGO_WEIGHT_SEMIBOLD, 0, size.x});
        x_title_ = pen.typeset(plot.style == Style::gauges ? overlay::Words() : plot.x_title,
                               {0.9 * pen.size, PANGO_WEIGHT_MEDIUM, 0.5, size.x});
        low_ = {0, lay_out_legend(pen) + 0.6 * pen.size};
        for (const double value : y_ticks_.values)
            low_.x = std::max(low_.x, pen.typeset(y_ticks_.label(value), 0.85).size.x + 0.45 * pen.size);
        high_ = glm::max(size - Vec2(0.7 * pen.size,
                                     x_title_.size.y + (plot.style == Style::gauges ? 0.5 : 1.4) * pen.size),
                         low_ + 1.0);
        x_ticks_ = plot.style == Style::gauges || !plot.chart->categories.empty()
                       ? Ticks()
                       : Ticks::within(x_, std::min(static_cast<int>((high_.x - low_.x) / pen.size / 3), 16));
    }

    /// Draws the parts that stay the same from frame to frame.
    void draw_backdrop(const Pen& pen) const {
        pen.draw_text(title_, Vec2(0));
        pen.draw_text(x_title_, {(low_.x + high_.x) / 2, size.y}, {0.5, 1}, pen.tint(0.75));
        for (const double value : y_ticks_.values) {
            const double y = at({x_.low, value}).y;
            pen.line({low_.x, y}, {high_.x, y}, 1,
                     pen.tint(std::abs(value) < y_ticks_.step / 1000 ? 0.4 : 0.13));
            pen.draw_text(pen.typeset(y_ticks_.label(value), 0.85), {low_.x - 0.45 * pen.size, y}, {1, 0.5},
                          pen.tint(0.75));
        }
        pen.line({low_.x, high_.y}, high_, 1, pen.tint(0.4));
        for (const double value : x_ticks_.values) {
            const Vec2 foot(at({value, y_.low}).x, high_.y);
            pen.line(foot, foot + Vec2(0, 0.22 * pen.size), 1, pen.tint(0.4));
            pen.draw_text(pen.typeset(x_ticks_.label(value), 0.85), foot + Vec2(0, 0.3 * pen.size), {0.5, 0},
                          pen.tint(0.75));
        }
        const std::vector<std::string>& categories = plot_.chart->categories;
        const double pitch = (high_.x - low_.x) / (x_.high - x_.low);
        for (std::size_t i = 0; i < categories.size() && plot_.style != Style::gauges; ++i) {
            const double squeeze =
                std::min(0.85, 0.92 * pitch / std::max(pen.typeset(categories[i]).size.x, 1.0));
            if (squeeze > 0.3)
                pen.draw_text(pen.typeset(categories[i], squeeze),
                              {at({i, y_.low}).x, high_.y + 0.3 * pen.size}, {0.5, 0}, pen.tint(0.75));
        }
        for (std::size_t i = 0; i < series_.size() && (series_.size() > 1 || categories.empty()); ++i) {
            pen.disc(legend_entries_[i].position + Vec2(0.3, 0.6) * pen.size, 0.28 * pen.size, color_of(i));
            pen.draw_text(pen.typeset(series_[i].name, 0.9),
                          legend_entries_[i].position + Vec2(0.85, 0.6) * pen.size, {0, 0.5}, pen.tint(0.75));
        }
        for (std::size_t i = 0; i < series_.size() && plot_.shows_future && plot_.style != Style::gauges; ++i)
            draw_series(pen, i, infinity, {glm::mix(pen.paper.rgb, color_of(i).rgb, 0.28)});
    }

    void draw_current(const Pen& pen) const {
        for (std::size_t i = 0; i < series_.size(); ++i) {
            const Vec2 now = point_at(series_[i], time_of(i));
            if (i == 0 && plot_.chart->x_is_time && plot_.chart->categories.empty() &&
                plot_.style != Style::gauges && now.x >= x_.low && now.x <= x_.high)
                pen.line({at(now).x, low_.y}, {at(now).x, high_.y}, 1.2, pen.tint(0.5));
            draw_series(pen, i, time_of(i), color_of(i));
        }
        for (std::size_t i = 0; i < series_.size(); ++i) {
            const Vec2 now = point_at(series_[i], time_of(i));
            if (plot_.chart->categories.empty())
                pen.draw_text(
                    value_text(pen, now.y),
                    legend_entries_[i].position + Vec2(legend_entries_[i].value_offset, 0.6 * pen.size),
                    {0, 0.5});
            const bool is_inside = glm::all(glm::greaterThan(at(now), low_ - 1.0)) &&
                                   glm::all(glm::lessThan(at(now), high_ + 1.0));
            if (plot_.style != Style::lines || !is_inside) continue;
            pen.disc(at(now), 0.34 * pen.size, pen.paper);
            pen.disc(at(now), 0.25 * pen.size, color_of(i));
        }
    }

    Vec2 size;

private:
    struct LegendEntry {
        Vec2 position;
        double value_offset;
        double width;
    };

    Vec2 at(const Vec2& value) const {
        const double up = plot_.is_logarithmic ? std::log(value.y / y_.low) / std::log(y_.high / y_.low)
                                               : (value.y - y_.low) / (y_.high - y_.low);
        return low_ + (high_ - low_) * Vec2((value.x - x_.low) / (x_.high - x_.low), 1 - up);
    }
    double time_of(std::size_t index) const {
        return index < plot_.times.size() ? plot_.times[index] : largest_time;
    }
    Color color_of(std::size_t index) const {
        return index < plot_.colors.size() ? plot_.colors[index] : distinct_colors(series_.size())[index];
    }
    TextOutline value_text(const Pen& pen, double value) const {
        const double largest = std::max(-y_.low, y_.high);
        if (std::isnan(value)) return pen.typeset("–", 0.9);
        const bool is_small = value != 0 && std::abs(value) < (y_.high - y_.low) / 100;
        if (is_small && !plot_.is_logarithmic)
            return pen.typeset(std::abs(value) < 1e-6 * largest ? "0" : typeset_number(value, 1), 0.9);
        return pen.typeset(plot_.is_logarithmic || largest < 1e-3 || largest >= 1e6
                               ? typeset_number(value, 3)
                               : typeset_decimal(value, decimals_for((y_.high - y_.low) / 100)),
                           0.9);
    }

    void choose_ranges(const Pen& pen) {
        std::size_t rows = 1;
        for (const Chart::Series& one : series_) {
            rows = std::max(rows, one.samples.size());
            for (const Chart::Sample& sample : one.samples) {
                x_.add(sample.position.x);
                const bool is_inside = !plot_.x_range || (sample.position.x >= plot_.x_range->low &&
                                                          sample.position.x <= plot_.x_range->high);
                if (is_inside && (!plot_.is_logarithmic || sample.position.y > 0)) y_.add(sample.position.y);
            }
        }
        // A bar that does not start at 0 misleads.
        if (plot_.style != Style::lines && !plot_.is_logarithmic) y_.add(0);
        row_width_ = x_.high > x_.low ? (x_.high - x_.low) / static_cast<double>(rows - 1) : 1;
        if (plot_.style == Style::bars && !x_.empty())
            x_ = {x_.low - row_width_ / 2, x_.high + row_width_ / 2};
        x_ = plot_.style == Style::gauges ? Range{0, 1} : widened_if_empty(plot_.x_range.value_or(x_));
        y_ = widened_if_empty(plot_.y_range.value_or(y_));
        const int max_ticks = std::min(static_cast<int>((size.y - 4 * pen.size) / pen.size / 1.5), 9);
        if (plot_.is_logarithmic) {
            if (y_.low <= 0) y_ = {1, 10};
            if (!plot_.y_range)
                y_ = {std::pow(10, std::floor(std::log10(y_.low))),
                      std::pow(10, std::ceil(std::log10(y_.high)))};
            y_ticks_ = Ticks::logarithmic(y_, max_ticks + 2);
            return;
        }
        const double step = Ticks::within(y_, max_ticks).step;
        if (!plot_.y_range && step > 0)
            y_ = {std::min(y_.low, step * std::floor(y_.low / step + 0.05)),
                  std::max(y_.high, step * std::ceil(y_.high / step - 0.05))};
        y_ticks_ = Ticks::within(y_, max_ticks + 2);
    }

    /// Puts the legend entries beside the title if they fit, otherwise below it. Returns the y of their
    /// bottom.
    double lay_out_legend(const Pen& pen) {
        const double gap = 1.1 * pen.size;
        const double room = std::max({value_text(pen, y_.low).size.x, value_text(pen, y_.high).size.x,
                                      value_text(pen, y_.high * 0.876).size.x,
                                      value_text(pen, plot_.is_logarithmic ? 1.11 * y_.low : 0).size.x});
        double total = -gap;
        for (const Chart::Series& one : series_) {
            const double value_offset =
                pen.typeset(one.name, 0.9).size.x + (one.name.empty() ? 0.85 : 1.2) * pen.size;
            legend_entries_.push_back({Vec2(0), value_offset, value_offset + room});
            total += legend_entries_.back().width + gap;
        }
        Vec2 position = title_.size.x + gap + total <= size.x ? Vec2(size.x - total, 0)
                                                              : Vec2(0, title_.size.y + 0.1 * pen.size);
        for (LegendEntry& key : legend_entries_) {
            if (position.x > 0 && position.x + key.width > size.x + 1e-6)
                position = {0, position.y + 1.25 * pen.size};
            key.position = position;
            position.x += key.width + gap;
        }
        return std::max(position.y + 1.25 * pen.size, title_.size.y);
    }

    void draw_series(const Pen& pen, std::size_t index, double until, const Color& color) const {
        const Chart::Series& one = series_[index];
        const auto bar = [&](double middle, double width, double value) {
            const Vec2 foot = at({middle - width / 2, std::clamp(0.0, y_.low, y_.high)});
            pen.box(foot, at({middle + width / 2, std::clamp(value, y_.low, y_.high)}) - foot, color);
        };
        const auto count = static_cast<double>(series_.size());
        const double fraction = (static_cast<double>(index) + 0.5) / count;
        cairo_save(pen.canvas);
        cairo_rectangle(pen.canvas, low_.x - 2, low_.y - 2, high_.x - low_.x + 4, high_.y - low_.y + 4);
        cairo_clip(pen.canvas);
        std::vector<Vec2> points;
        for (const Chart::Sample& sample : one.samples) {
            if (plot_.style == Style::gauges || sample.time > until + 1e-12 * std::abs(until)) break;
            if (plot_.style == Style::bars)
                bar(sample.position.x + 0.8 * row_width_ * (fraction - 0.5), 0.8 * row_width_ / count,
                    sample.position.y);
            points.push_back(at(sample.position));
        }
        if (until < infinity) points.push_back(at(point_at(one, until)));
        if (plot_.style == Style::gauges) bar(fraction, 0.6 / count, point_at(one, until).y);
        if (plot_.style == Style::lines) pen.line(points, 0.13 * pen.size, color);
        cairo_restore(pen.canvas);
    }

    static constexpr double largest_time = 1e300;
    const overlay::Plot& plot_;
    const std::vector<Chart::Series>& series_;
    Range x_;
    Range y_;
    double row_width_ = 1;
    Ticks x_ticks_;
    Ticks y_ticks_;
    TextOutline title_;
    TextOutline x_title_;
    std::vector<LegendEntry> legend_entries_;
    Vec2 low_;  ///< The top left corner of the plot area; `high_` is the bottom right.
    Vec2 high_;
};

}  // namespace

Widget widget_of(const overlay::Plot& plot, const Pen& pen, const Vec2& /*anchor*/) {
    if (!plot.chart) return {};
    const PlotLayout layout(plot, pen);
    overlay::Plot without_times = plot;
    without_times.times.clear();
    return {layout.size, [layout, key = hash_of(without_times, *plot.chart)](const Pen& painter) {
                painter.draw_cached(key, layout.size, [&](const Pen& other) { layout.draw_backdrop(other); });
                layout.draw_current(painter);
            }};
}

}  // namespace oscar::recorder
