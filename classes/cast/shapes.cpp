#include "classes/cast/modeler.hpp"
#include "classes/conversions.hpp"
#include "director/objects/class_builder.hpp"
#include "stage/geometry/hull.hpp"

namespace oscar {
namespace {

class BoxShape final : public Shape {
public:
    static constexpr const char* class_name = "BOX";

    void dress(Instance& instance, bool /*actor_has_color*/) const override {
        instance.geometry.source = {"box", {size().xyz.x, size().xyz.y, size().xyz.z}};
    }
    Bounds extent() const override { return {size().xyz / -2.0, size().xyz / 2.0}; }

    Slot<Extents> size;
};

class Sphere final : public Shape {
public:
    static constexpr const char* class_name = "SPHERE";

    void dress(Instance& instance, bool /*actor_has_color*/) const override {
        instance.geometry.source = {"sphere", {radius()}};
    }
    Bounds extent() const override { return {Vec3(-radius()), Vec3(radius())}; }

    Slot<double> radius{0.5};
};

class Cylinder final : public Shape {
public:
    static constexpr const char* class_name = "CYLINDER";

    void dress(Instance& instance, bool /*actor_has_color*/) const override {
        instance.geometry.source = {"cylinder", {radius(), height(), inner_radius()}};
        if (inner_radius() > 0 && inner_radius() >= radius())
            throw Error("the `inner_radius` of " + description() + " must be less than its `radius`")
                .at(made_at());
    }
    Bounds extent() const override {
        const Vec3 half(radius(), height() / 2, radius());
        return {-half, half};
    }

    Slot<double> radius{0.5};
    Slot<double> height{1};
    Slot<double> inner_radius;
};

class Capsule final : public Shape {
public:
    static constexpr const char* class_name = "CAPSULE";

    void dress(Instance& instance, bool /*actor_has_color*/) const override {
        instance.geometry.source = {"capsule", {radius(), height()}};
    }
    Bounds extent() const override {
        return Bounds{{0, -height() / 2, 0}, {0, height() / 2, 0}}.grown(radius());
    }

    Slot<double> radius{0.25};
    Slot<double> height{0.5};
};

class Plane final : public Shape {
public:
    static constexpr const char* class_name = "PLANE";

    void dress(Instance& instance, bool /*actor_has_color*/) const override {
        instance.geometry.source = {"disc", {1}};
        instance.is_ground = true;
    }
    Bounds extent() const override { return {}; }
};

class Hull final : public Shape {
public:
    static constexpr const char* class_name = "HULL";

    void set_points(const std::vector<Vec3>& given) {
        for (const Vec3& point : given) {
            if (glm::length(point) > largest_size)
                throw Error("a point of a hull may be 1e13 from the origin at most");
        }
        convex_hull(given, static_cast<int>(given.size()));  // for its error
        points.set(given);
    }
    void dress(Instance& instance, bool /*actor_has_color*/) const override {
        if (points().empty()) throw Error(description() + " has no `points=`").at(made_at());
        instance.geometry.source = {"hull", {&points()[0].x, &points()[0].x + 3 * points().size()}};
    }
    Bounds extent() const override {
        Bounds bounds;
        for (const Vec3& point : points()) bounds.add(point);
        return bounds;
    }

    Slot<std::vector<Vec3>> points;
};

Bounds bounds_of(Shape& shape) {
    return shape.extent();
}

}  // namespace

void declare_shapes(Director& director) {
    const SlotOptions length{.limits = Limits{0, largest_size}};
    ClassBuilder<Shape>(director, "OBJECT", "What modelers that do not change by themselves share.")
        .method("bounds?", &bounds_of, "(xmin, xmax, ymin, ymax, zmin, zmax), in its own coordinates.");
    ClassBuilder<BoxShape>(director, "SHAPE", "A box, centred on the origin.")
        .slot("size", &BoxShape::size, "Its edges along x, y and z.", length);
    ClassBuilder<Sphere>(director, "SHAPE", "A sphere, centred on the origin.")
        .slot("radius", &Sphere::radius, "Its radius.", length);
    ClassBuilder<Cylinder>(director, "SHAPE", "A cylinder along y, centred on the origin.")
        .slot("radius", &Cylinder::radius, "Its radius.", length)
        .slot("height", &Cylinder::height, "Its length along y.", length)
        .slot("inner_radius", &Cylinder::inner_radius,
              "That of a hole along it, which makes it a tube or a ring.", length);
    ClassBuilder<Capsule>(director, "SHAPE", "A cylinder along y with round ends, centred on the origin.")
        .slot("radius", &Capsule::radius, "Its radius.", length)
        .slot("height", &Capsule::height, "The length of its straight part.", length);
    const ClassBuilder<Plane> plane(director, "SHAPE",
                                    "An endless plane through the origin that faces y, and is solid below.");
    ClassBuilder<Hull>(director, "SHAPE", "The smallest convex solid around some points.")
        .slot("points", &Hull::points, &Hull::points, &Hull::set_points,
              "At least four, not all in one plane.");
}

}  // namespace oscar
