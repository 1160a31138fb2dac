#include "stage/geometry/operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "stage/geometry/normals.hpp"

namespace oscar {
namespace {

const Field& field_of(const Geometry& geometry, const Operation& operation) {
    const Field* field = geometry.find_field(operation.words.at(0));
    if (field == nullptr) throw Error(fmt::format("this step has no field `{}`", operation.words[0]));
    return *field;
}

Geometry warp(Geometry geometry, const Field& field, float scale) {
    if (field.info.on_cells || field.width() > 3) {
        throw Error(
            fmt::format("cannot warp by `{}`: it takes a number or a vector on each point", field.info.name));
    }
    constexpr double no_creases = 360;
    const Shared<Vec3f> normals = field.width() == 1 ? with_normals(geometry, no_creases).normals : nullptr;
    std::vector<Vec3f> points = *geometry.points;
    for (std::size_t i = 0; i < points.size(); ++i) {
        Vec3f shift(0);
        std::copy_n(&(*field.values)[i * field.width()], field.width(), &shift.x);
        if (normals) shift = (*normals)[i] * shift.x;
        if (!std::isfinite(shift.x + shift.y + shift.z)) {
            throw Error(fmt::format("cannot warp by `{}`: it is not finite everywhere", field.info.name));
        }
        points[i] += scale * shift;
    }
    geometry.points = share(std::move(points));
    return geometry;
}

/// Makes `field` the only one, with one number for each item: `by_kind`'s, or its size.
Geometry show_only(Geometry geometry, Field field, const std::vector<float>& by_kind) {
    if (!by_kind.empty() || field.width() > 1) {
        std::vector<float> values(field.values->size() / field.width());
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] =
                by_kind.empty() ? field.size_at(i) : by_kind[static_cast<std::size_t>(field.size_at(i))];
        }
        field = Field::of(field.info.name, std::move(values), 1, field.info.on_cells);
    }
    geometry.fields = {std::move(field)};
    return geometry;
}

}  // namespace

Geometry apply(const Operation& operation, Geometry geometry) {
    if (geometry.points->empty()) return geometry;
    const std::vector<std::string>& words = operation.words;
    if (operation.name == "smooth") return with_normals(std::move(geometry), operation.numbers.at(0));
    if (operation.name == "spheres") {
        geometry.radius = static_cast<float>(operation.numbers.at(0));
        return geometry;
    }
    Field field = field_of(geometry, operation);
    if (operation.name == "warp")
        return warp(std::move(geometry), field, static_cast<float>(operation.numbers.at(0)));
    std::vector<float> by_kind;
    for (const std::string& kind : field.info.kinds) {
        const auto place = std::find(words.begin() + 1, words.end(), kind) - words.begin() - 1;
        by_kind.push_back(static_cast<float>(operation.name == "sort" ? static_cast<double>(place)
                                                                      : parse_number(kind).value_or(NAN)));
    }
    return show_only(std::move(geometry), std::move(field), by_kind);
}

std::vector<std::string> fields_used(const std::vector<Operation>& operations) {
    std::vector<std::string> names;
    for (const Operation& operation : operations) {
        if (!operation.words.empty()) names.push_back(operation.words[0]);
    }
    return names;
}

}  // namespace oscar
