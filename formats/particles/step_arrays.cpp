#include "formats/particles/step_arrays.hpp"

#include <cfloat>

#include "formats/particles/dialects.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

/// Rounds numbers into every `stride`th float. Returns whether they could be part of a field that
/// `field_from` makes wide, by a wide margin: one that spans little beside its size, or has a huge or a tiny
/// number.
bool round_column(std::span<const double> numbers, float* floats, std::size_t stride) {
    double low = infinity;
    double high = -infinity;
    double worst_error = 0;
    bool has_tiny = false;
    for (const double number : numbers) {
        const auto rounded = static_cast<float>(number);
        *floats = rounded;
        floats += stride;
        low = std::min(low, number);
        high = std::max(high, number);
        worst_error = std::max(worst_error, std::abs(number - rounded));
        if (std::abs(rounded) <= FLT_MIN) has_tiny = has_tiny || number != 0;
    }
    const double size = std::max(-low, high);
    return has_tiny || size >= 0x1p23 || (worst_error > 0 && high - low < size / 512);
}

}  // namespace

void PointArray::put(const Block& rows, std::vector<Vec3> positions) {
    Bounds bounds;
    double poison = 0;  // any infinity makes it NaN
    Vec3f* next = points_.data() + rows.begin;
    for (const Vec3& position : positions) {
        *next++ = position;
        bounds.add(position);
        poison += 0 * (position.x + position.y + position.z);
    }
    Part& part = parts_[rows.number] = {bounds, poison == 0};
    if (needs_no_origin(bounds)) is_near_zero_ = true;
    if (!is_near_zero_) part.exact = std::move(positions);
}

PointSet PointArray::finish(const Extent& extent) {
    Bounds all;
    for (const Part& part : parts_) all.add(part.bounds);
    PointSet whole{origin_for(all)};
    for_each_index(whole.origin != Vec3(0) ? parts_.size() : 0, [&](std::size_t block) {
        Vec3f* next = points_.data() + blocks_.all()[block].rows.begin;
        for (const Vec3& position : parts_[block].exact) *next++ = position - whole.origin;
    });
    whole.points = blocks_.without_gaps(std::move(points_));
    if (!std::ranges::all_of(std::exchange(parts_, {}), &Part::is_finite))
        check_finite_positions(whole, extent);
    return whole;
}

void NumberArray::put(const Block& rows, std::span<const std::span<const double>> columns) {
    bool may_be_wide = false;
    for (std::size_t c = 0; c < width_ && rows.size() > 0; ++c)
        may_be_wide = round_column(columns[c], &floats_[rows.begin * width_ + c], width_) || may_be_wide;
    if (!may_be_wide) return;
    std::vector<double>& exact = exact_[rows.number];
    exact.resize(rows.size() * width_);
    for (std::size_t c = 0; c < width_; ++c) {
        for (std::size_t row = 0; row < rows.size(); ++row) exact[row * width_ + c] = columns[c][row];
    }
}

Field NumberArray::finish(std::string name) {
    if (std::ranges::all_of(exact_, &std::vector<double>::empty))
        return Field::of(std::move(name), blocks_.without_gaps(std::move(floats_), width_), width_);
    Buffer<double> doubles(floats_.size());
    for_each_index(exact_.size(), [&](std::size_t block) {
        const Block& rows = blocks_.all()[block].rows;
        double* const own = doubles.data() + rows.begin * width_;
        if (exact_[block].empty())
            std::copy_n(floats_.data() + rows.begin * width_, rows.size() * width_, own);
        std::ranges::copy(std::exchange(exact_[block], {}), own);
    });
    floats_ = Buffer<float>();
    return field_from(std::move(name), blocks_.without_gaps(std::move(doubles), width_), width_);
}

}  // namespace oscar::formats
