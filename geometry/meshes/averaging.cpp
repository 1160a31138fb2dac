#include "geometry/meshes/averaging.hpp"

#include <cmath>
#include <variant>

#include "geometry/meshes/cell_loops.hpp"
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
        with_width([&](auto width) {
            // Where points are numbered at random, the time goes on waiting for their sums.
            constexpr std::size_t ahead = 24;
            for (std::size_t i = 0; i < corners.size(); ++i) {
                const std::size_t later = corners[std::min(i + ahead, corners.size() - 1)].point;
                __builtin_prefetch(&counts_[later]);
                __builtin_prefetch(&sums_[later * width]);
                add_cell(corners[i].cell, std::array{corners[i].point}, width);
            }
        });
    }

    void add(const Connectivity& mesh, Block cells) {
        with_width([&](auto width) {
            for_each_cell(mesh, cells,
                          [&](std::size_t cell, CornerList corners) { add_cell(cell, corners, width); });
        });
    }

    Field means() {
        for_each_block(counts_.size(), [&](Block points) {
            with_width([&](auto width) {
                for (std::size_t point = points.begin; point < points.end; ++point) divide(point, width);
            });
        });
        counts_ = Buffer<std::uint32_t>();
        return field_from(info_->name, std::move(sums_), width_);
    }

private:
    /// Gives the width as a constant, if it is a common one.
    [[gnu::flatten]] void with_width(const auto& work) const {
        if (width_ == 1) return work(std::integral_constant<std::size_t, 1>());
        if (width_ == 3) return work(std::integral_constant<std::size_t, 3>());
        work(width_);
    }

    void add_cell(std::size_t cell, const auto& points, std::size_t width) {
        const T* const value = values_ + cell * width;
        if (std::isnan(*value)) return;
        // A copy stays in registers, since no sum can overwrite it.
        const std::array<T, 3> first{value[0], width == 3 ? value[1] : 0, width == 3 ? value[2] : 0};
        for (const std::size_t point : points) {
            ++counts_[point];
            T* const sum = &sums_[point * width];
            if (width == 3) {
                // With all read before any is written, two are added at once.
                const std::array more{sum[0] + first[0], sum[1] + first[1], sum[2] + first[2]};
                sum[0] = more[0];
                sum[1] = more[1];
                sum[2] = more[2];
            } else {
                for (std::size_t c = 0; c < width; ++c) sum[c] += width == 1 ? first[0] : value[c];
            }
        }
    }

    void divide(std::size_t point, std::size_t width) {
        const std::span<T> sum(&sums_[point * width], width);
        const T count = counts_[point] > 0 ? static_cast<T>(counts_[point]) : NAN;
#pragma GCC unroll 3
        for (std::size_t c = 0; c < width; ++c) sum[c] /= count;
        if (info_->kind != FieldKind::direction) return;
        const T length = std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), T{0}));
        for (T& component : sum) component /= length > 0 ? length : 1;
    }

    const FieldInfo* info_;
    const T* values_;
    std::size_t width_;
    Buffer<T> sums_;
    Buffer<std::uint32_t> counts_;
};

std::vector<Field> means_on(const CellMesh& mesh, std::span<const Field> fields, const Subset* points) {
    const CornerScatter scatter(mesh, points);
    using AnySums = std::variant<PointSums<float>, PointSums<double>>;
    std::vector<AnySums> all;
    for (const Field& field : fields)
        all.push_back(with_values(field, [&](const auto& values) {
            return AnySums(PointSums(field.info, values, scatter.point_count()));
        }));
    const auto add = [&](const auto&... batch) {
        for (AnySums& one : all) std::visit([&](auto& sums) { sums.add(batch...); }, one);
    };
    scatter.run(add, [&](Block cells) { add(*mesh.cells, cells); });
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
    return means_on(geometry, {&field, 1}, nullptr)[0];
}

std::vector<Field> means_at(const CellMesh& geometry, std::span<const Field> fields, const Subset& points) {
    return means_on(geometry, fields, &points);
}

}  // namespace oscar::geometry
