#include "classes/common/modeler.hpp"

#include <numeric>

#include "base/numbers.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/modelling/solids.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::classes {

std::vector<std::size_t> places_in_list(const std::vector<std::string>& kinds, std::size_t list_size) {
    std::vector<std::size_t> in_order(kinds.size());
    std::iota(in_order.begin(), in_order.end(), 0);
    if (list_size <= kinds.size()) return in_order;
    const double first = std::ranges::count(kinds, "0") > 0 ? 0 : 1;
    std::vector<std::size_t> by_value;
    for (const std::string& kind : kinds) {
        const double place = parse_number(kind).value_or(NAN) - first;
        if (!(place >= 0 && place < static_cast<double>(list_size)) || place != std::floor(place))
            return in_order;
        by_value.push_back(static_cast<std::size_t>(place));
    }
    return by_value;
}

void Modeler::draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const {
    if (is_absent()) return;
    fill_instance(base, actor_has_color);
    const std::vector<Instance> extras = extra_instances(base, actor_has_color);
    instances.push_back(std::move(base));
    instances.insert(instances.end(), extras.begin(), extras.end());
}

Recipe Modeler::recipe() const {
    Instance drawn;
    fill_instance(drawn, true);
    return std::move(drawn.geometry);
}

namespace {

/// Queries the geometry store, and adds the shape's name and source location to its errors.
auto ask_store(const Shape& shape, auto query) {
    try {
        return (shape.director().service<geometry::GeometryStore>().*query)(shape.recipe());
    } catch (Error& error) {
        if (error.location.known() || error.kind != Error::Kind::plain) throw;
        throw Error(shape.description() + " cannot be made: " + error.message).at(shape.made_at());
    }
}

}  // namespace

std::shared_ptr<const Geometry> Shape::built() const {
    return ask_store(*this, &geometry::GeometryStore::build);
}

Bounds Shape::extent() const {
    const Digest key = ask_store(*this, &geometry::GeometryStore::key);
    if (!extent_ || extent_->first != key) extent_ = {key, transformed_bounds(Mat4(1))};
    return extent_->second;
}

Bounds Shape::transformed_bounds(const Mat4& transform) const {
    const GeometryPtr shape = built();
    const Mat3 rows = glm::transpose(Mat3(transform));
    const Vec3 margin = Vec3(glm::length(rows[0]), glm::length(rows[1]), glm::length(rows[2])) *
                        double{shape->sphere_radius()};
    Bounds bounds;
    for (std::size_t i = 0; i < shape->common().points.size(); ++i)
        bounds.add(transform_point(transform, shape->common().position(i)));
    return {bounds.low - margin, bounds.high + margin};
}

namespace {

Bounds bounds_of(Shape& shape) {
    return shape.extent();
}
double area_of(Shape& shape) {
    return geometry::surface_of(*shape.built()).area();
}
int triangles_of(Shape& shape) {
    return static_cast<int>(geometry::surface_of(*shape.built()).triangles.size());
}

std::optional<double> volume_of(Shape& shape) {
    geometry::Facets surface = geometry::surface_of(*shape.built());
    return geometry::face_outwards(surface) ? surface.volume() : std::nullopt;
}

}  // namespace

void declare_shape(Director& director) {
    ClassBuilder<Shape>(director, "OBJECT", "What modelers that do not change by themselves share.")
        .method("bounds?", &bounds_of, "(xmin, xmax, ymin, ymax, zmin, zmax), in its own coordinates.")
        .method("area?", &area_of, "The area of its triangles.")
        .method("volume?", &volume_of, "What its triangles enclose; nil if they are not closed.")
        .method("triangles?", &triangles_of, "How many triangles it is cut into.");
    IdleRules<Shape>(director).used_by_others(
        "no actor has it as its `modeler=`",
        "a shape is drawn by an actor, as in `ACTOR new! modeler= NAME;`");
}

}  // namespace oscar::classes
