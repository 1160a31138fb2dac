#include <algorithm>
#include <numeric>

#include "base/archive.hpp"
#include "base/round_numbers.hpp"
#include "base/text.hpp"
#include "recorder/painting/widgets.hpp"

namespace oscar::recorder {
namespace {

Widget swatches_of(const overlay::Legend& legend, const Pen& pen, bool is_horizontal) {
    const std::size_t shown = std::min<std::size_t>(legend.categories.size(), is_horizontal ? 10 : 16);
    std::vector<std::pair<TextOutline, Vec2>> entries;
    Vec2 position(0);
    Vec2 size(0);
    for (std::size_t i = 0; i < shown + (shown < legend.categories.size() ? 1 : 0); ++i) {
        const TextOutline name =
            pen.typeset(i < shown ? legend.categories[i]
                                  : "and " + std::to_string(legend.categories.size() - shown) + " more");
        entries.emplace_back(name, position);
        size = glm::max(size, position + Vec2(1.3 * pen.size + name.size.x, 1.3 * pen.size));
        position += is_horizontal ? Vec2(name.size.x + 2.3 * pen.size, 0) : Vec2(0, 1.4 * pen.size);
    }
    return {size, [=, &legend](const Pen& painter) {
                for (std::size_t i = 0; i < entries.size(); ++i) {
                    const Vec2 centre = entries[i].second + Vec2(0.45, 0.65) * painter.size;
                    if (i < shown) painter.disc(centre, 0.45 * painter.size, painter.tint(0.35));
                    if (i < shown) painter.disc(centre, 0.41 * painter.size, legend.map.stops.at(i));
                    painter.draw_text(entries[i].first, centre + Vec2(0.85 * painter.size, 0), {0, 0.5});
                }
            }};
}

/// Positions on the bar are given along it from its low end, and across it from the unlabelled side.
class ColorBar {
public:
    ColorBar(const overlay::Legend& legend, const Pen& pen, bool is_horizontal)
        : map_(legend.map),
          is_horizontal_(is_horizontal),
          length_(legend.length * page_height * (is_horizontal ? 1.5 : 1)),
          thickness_(0.8 * pen.size) {
        if (map_.bands > 0 && map_.range.high > map_.range.low) {
            label_band_edges(pen);
        } else if (!map_.range.empty()) {
            choose_labels(pen);
        }
        Vec2 largest(0);
        for (const TickLabel& label : labels_) largest = glm::max(largest, label.text.size);
        end_margin_ = std::max((is_horizontal ? largest.x : largest.y) / 2,
                               map_.above || map_.below ? 1.2 * thickness_ : 0);
        size = is_horizontal ? Vec2(length_ + 2 * end_margin_, 1.4 * thickness_ + largest.y)
                             : Vec2(1.6 * thickness_ + largest.x, length_ + 2 * end_margin_);
    }

    void draw(const Pen& pen) const {
        const int steps = map_.bands > 0 ? static_cast<int>(map_.bands) : 256;
        const auto strip = [&](double from, double to, double rim, const Color& color) {
            const Vec2 first = at(from, 0);
            const Vec2 second = at(to, thickness_);
            pen.box(glm::min(first, second) - rim, glm::abs(second - first) + 2 * rim, color);
        };
        strip(0, 1, 0.8, pen.tint(0.4));
        // Each strip extends under the next, so that no seam shows.
        for (int i = 0; i < steps; ++i)
            strip(static_cast<double>(i) / steps, std::min((i + 8.0) / steps, 1.0), 0,
                  map_.at_fraction(map_.range.high > map_.range.low ? (i + 0.5) / steps : 0.5));
        for (const auto& [color, end] : {std::pair(map_.below, 0.0), {map_.above, 1.0}}) {
            const double out = (2 * end - 1) * thickness_ / length_;
            const std::array point{at(end + 0.2 * out, 0), at(end + 1.1 * out, thickness_ / 2),
                                   at(end + 0.2 * out, thickness_), at(end + 0.2 * out, 0)};
            if (color) pen.line(point, 1.6, pen.tint(0.4));
            if (color) pen.polygon(point, *color);
        }
        for (const TickLabel& label : labels_) {
            pen.line(at(label.along, thickness_ + 0.8), at(label.along, 1.25 * thickness_), 1.2,
                     pen.tint(0.6));
            pen.draw_text(label.text, at(label.along, (is_horizontal_ ? 1.4 : 1.6) * thickness_),
                          is_horizontal_ ? Vec2(0.5, 0) : Vec2(0, 0.5));
        }
    }

    Vec2 size;

private:
    struct TickLabel {
        double along;
        TextOutline text;
    };

    Vec2 at(double along, double across) const {
        return is_horizontal_ ? Vec2(end_margin_ + along * length_, across)
                              : Vec2(across, end_margin_ + (1 - along) * length_);
    }

    /// Returns false, and adds nothing, if the label would touch another.
    bool add_label(const Pen& pen, double along, const std::string& text) {
        const TickLabel label{along, pen.typeset(text, 0.92)};
        const auto overlaps = [&](const TickLabel& other) {
            const Vec2 both = (label.text.size + other.text.size) / 2.0;
            return std::abs(label.along - other.along) * length_ <
                   (is_horizontal_ ? both.x + 0.5 * pen.size : both.y);
        };
        if (std::ranges::any_of(labels_, overlaps)) return false;
        labels_.push_back(label);
        return true;
    }

    /// Labels both ends, and each edge between two bands or, where those would touch, every second or third.
    void label_band_edges(const Pen& pen) {
        const auto [low, high] = map_.range;
        const double largest = std::max(-low, high);
        const double width = (high - low) / map_.bands;
        // The fewest decimals that tell every edge to a fiftieth of a band.
        int decimals = 0;
        const auto is_told = [&](std::uint32_t edge) {
            const double scaled = (low + edge * width) * std::pow(10, decimals);
            return std::abs(scaled - std::round(scaled)) <= 0.02 * width * std::pow(10, decimals);
        };
        std::vector<std::uint32_t> edges(map_.bands + 1);
        std::iota(edges.begin(), edges.end(), 0);
        while (decimals < 15 && !std::ranges::all_of(edges, is_told)) ++decimals;
        const auto add = [&](std::uint32_t edge) {
            const double along = static_cast<double>(edge) / map_.bands;
            if (map_.is_logarithmic)
                return add_label(pen, along, typeset_number(low * std::pow(high / low, along), 3));
            const double value = std::abs(low + edge * width) < 1e-6 * width ? 0 : low + edge * width;
            const int digits = std::clamp(3 + decimals_for(3 * width / largest) - 1, 3, 15);
            return add_label(pen, along,
                             largest >= 1e-3 && largest < 1e6 ? typeset_decimal(value, decimals)
                                                              : typeset_number(value, digits));
        };
        for (std::uint32_t stride = 1; stride <= map_.bands; ++stride) {
            labels_.clear();
            bool do_fit = add(map_.bands);
            for (std::uint32_t edge = 0; edge + stride <= map_.bands; edge += stride)
                do_fit = add(edge) && do_fit;
            if (do_fit) return;
        }
    }

    /// Labels both ends with their exact values, then adds the round values that fit between them.
    void choose_labels(const Pen& pen) {
        const Range& range = map_.range;
        const double largest = std::max(-range.low, range.high);
        const int max_ticks =
            std::max(static_cast<int>(length_ / pen.size / (is_horizontal_ ? 2.8 : 1.8)), 2);
        const Ticks ticks =
            map_.is_logarithmic ? Ticks::logarithmic(range, max_ticks) : Ticks::within(range, max_ticks);
        const auto add = [&](double value, const std::string& text) {
            add_label(pen, map_.fraction_of(value), text);
        };
        for (const double end : {range.high, range.low}) {
            const auto tick = std::ranges::find_if(ticks.values, [&](double value) {
                return std::abs(value - end) <= 1e-6 * (map_.is_logarithmic ? end : range.high - range.low);
            });
            const int digits =
                range.high > range.low
                    ? std::clamp(3 + decimals_for((range.high - range.low) / largest * 3), 3, 15)
                    : 4;
            const bool is_noise = !map_.is_logarithmic && std::abs(end) < 1e-6 * largest;
            add(end, tick != ticks.values.end()
                         ? ticks.label(*tick)
                         : typeset_number(is_noise ? 0 : end, std::abs(end) < largest / 10 ? 2 : digits));
        }
        for (const double value : ticks.values) add(value, ticks.label(value));
    }

    const ColorMap& map_;
    bool is_horizontal_;
    double length_;
    double thickness_;
    double end_margin_ = 0;
    std::vector<TickLabel> labels_;
};

}  // namespace

Widget widget_of(const overlay::Legend& legend, const Pen& pen, const Vec2& anchor) {
    const bool is_horizontal = anchor.x == 0.5 && anchor.y != 0.5;
    Widget body;
    if (legend.categories.empty()) {
        const ColorBar bar(legend, pen, is_horizontal);
        body = {bar.size, [bar](const Pen& painter) { bar.draw(painter); }};
    } else {
        body = swatches_of(legend, pen, is_horizontal);
    }
    const double middle = is_horizontal ? 0.5 : 0;
    const double max_width = std::max(body.size.x, is_horizontal ? pen.page.x / 2 : 8.2 * pen.size);
    const TextOutline title = pen.typeset(legend.title, {pen.size, PANGO_WEIGHT_SEMIBOLD, middle, max_width});
    const TextOutline notes = pen.typeset({joined(legend.notes, is_horizontal ? "; " : "\n")},
                                          {0.76 * pen.size, PANGO_WEIGHT_NORMAL, middle, max_width});
    const double top = title.size.y + 0.35 * pen.size;
    const Vec2 size(std::max({body.size.x, title.size.x, notes.size.x}),
                    top + body.size.y + (notes.size.y > 0 ? notes.size.y + 0.35 * pen.size : 0));
    const auto draw = [=](const Pen& painter) {
        painter.draw_text(title, {size.x * middle, 0}, {middle, 0});
        painter.draw_text(notes, {size.x * middle, size.y}, {middle, 1}, painter.tint(0.78));
        cairo_translate(painter.canvas, (size.x - body.size.x) * middle, top);
        body.draw(painter);
    };
    return {size, [=, key = hash_of(legend, is_horizontal)](const Pen& painter) {
                painter.draw_cached(key, size, draw);
            }};
}

}  // namespace oscar::recorder
