#include "geometry/cuts/cut.hpp"

#include "geometry/meshes/averaging.hpp"
#include "geometry/meshes/subset.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// `item_of` gives the field's item for an old point.
Field interpolated_on(const Cut& cut, const Field& field, const auto& item_of) {
    const std::size_t width = field.width();
    const std::size_t kept = cut.kept_points.size();
    const bool is_blended = !field.info.is_discrete() || field.info.kind == FieldKind::color;
    Field made = with_values(field, [&]<class T>(const SharedArray<T>& old) {
        Buffer<T> values(cut.points.size() * width);
        for_each_item(cut.points.size(), [&](std::size_t i) {
            const EdgePoint edge =
                i < kept ? EdgePoint{cut.kept_points[i], cut.kept_points[i], 0} : cut.edge_points[i - kept];
            const T* const from = &old[item_of(edge.from) * width];
            const T* const to = &old[item_of(edge.to) * width];
            T* const out = &values[i * width];
            if (is_blended && edge.weight != 0) {
                for (std::size_t c = 0; c < width; ++c) out[c] = from[c] + (to[c] - from[c]) * edge.weight;
            } else {
                const T* const nearer = edge.weight <= 0.5F ? from : to;
                for (std::size_t c = 0; c < width; ++c) out[c] = nearer[c];
            }
        });
        return field_from(field.info.name, std::move(values), width);
    });
    made.info.take_meaning_of(field.info);
    return made;
}

}  // namespace

Field Cut::values_of(const Field& field) const {
    return field.info.on_cells ? field.gathered(source_cells)
                               : interpolated_on(*this, field, std::identity());
}

std::vector<Field> Cut::averaged_values_of(const CellMesh& source, std::span<const Field> fields) const {
    if (fields.empty()) return {};
    Marks marks(source.point_count());
    for_each_item(edge_points.size(), [&](std::size_t i) {
        marks.set(edge_points[i].from);
        marks.set(edge_points[i].to);
    });
    const Subset ends(std::move(marks));
    std::vector<Field> means = means_at(source, fields, ends);
    for (Field& field : means)
        field = interpolated_on(*this, field, [&](std::uint32_t point) { return ends.index_of(point); });
    return means;
}

CellMesh Cut::applied_to(const CellMesh& source) const {
    CellMesh made{{source.origin, points}, cells};
    if (points.empty()) return made;
    for (const Field& field : source.fields) made.fields.push_back(values_of(field));
    std::ranges::stable_partition(made.fields, [](const Field& field) { return !field.info.on_cells; });
    return made;
}

}  // namespace oscar::geometry
