#include "stage/data/wide_values.hpp"

#include <algorithm>
#include <cfloat>

namespace oscar::inline stage {
namespace {

/// Well below FLT_MAX, so that sums and differences do not overflow.
constexpr double max_safe_float = 1e37;

/// The deleter of the owner of a wide field's floats, where `std::get_deleter` finds it.
struct WideValues {
    SharedArray<float> floats;
    SharedArray<double> doubles;

    void operator()(const void* /*nothing*/) const {}
};

bool is_beyond_floats(double number) {
    const double size = std::abs(number);
    return (size > max_safe_float && size < infinity) || (size > 0 && size < FLT_MIN);
}

/// Whether the range holds fewer than about 10,000 distinct floats.
bool is_narrow(const Range& range) {
    return !range.empty() && range.high - range.low < std::max(-range.low, range.high) / 1024;
}

bool loses_digits(const Field& rounded, const std::vector<double>& values) {
    for (std::size_t c = 0; c < rounded.width(); ++c) {
        const Range& range = rounded.info.components[c];
        for (std::size_t i = is_narrow(range) ? c : values.size(); i < values.size(); i += rounded.width()) {
            if (std::abs(values[i] - rounded.values[i]) > 0) return true;
        }
    }
    // Large whole numbers are mostly ids.
    const auto is_large = [](const Range& range) { return std::max(-range.low, range.high) >= 0x1p24; };
    const auto is_no_id = [](double value) { return value > std::floor(value) || std::abs(value) > 0x1p64; };
    return std::ranges::any_of(rounded.info.components, is_large) && std::ranges::none_of(values, is_no_id);
}

Field wide_field(std::string name, std::vector<double> values, std::size_t width, bool on_cells) {
    Field field{.info = {.name = std::move(name), .on_cells = on_cells}};
    field.info.components.resize(width);
    std::vector<float> floats(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        field.info.components[i % width].add(values[i]);
        floats[i] = static_cast<float>(
            std::isinf(values[i]) ? values[i] : std::clamp(values[i], -max_safe_float, max_safe_float));
    }
    const WideValues both{std::move(floats), std::move(values)};
    field.values = SharedArray<float>(both.floats, std::shared_ptr<const void>(nullptr, both));
    const FieldValues exact(field);
    for (std::size_t item = 0; item < field.values.size() / width; ++item)
        field.info.range.add(exact.scalar_at(item));
    return field;
}

}  // namespace

const SharedArray<double>* wide_values(const Field& field) {
    // A view of some of the floats has the same owner, but the doubles are not its own.
    const auto* wide = std::get_deleter<WideValues>(field.values.owner());
    return wide != nullptr && wide->floats.is_same_array(field.values) ? &wide->doubles : nullptr;
}

std::vector<double> doubles_of(const Field& field) {
    return with_values(field,
                       [](const auto& values) { return std::vector<double>(values.begin(), values.end()); });
}

Field field_from(std::string name, std::vector<double> values, std::size_t width, bool on_cells) {
    if (std::ranges::none_of(values, is_beyond_floats)) {
        Field rounded = Field::of(name, std::vector<float>(values.begin(), values.end()), width, on_cells);
        if (!loses_digits(rounded, values)) return rounded;
    }
    return wide_field(std::move(name), std::move(values), width, on_cells);
}

Field field_from_rounded(std::string name, std::vector<double> values, std::size_t width, bool on_cells) {
    return std::ranges::any_of(values, is_beyond_floats)
               ? wide_field(std::move(name), std::move(values), width, on_cells)
               : Field::of(std::move(name), std::vector<float>(values.begin(), values.end()), width,
                           on_cells);
}

double as_float_if_fits(double number) {
    return is_beyond_floats(number) ? number : static_cast<float>(number);
}

bool suits_floats(const Range& range) {
    return range.empty() || !(is_beyond_floats(range.low) || is_beyond_floats(range.high) ||
                              (range.low < range.high && is_narrow(range)));
}

double FieldValues::scalar_at(std::size_t item) const {
    if (width_ == 1) return (*this)[item];
    double size = 0;
    for (std::size_t at = item * width_; at < (item + 1) * width_; ++at)
        size = is_wide() ? std::hypot(size, (*this)[at]) : size + (*this)[at] * (*this)[at];
    return is_wide() ? size : static_cast<float>(std::sqrt(size));
}

Field scalars_of(const Field& field) {
    const FieldValues values(field);
    if (field.width() == 1 && field.info.categories.empty()) return field;
    if (!values.is_wide()) return Field::of(field.info.name, field.numbers(), 1, field.info.on_cells);
    std::vector<double> sizes(field.values.size() / field.width());
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = values.scalar_at(i);
    return field_from(field.info.name, std::move(sizes), 1, field.info.on_cells);
}

Field rearranged(const Field& field, const std::vector<std::size_t>& order,
                 const std::vector<float>& factors) {
    return with_values(field, [&]<class T>(const SharedArray<T>& old) {
        std::vector<T> values;
        values.reserve(old.size() / field.width() * order.size());
        for (std::size_t at = 0; at < old.size(); at += field.width()) {
            for (std::size_t c = 0; c < order.size(); ++c)
                values.push_back(old[at + order[c]] * (factors.empty() ? 1 : factors[c]));
        }
        return field_from(field.info.name, std::move(values), order.size(), field.info.on_cells);
    });
}

}  // namespace oscar::inline stage
