#include "classes/common/conversions.hpp"
#include "classes/common/modeler.hpp"
#include "classes/shapes/procedural_shape.hpp"
#include "geometry/meshes/hull.hpp"
#include "geometry/shapes/shapes.hpp"

namespace oscar::classes {
namespace {

class BoxShape final : public Shape {
public:
    static constexpr const char* class_name = "BOX";

    void fill_instance(Instance& instance, bool /*actor_has_color*/) const override {
        instance.geometry.source = geometry::BoxSource{size().xyz};
    }
    Bounds extent() const override { return {size().xyz / -2.0, size().xyz / 2.0}; }

    Bounds transformed_bounds(const Mat4& transform) const override {
        return extent().transformed(transform);
    }

    Slot<Extents> size;
};

class Plane final : public Shape {
public:
    static constexpr const char* class_name = "PLANE";

    void fill_instance(Instance& instance, bool /*actor_has_color*/) const override {
        instance.geometry.source = geometry::DiscSource();
        instance.is_ground = true;
    }
    Bounds extent() const override { return {}; }
    Bounds transformed_bounds(const Mat4& /*transform*/) const override { return {}; }
};

class Hull final : public Shape {
public:
    static constexpr const char* class_name = "HULL";

    void set_points(const std::vector<Vec3>& given) {
        for (const Vec3& point : given) {
            if (glm::length(point) > max_geometry_size)
                throw Error("a point of a hull may be 1e13 from the origin at most");
        }
        geometry::convex_hull(given, static_cast<int>(given.size()));  // for its error
        points.set(given);
    }
    void fill_instance(Instance& instance, bool /*actor_has_color*/) const override {
        if (points().empty()) throw Error(description() + " has no `points=`").at(made_at());
        instance.geometry.source = geometry::HullSource{points()};
    }
    Bounds extent() const override {
        Bounds bounds;
        for (const Vec3& point : points()) bounds.add(point);
        return bounds;
    }

    Slot<std::vector<Vec3>> points;
};

}  // namespace

void declare_simple_shapes(Director& director) {
    ClassBuilder<BoxShape>(director, "SHAPE", "A box, centred on the origin.")
        .slot("size", &BoxShape::size, "Its edges along x, y and z.", length_options);
    const ClassBuilder<Plane> plane(director, "SHAPE",
                                    "An endless plane through the origin that faces y, and is solid below.");
    ClassBuilder<Hull>(director, "SHAPE", "The smallest convex solid around some points.")
        .slot("points", &Hull::points, &Hull::points, &Hull::set_points,
              "At least four, not all in one plane.");
}

}  // namespace oscar::classes
