#include "geometry/meshes/averaging.hpp"

#include <cmath>
#include <variant>

#include "geometry/meshes/corner_scatter.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// Of some items of a field, one that has the commonest value. Of equally common values, the least wins.
std::uint32_t commonest(const Field& field, std::span<const std::uint32_t> items) {
    const auto value_of = [&, width = field.width()](std::uint32_t item) {
        return field.values[item * width];
    };
    std::uint32_t best = items.empty() ? 0 : items[0];
    std::ptrdiff_t most = 0;
    for (const std::uint32_t item : items) {
        const std::ptrdiff_t count = std::ranges::count(items, value_of(item), value_of);
        if (2 * count > std::ssize(items)) return item;
        if (count > most || (count == most && value_of(item) < value_of(best))) best = item;
        most = std::max(most, count);
    }
    return best;
}

Field commonest_at_points(const CellMesh& geometry, const Field& field) {
    const CellsAround around = CornerScatter(geometry).cells_around();
    Field found = field.gathered(
        array_of(geometry.point_count(), [&](std::size_t point) { return commonest(field, around[point]); }));
    found.info.on_cells = false;
    return found;
}

/// Sums a field's values at points.
template <class T>
class PointSums {
public:
    PointSums(const FieldInfo& info, const SharedArray<T>& values, std::size_t points)
        : info_(&info),
          values_(values.data()),
          width_(info.components.size()),
          sums_(array_filled<T>(points * width_, 0)),
          counts_(array_filled<std::uint32_t>(points, 0)) {}

    void add(std::span<const CellCorner> corners) {
        if (width_ == 1) return add_as<1>(corners);
        if (width_ == 3) return add_as<3>(corners);
        add_as<0>(corners);
    }

    Field means() {
        for_each_item(counts_.size(), [&](std::size_t point) {
            const std::span<T> sum(&sums_[point * width_], width_);
            const T count = counts_[point] > 0 ? static_cast<T>(counts_[point]) : NAN;
            for (T& component : sum) component /= count;
            if (info_->kind != FieldKind::direction) return;
            const T length = std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), T{0}));
            for (T& component : sum) component /= length > 0 ? length : 1;
        });
        counts_ = {};
        return field_from(info_->name, std::move(sums_), width_);
    }

private:
    /// A `Width` of 0 stands for any.
    template <std::size_t Width>
    void add_as(std::span<const CellCorner> corners) {
        const std::size_t width = Width != 0 ? Width : width_;
        for (const auto [point, cell] : corners) {
            const T* const value = values_ + cell * width;
            if (std::isnan(*value)) continue;
            ++counts_[point];
            T* const sum = &sums_[point * width];
#pragma GCC unroll 3
            for (std::size_t c = 0; c < width; ++c) sum[c] += value[c];
        }
    }

    const FieldInfo* info_;
    const T* values_;
    std::size_t width_;
    Buffer<T> sums_;
    Buffer<std::uint32_t> counts_;
};

std::vector<Field> means_by(const CornerScatter& scatter, std::span<const Field> fields) {
    using AnySums = std::variant<PointSums<float>, PointSums<double>>;
    std::vector<AnySums> all;
    for (const Field& field : fields)
        all.push_back(with_values(field, [&](const auto& values) {
            return AnySums(PointSums(field.info, values, scatter.point_count()));
        }));
    scatter.run([&](std::span<const CellCorner> corners) {
        for (AnySums& one : all) std::visit([&](auto& sums) { sums.add(corners); }, one);
    });
    std::vector<Field> means(all.size());
    std::ranges::transform(all, means.begin(), [](AnySums& one) {
        return std::visit([](auto& sums) { return sums.means(); }, one);
    });
    return means;
}

}  // namespace

Field on_points(const CellMesh& geometry, const Field& field) {
    if (!field.info.on_cells) return field;
    if (field.info.is_discrete() && field.item_count() > 0) return commonest_at_points(geometry, field);
    return means_by(CornerScatter(geometry), {&field, 1})[0];
}

std::vector<Field> means_at(const CellMesh& geometry, std::span<const Field> fields, const Subset& points) {
    return means_by(CornerScatter(geometry, &points), fields);
}

}  // namespace oscar::geometry
