#include "liaisons/intake/inspection.hpp"

#include "base/numbers.hpp"
#include "stage/data/summary.hpp"

namespace oscar {
namespace {

Range tidied(const Range& range) {
    return range.empty()
               ? range
               : Range{as_written(static_cast<float>(range.low)), as_written(static_cast<float>(range.high))};
}

/// Kinds that are all numbers, as LAMMPS's types are, have the range of those.
Range range_of_kinds(const std::vector<std::string>& kinds) {
    Range range;
    for (const std::string& kind : kinds) {
        const std::optional<double> number = parse_number(kind);
        if (!number) return {};
        range.add(*number);
    }
    return range;
}

}  // namespace

void Inspection::describe(const Geometry& geometry) {
    const Summary summary = Summary::of(geometry);
    points = geometry.in_file ? geometry.in_file->points : summary.points;
    cells =
        geometry.in_file ? geometry.in_file->cells : (geometry.triangles ? geometry.triangles->size() : 0);
    box = geometry.cell;
    bounds = summary.bounds;
    for (int axis = 0; axis < 3 && !bounds.empty(); ++axis) {
        const Range near_origin =
            tidied({bounds.low[axis] - geometry.origin[axis], bounds.high[axis] - geometry.origin[axis]});
        bounds.low[axis] = geometry.origin[axis] + near_origin.low;
        bounds.high[axis] = geometry.origin[axis] + near_origin.high;
    }
    for (const FieldInfo& field : summary.field_infos) {
        fields.push_back({.name = field.name,
                          .on = field.on_cells ? "cell" : "point",
                          .components = field.components.size(),
                          .range = field.kinds.empty() ? tidied(field.range) : range_of_kinds(field.kinds),
                          .kinds = field.kinds});
    }
}

}  // namespace oscar
