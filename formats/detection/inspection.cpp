#include "formats/detection/inspection.hpp"

#include "base/numbers.hpp"
#include "stage/data/summary.hpp"

namespace oscar::formats {
namespace {

double without_float_noise(double number) {
    const auto narrow = static_cast<float>(number);
    return narrow == number ? shortest_decimal(narrow) : number;
}

/// The range of the category names if all are numbers, as LAMMPS's types are. Otherwise empty.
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

void Inspection::describe(const Summary& summary) {
    points = summary.in_file.points;
    cells = summary.in_file.cells;
    box = summary.cell;
    for (int axis = 0; axis < 3; ++axis) {
        bounds.low[axis] = without_float_noise(summary.bounds.low[axis]);
        bounds.high[axis] = without_float_noise(summary.bounds.high[axis]);
    }
    for (const FieldInfo& field : summary.field_infos) {
        fields.push_back({.name = field.name,
                          .on = field.on_cells ? "cell" : "point",
                          .components = field.components.size(),
                          .range = field.categories.empty() ? Range{without_float_noise(field.range.low),
                                                                    without_float_noise(field.range.high)}
                                                            : range_of_kinds(field.categories),
                          .kinds = field.categories});
    }
}

}  // namespace oscar::formats
