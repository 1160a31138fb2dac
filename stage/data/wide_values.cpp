#include "stage/data/wide_values.hpp"

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <cstring>
#include <optional>

#include "base/for_each_block.hpp"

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

/// Doubles at any address.
class PackedDoubles {
public:
    explicit PackedDoubles(std::string_view bytes) : bytes_(bytes) {}
    explicit PackedDoubles(const SharedArray<double>& values)
        : bytes_(reinterpret_cast<const char*>(values.data()), values.bytes()) {}

    std::size_t size() const { return bytes_.size() / sizeof(double); }
    double operator[](std::size_t index) const {
        double value = 0;
        std::memcpy(&value, bytes_.data() + index * sizeof(double), sizeof(double));
        return value;
    }

private:
    std::string_view bytes_;
};

/// Gives nothing if a value is beyond floats.
std::optional<Field> rounded_field(const std::string& name, PackedDoubles values, std::size_t width,
                                   bool on_cells) {
    Buffer<float> floats(values.size());
    std::atomic<bool> fits = true;
    for_each_block(values.size(), [&](Block block) {
        // Only a value that is 0, tiny or huge as a float needs a closer look.
        unsigned is_extreme = 0;
        for (std::size_t i = block.begin; i < block.end; ++i) {
            const auto rounded = static_cast<float>(values[i]);
            floats[i] = rounded;
            is_extreme |= static_cast<unsigned>(std::abs(rounded) <= FLT_MIN) |
                          static_cast<unsigned>(std::abs(rounded) > max_safe_float / 2);
        }
        for (std::size_t i = block.begin; is_extreme != 0 && i < block.end; ++i) {
            if (is_beyond_floats(values[i])) fits = false;
        }
    });
    return fits ? std::optional(Field::of(name, std::move(floats), width, on_cells)) : std::nullopt;
}

bool loses_digits(const Field& rounded, PackedDoubles values) {
    const std::size_t width = rounded.width();
    for (std::size_t c = 0; c < width; ++c) {
        const auto differs = [&](std::size_t item) {
            return std::abs(values[item * width + c] - rounded.values[item * width + c]) > 0;
        };
        if (is_narrow(rounded.info.components[c]) && any_item(values.size() / width, differs)) return true;
    }
    // Large whole numbers are mostly ids.
    const auto is_large = [](const Range& range) { return std::max(-range.low, range.high) >= 0x1p24; };
    const auto is_no_id = [&](std::size_t i) {
        return values[i] > std::floor(values[i]) || std::abs(values[i]) > 0x1p64;
    };
    return std::ranges::any_of(rounded.info.components, is_large) && !any_item(values.size(), is_no_id);
}

Field wide_field(std::string name, const SharedArray<double>& values, std::size_t width, bool on_cells) {
    Field field{.info = {.name = std::move(name), .on_cells = on_cells}};
    field.info.components.resize(width);
    Buffer<float> floats(values.size());
    for_each_item(values.size(), [&](std::size_t i) {
        floats[i] = static_cast<float>(
            std::isinf(values[i]) ? values[i] : std::clamp(values[i], -max_safe_float, max_safe_float));
    });
    const WideValues both{std::move(floats), values};
    field.values = SharedArray<float>(both.floats, std::shared_ptr<const void>(nullptr, both));
    const auto measure = [&, exact = FieldValues(field)](Block block) {
        FieldInfo own{.components = std::vector<Range>(width)};
        for (std::size_t item = block.begin; item < block.end; ++item) {
            for (std::size_t c = 0; c < width; ++c) own.components[c].add(values[item * width + c]);
            own.range.add(exact.scalar_at(item));
        }
        return own;
    };
    for (const FieldInfo& own : map_blocks(values.size() / width, measure)) field.info.add_ranges_of(own);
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

Field field_from(std::string name, const SharedArray<double>& values, std::size_t width, bool on_cells) {
    std::optional<Field> rounded = rounded_field(name, PackedDoubles(values), width, on_cells);
    if (rounded && !loses_digits(*rounded, PackedDoubles(values))) return std::move(*rounded);
    return wide_field(std::move(name), values, width, on_cells);
}

Field field_from_packed(std::string name, std::string_view doubles, std::size_t width, bool on_cells) {
    const PackedDoubles values(doubles);
    if (std::optional<Field> rounded = rounded_field(name, values, width, on_cells);
        rounded && !loses_digits(*rounded, values))
        return std::move(*rounded);
    Buffer<double> copy(values.size());
    for_each_item(copy.size(), [&](std::size_t i) { copy[i] = values[i]; });
    return wide_field(std::move(name), std::move(copy), width, on_cells);
}

Field field_from_rounded(std::string name, const SharedArray<double>& values, std::size_t width,
                         bool on_cells) {
    std::optional<Field> rounded = rounded_field(name, PackedDoubles(values), width, on_cells);
    return rounded ? std::move(*rounded) : wide_field(std::move(name), values, width, on_cells);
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
    if (!values.is_wide() && !field.info.categories.empty())
        return Field::of(field.info.name, field.numbers(), 1, field.info.on_cells);
    return with_values(field, [&]<class T>(const SharedArray<T>& /*all*/) {
        Buffer<T> sizes(field.item_count());
        for_each_item(sizes.size(), [&](std::size_t i) { sizes[i] = static_cast<T>(values.scalar_at(i)); });
        return field_from(field.info.name, std::move(sizes), 1, field.info.on_cells);
    });
}

Field rearranged(const Field& field, const std::vector<std::size_t>& order,
                 const std::vector<float>& factors) {
    return with_values(field, [&]<class T>(const SharedArray<T>& old) {
        Buffer<T> values(field.item_count() * order.size());
        for_each_item(field.item_count(), [&, width = field.width()](std::size_t item) {
            for (std::size_t c = 0; c < order.size(); ++c)
                values[item * order.size() + c] =
                    old[item * width + order[c]] * (factors.empty() ? 1 : factors[c]);
        });
        return field_from(field.info.name, std::move(values), order.size(), field.info.on_cells);
    });
}

}  // namespace oscar::inline stage
