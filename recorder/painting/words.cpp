#include "base/round_numbers.hpp"
#include "base/text.hpp"
#include "recorder/painting/widgets.hpp"

namespace oscar::recorder {

Widget widget_of(const overlay::Label& label, const Pen& pen, const Vec2& anchor) {
    const TextStyle style{.size = pen.size, .alignment = anchor.x, .max_width = pen.page.x - 2 * page_margin};
    const TextOutline words = pen.typeset(label.words, style);
    if (!label.clock) return {words.size, [words](const Pen& painter) { painter.draw_text(words, Vec2(0)); }};

    // The number is right-aligned in the width of the widest value, so nothing moves as it gains a digit.
    const overlay::Clock& clock = *label.clock;
    const auto reading = [&](double value) {
        constexpr int max_decimals = 6;
        const bool is_tiny =
            clock.decimals > max_decimals && std::abs(clock.widest) < 1e-3 && clock.widest != 0;
        const double power = is_tiny ? std::pow(10, std::floor(std::log10(std::abs(clock.widest)))) : 1;
        const std::string number = typeset_decimal(
            value / power, is_tiny ? std::max(clock.decimals - decimals_for(power), 0) : clock.decimals);
        return pen.typeset(number + (is_tiny ? "×" + typeset_number(power, 1) : "") +
                           (clock.unit.empty() ? "" : " " + clock.unit));
    };
    const TextOutline now = reading(clock.value);
    const Vec2 size(words.size.x + std::max(now.size.x, reading(clock.widest).size.x),
                    std::max(words.size.y, now.size.y));
    return {size, [=](const Pen& painter) {
                painter.draw_text(words, {0, size.y}, {0, 1});
                painter.draw_text(now, size, {1, 1});
            }};
}

Widget widget_of(const overlay::Card& card, const Pen& pen, const Vec2& /*anchor*/) {
    const double max_width = 0.8 * pen.page.x;
    const TextOutline title = pen.typeset(card.title, {pen.size, PANGO_WEIGHT_SEMIBOLD, 0.5, max_width});
    const TextOutline subtitle =
        pen.typeset(card.subtitle, {0.44 * pen.size, PANGO_WEIGHT_NORMAL, 0.5, max_width});
    const Vec2 size(max_width, title.size.y + (subtitle.size.y > 0 ? subtitle.size.y + 0.3 * pen.size : 0));
    return {size, [=](const Pen& painter) {
                painter.draw_text(title, {size.x / 2, 0}, {0.5, 0});
                painter.draw_text(subtitle, {size.x / 2, size.y}, {0.5, 1}, painter.tint(0.68));
            }};
}

Widget widget_of(const overlay::Roll& roll, const Pen& pen, const Vec2& /*anchor*/) {
    return {pen.page, [&roll](const Pen& painter) {
                const double gutter = 0.6 * painter.size;
                const double half = painter.page.x / 2 - page_margin - gutter;
                std::vector<std::array<TextOutline, 2>> rows;
                double total = 0;
                const auto height_of = [&](const std::array<TextOutline, 2>& row) {
                    return std::max({row[0].size.y, row[1].size.y, painter.size}) + 0.4 * painter.size;
                };
                for (const std::vector<std::string>& row : roll.rows) {
                    rows.push_back(
                        row.size() == 1
                            ? std::array{painter.typeset(
                                             {row[0]}, {painter.size, PANGO_WEIGHT_SEMIBOLD, 0.5, 2 * half}),
                                         TextOutline()}
                            : std::array{
                                  painter.typeset({row[0]}, {painter.size, PANGO_WEIGHT_NORMAL, 1, half}),
                                  painter.typeset({row[1]}, {painter.size, PANGO_WEIGHT_MEDIUM, 0, half})});
                    total += height_of(rows.back());
                }
                Vec2 position(painter.page.x / 2, std::lerp(painter.page.y, -total, roll.progress));
                for (const auto& row : rows) {
                    if (position.y < painter.page.y && position.y + height_of(row) > 0) {
                        if (!row[1].outline) painter.draw_text(row[0], position, {0.5, 0});
                        if (row[1].outline)
                            painter.draw_text(row[0], position - Vec2(gutter, 0), {1, 0}, painter.tint(0.62));
                        if (row[1].outline) painter.draw_text(row[1], position + Vec2(gutter, 0));
                    }
                    position.y += height_of(row);
                }
            }};
}

}  // namespace oscar::recorder
