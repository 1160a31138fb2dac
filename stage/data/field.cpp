#include "stage/data/field.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/for_each_block.hpp"
#include "base/numbers.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::inline stage {

namespace {

double squared_length(const float* vector, std::size_t width) {
    double sum = 0;
    for (std::size_t c = 0; c < width; ++c) sum += static_cast<double>(vector[c]) * vector[c];
    return sum;
}

/// Adds values to their components' ranges in a loop that vectorises. Returns how many it has added.
std::size_t add_in_lanes(std::span<const float> values, std::vector<Range>& components) {
    constexpr std::size_t lanes = 36;
    if (lanes % components.size() != 0) return 0;
    std::array<float, lanes> low{};
    std::array<float, lanes> high{};
    low.fill(INFINITY);
    high.fill(-INFINITY);
    std::size_t done = 0;
    for (; done + lanes <= values.size(); done += lanes) {
        for (std::size_t i = 0; i < lanes; ++i) {
            const float value = values[done + i];
            low[i] = value < low[i] ? value : low[i];
            high[i] = value > high[i] ? value : high[i];
        }
    }
    // An infinity has hidden the finite extreme.
    if (*std::min_element(low.begin(), low.end()) == -INFINITY ||
        *std::max_element(high.begin(), high.end()) == INFINITY)
        return 0;
    for (std::size_t i = 0; i < lanes; ++i) {
        components[i % components.size()].add(low[i]);
        components[i % components.size()].add(high[i]);
    }
    return done;
}

/// Adds the squared lengths of 3D vectors in loops that vectorise. Returns how many values it has added.
std::size_t add_squares_in_lanes(std::span<const float> values, Range& range) {
    constexpr std::size_t lanes = 8;
    std::array<double, lanes> low{};
    std::array<double, lanes> high{};
    low.fill(infinity);
    high.fill(-infinity);
    std::size_t done = 0;
    for (std::array<double, 3 * lanes> squares{}; done + squares.size() <= values.size();
         done += squares.size()) {
        for (std::size_t i = 0; i < squares.size(); ++i)
            squares[i] = static_cast<double>(values[done + i]) * values[done + i];
        for (std::size_t i = 0; i < lanes; ++i) {
            const double sum = squares[3 * i] + squares[3 * i + 1] + squares[3 * i + 2];
            const double finite = sum + 0 * sum;  // or else NaN
            low[i] = finite < low[i] ? finite : low[i];
            high[i] = finite > high[i] ? finite : high[i];
        }
    }
    range.add(Range{std::ranges::min(low), std::ranges::max(high)});
    return done;
}

Range range_of_magnitudes(std::span<const float> values, std::size_t width) {
    Range squares;
    for (std::size_t at = width == 3 ? add_squares_in_lanes(values, squares) : 0; at + width <= values.size();
         at += width)
        squares.add(squared_length(&values[at], width));
    if (squares.empty()) return squares;
    return {static_cast<float>(std::sqrt(squares.low)), static_cast<float>(std::sqrt(squares.high))};
}

FieldInfo ranges_of(std::span<const float> values, std::size_t width) {
    FieldInfo info{.components = std::vector<Range>(width)};
    for (std::size_t at = add_in_lanes(values, info.components); at < values.size(); at += width) {
        for (std::size_t c = 0; c < width && at + c < values.size(); ++c)
            info.components[c].add(values[at + c]);
    }
    info.range = width == 1 ? info.components[0] : range_of_magnitudes(values, width);
    return info;
}

}  // namespace

void FieldInfo::add_ranges_of(const FieldInfo& more) {
    range.add(more.range);
    components.resize(std::max(components.size(), more.components.size()));
    for (std::size_t c = 0; c < more.components.size(); ++c) components[c].add(more.components[c]);
}

Field Field::of(std::string name, SharedArray<float> values, std::size_t components, bool on_cells) {
    Field field{.info = {.name = std::move(name), .on_cells = on_cells}, .values = std::move(values)};
    field.info.components.resize(components);
    const auto measure = [&](Block block) {
        return ranges_of(std::span(field.values).subspan(block.begin, block.size()), components);
    };
    for (const FieldInfo& own : map_blocks(field.values.size(), measure, default_block_size * components))
        field.info.add_ranges_of(own);
    return field;
}

float Field::scalar_at(std::size_t index) const {
    const float* item = &values[index * width()];
    if (width() == 1) return *item;
    return static_cast<float>(std::sqrt(squared_length(item, width())));
}

std::vector<float> Field::numbers() const {
    if (!info.categories.empty())
        return map_categories([](const std::string& category) {
            return static_cast<float>(parse_number(category).value_or(NAN));
        });
    std::vector<float> sizes(item_count());
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = scalar_at(i);
    return sizes;
}

std::vector<float> Field::map_categories(const std::function<float(const std::string&)>& value_of) const {
    std::vector<float> table(info.categories.size());
    std::transform(info.categories.begin(), info.categories.end(), table.begin(), value_of);
    std::vector<float> found(item_count(), NAN);
    for (std::size_t i = 0; i < found.size() && !table.empty(); ++i)
        found[i] = table[static_cast<std::size_t>(values[i])];
    return found;
}

Field Field::gathered_scalars(const std::vector<std::uint32_t>& indices, bool on_cells) const {
    Buffer<float> found(indices.size());
    for_each_item(found.size(), [&](std::size_t i) { found[i] = scalar_at(indices[i]); });
    Field field = of(info.name, std::move(found), 1, on_cells);
    if (width() == 1) field.info.kind = info.kind;
    return field;
}

Field Field::gathered(std::span<const std::uint32_t> indices) const {
    const std::size_t components = width();
    Field field = with_values(*this, [&]<class T>(const SharedArray<T>& all) {
        Buffer<T> found(indices.size() * components);
        for_each_item(indices.size(), [&](std::size_t i) {
            for (std::size_t c = 0; c < components; ++c)
                found[i * components + c] = all[indices[i] * components + c];
        });
        return field_from(info.name, std::move(found), components, info.on_cells);
    });
    field.info.take_meaning_of(info);
    return field;
}

std::pair<std::string, int> component_named(const std::string& name) {
    const bool fits = (name.size() == 1 || (name.size() > 2 && name[name.size() - 2] == '.')) &&
                      name.back() >= 'x' && name.back() <= 'z';
    if (!fits) return {"", -1};
    return {name.substr(0, std::max<std::size_t>(name.size(), 2) - 2), name.back() - 'x'};
}

}  // namespace oscar::inline stage
