#include "stage/data/field.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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
std::size_t add_in_lanes(const SharedArray<float>& values, std::vector<Range>& components) {
    constexpr std::size_t lanes = 12;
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

}  // namespace

Field Field::of(std::string name, SharedArray<float> values, std::size_t components, bool on_cells) {
    Field field{.info = {.name = std::move(name), .on_cells = on_cells}, .values = std::move(values)};
    field.info.components.resize(components);
    const SharedArray<float>& all = field.values;
    const std::size_t count = all.size() / components;
    for (std::size_t i = add_in_lanes(all, field.info.components); i < all.size(); ++i)
        field.info.components[i % components].add(all[i]);
    field.info.range = field.info.components[0];
    if (components == 1) return field;
    Range squares;
    for (std::size_t item = 0; item < count; ++item)
        squares.add(squared_length(&all[item * components], components));
    field.info.range = squares.empty() ? squares
                                       : Range{static_cast<float>(std::sqrt(squares.low)),
                                               static_cast<float>(std::sqrt(squares.high))};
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
    std::vector<float> found(indices.size());
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = scalar_at(indices[i]);
    Field field = of(info.name, std::move(found), 1, on_cells);
    if (width() == 1) field.info.kind = info.kind;
    return field;
}

Field Field::gathered(const std::vector<std::uint32_t>& indices) const {
    const std::size_t components = width();
    Field field = with_values(*this, [&]<class T>(const SharedArray<T>& all) {
        std::vector<T> found(indices.size() * components);
        for (std::size_t i = 0; i < indices.size(); ++i)
            std::copy_n(&all[indices[i] * components], components, &found[i * components]);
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
