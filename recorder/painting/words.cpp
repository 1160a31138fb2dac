#include "base/round_numbers.hpp"
#include "base/text.hpp"
#include "recorder/painting/widgets.hpp"

namespace oscar {

Widget widget_of(const overlay::Label& label, const Pen& pen, const Vec2& anchor) {
    const TextStyle style{.size = pen.size, .alignment = anchor.x, .widest = pen.page.x - 2 * page_margin};
    const Lettering words = pen.set(label.words, style);
    if (!label.clock) return {words.size, [words](const Pen& with) { with.write(words, Vec2(0)); }};

    // The number is right-aligned in the width of the widest value, so nothing moves as it gains a digit.
    const overlay::Clock& clock = *label.clock;
    const auto reading = [&](double value) {
        constexpr int most_decimals = 6;
        const bool is_tiny =
            clock.decimals > most_decimals && std::abs(clock.widest) < 1e-3 && clock.widest != 0;
        const double power = is_tiny ? std::pow(10, std::floor(std::log10(std::abs(clock.widest)))) : 1;
        const std::string number = typeset_decimal(
            value / power, is_tiny ? std::max(clock.decimals - decimals_for(power), 0) : clock.decimals);
        return pen.set(number + (is_tiny ? "×" + typeset_number(power, 1) : "") +
                       (clock.unit.empty() ? "" : " " + clock.unit));
    };
    const Lettering now = reading(clock.value);
    const Vec2 size(words.size.x + std::max(now.size.x, reading(clock.widest).size.x),
                    std::max(words.size.y, now.size.y));
    return {size, [=](const Pen& with) {
                with.write(words, {0, size.y}, {0, 1});
                with.write(now, size, {1, 1});
            }};
}

Widget widget_of(const overlay::Card& card, const Pen& pen, const Vec2& /*anchor*/) {
    const double widest = 0.8 * pen.page.x;
    const Lettering title = pen.set(card.title, {pen.size, PANGO_WEIGHT_SEMIBOLD, 0.5, widest});
    const Lettering subtitle = pen.set(card.subtitle, {0.44 * pen.size, PANGO_WEIGHT_NORMAL, 0.5, widest});
    const Vec2 size(widest, title.size.y + (subtitle.size.y > 0 ? subtitle.size.y + 0.3 * pen.size : 0));
    return {size, [=](const Pen& with) {
                with.write(title, {size.x / 2, 0}, {0.5, 0});
                with.write(subtitle, {size.x / 2, size.y}, {0.5, 1}, with.tint(0.68));
            }};
}

Widget widget_of(const overlay::Roll& roll, const Pen& pen, const Vec2& /*anchor*/) {
    return {
        pen.page, [&roll](const Pen& with) {
            const double gutter = 0.6 * with.size;
            const double half = with.page.x / 2 - page_margin - gutter;
            std::vector<std::array<Lettering, 2>> rows;
            double total = 0;
            const auto height_of = [&](const std::array<Lettering, 2>& row) {
                return std::max({row[0].size.y, row[1].size.y, with.size}) + 0.4 * with.size;
            };
            for (const std::vector<std::string>& row : roll.rows) {
                rows.push_back(
                    row.size() == 1
                        ? std::array{with.set({row[0]}, {with.size, PANGO_WEIGHT_SEMIBOLD, 0.5, 2 * half}),
                                     Lettering()}
                        : std::array{with.set({row[0]}, {with.size, PANGO_WEIGHT_NORMAL, 1, half}),
                                     with.set({row[1]}, {with.size, PANGO_WEIGHT_MEDIUM, 0, half})});
                total += height_of(rows.back());
            }
            Vec2 place(with.page.x / 2, std::lerp(with.page.y, -total, roll.progress));
            for (const auto& row : rows) {
                if (place.y < with.page.y && place.y + height_of(row) > 0) {
                    if (!row[1].outline) with.write(row[0], place, {0.5, 0});
                    if (row[1].outline) with.write(row[0], place - Vec2(gutter, 0), {1, 0}, with.tint(0.62));
                    if (row[1].outline) with.write(row[1], place + Vec2(gutter, 0));
                }
                place.y += height_of(row);
            }
        }};
}

}  // namespace oscar
