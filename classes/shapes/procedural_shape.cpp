#include "classes/shapes/procedural_shape.hpp"

#include <fmt/core.h>

#include "geometry/modelling/polygons.hpp"

namespace oscar::inline director {

std::optional<classes::ShapePoint> Convert<classes::ShapePoint>::from(const Value& value) {
    if (const auto point = Convert<Vec3>::from(value)) return classes::ShapePoint{*point};
    const auto flat = Convert<Vec2>::from(value);
    return flat ? std::optional(classes::ShapePoint{Vec3(*flat, 0), true}) : std::nullopt;
}

Value Convert<classes::ShapePoint>::to(Heap& heap, const classes::ShapePoint& item) {
    return item.is_flat ? to_value(heap, Vec2(item.xyz)) : to_value(heap, item.xyz);
}

std::optional<classes::ShapeLoops> Convert<classes::ShapeLoops>::from(const Value& value) {
    const auto one = Convert<classes::ShapePoints>::from(value);
    const auto loops = one && !one->empty() ? std::optional(std::vector(1, *one))
                                            : Convert<std::vector<classes::ShapePoints>>::from(value);
    if (!loops ||
        std::ranges::any_of(*loops, [](const classes::ShapePoints& loop) { return loop.size() < 3; }))
        return std::nullopt;
    return classes::ShapeLoops{*loops};
}

Value Convert<classes::ShapeLoops>::to(Heap& heap, const classes::ShapeLoops& item) {
    return to_value(heap, item.each);
}

}  // namespace oscar::inline director

namespace oscar::classes {

std::vector<Vec3> to_points_3d(const ShapePoints& points) {
    std::vector<Vec3> positions(points.size());
    std::ranges::transform(points, positions.begin(), &ShapePoint::xyz);
    return positions;
}

void ProceduralShape::fill_instance(Instance& instance, bool /*actor_has_color*/) const {
    instance.geometry.source = source();
}

void ProceduralShape::require(bool condition, const std::string& problem) const {
    if (!condition) throw Error(description() + " " + problem).at(made_at());
}

void ProceduralShape::require_nested(const std::vector<geometry::Loop>& loops) const {
    if (loops == nested_) return;
    require(!geometry::do_loops_cross(loops),
            "has an outline or holes that cross; a DIFFERENCE can cut such a shape");
    const std::vector<std::vector<std::size_t>> around = geometry::enclosing_loops(loops, 0.5);
    for (std::size_t hole = 1; hole < loops.size(); ++hole)
        require(geometry::signed_area(loops[hole]) == 0 || around[hole] == std::vector<std::size_t>{0},
                "has a hole outside its outline, or in another hole");
    nested_ = loops;
}

std::vector<Vec2> ProceduralShape::to_points_2d(const ShapePoints& points, const char* slot) const {
    std::vector<Vec2> flat(points.size());
    std::ranges::transform(points, flat.begin(), [](const ShapePoint& point) { return Vec2(point.xyz); });
    require(std::ranges::all_of(points, [](const ShapePoint& point) { return point.xyz.z == 0; }),
            fmt::format("wants two numbers for each point of `{}=`", slot));
    return flat;
}

}  // namespace oscar::classes
