#include "classes/cast/modeler.hpp"
#include "classes/conversions.hpp"
#include "director/objects/class_builder.hpp"
#include "stage/geometry/geometry.hpp"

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
        instance.geometry.source = {"cylinder", {radius(), height()}};
    }
    Bounds extent() const override {
        const Vec3 half(radius(), height() / 2, radius());
        return {-half, half};
    }

    Slot<double> radius{0.5};
    Slot<double> height{1};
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
        .slot("height", &Cylinder::height, "Its length along y.", length);
}

}  // namespace oscar
