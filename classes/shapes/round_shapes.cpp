#include "classes/shapes/procedural_shape.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/shapes/shapes.hpp"

namespace oscar::classes {
namespace {

class RoundShape : public ProceduralShape {
public:
    static constexpr const char* class_name = "ROUND_SHAPE";

    Slot<double> sweep{360};
    Slot<bool> capped{true};

protected:
    /// Whether the shape is whole, for which physics may have an exact form. One that was given a sweep never
    /// counts as whole, so that it can be blended all the way to 360.
    bool is_whole() const { return sweep() == 360 && !sweep.is_set() && capped(); }
    ShapeSource revolved(geometry::RevolvedProfile curve) const {
        return geometry::RevolutionSource{std::move(curve), sweep(), capped()};
    }
    static Bounds cylinder_bounds(double radius, double height) {
        return {{-radius, -height / 2, -radius}, {radius, height / 2, radius}};
    }
};

class Sphere final : public RoundShape {
public:
    static constexpr const char* class_name = "SPHERE";

    ShapeSource source() const override {
        if (is_ball()) return geometry::SphereSource{radius()};
        return revolved(geometry::SphereProfile{radius(), arc()});
    }
    Bounds extent() const override { return is_ball() ? scene_bounds() : Shape::extent(); }
    Bounds scene_bounds() const override { return cylinder_bounds(radius(), 2 * radius()); }

    Slot<double> radius{0.5};
    Slot<Range> arc{Range{-90, 90}};

private:
    bool is_ball() const {
        return sweep() == 360 && arc() == Range{-90, 90} && !sweep.is_set() && !arc.is_set();
    }
};

class Cylinder final : public RoundShape {
public:
    static constexpr const char* class_name = "CYLINDER";

    ShapeSource source() const override {
        const double hole = inner_radius();
        if (hole > 0 && hole >= radius())
            throw Error("the `inner_radius` of " + description() + " must be less than its `radius`")
                .at(made_at());
        if (is_whole()) return geometry::CylinderSource{radius(), height(), hole};
        const double top = height() / 2;
        geometry::Profile wall{.points = {{radius(), -top}, {radius(), top}}, .is_loop = hole > 0};
        if (hole > 0) wall.points.insert(wall.points.end(), {{hole, top}, {hole, -top}});
        return revolved(std::move(wall));
    }
    Bounds extent() const override { return sweep() == 360 ? scene_bounds() : Shape::extent(); }
    Bounds scene_bounds() const override { return cylinder_bounds(radius(), height()); }

    Slot<double> radius{0.5};
    Slot<double> height{1};
    Slot<double> inner_radius;
};

class Capsule final : public RoundShape {
public:
    static constexpr const char* class_name = "CAPSULE";

    ShapeSource source() const override {
        if (is_whole()) return geometry::CapsuleSource{radius(), height()};
        return revolved(geometry::CapsuleProfile{radius(), height()});
    }
    Bounds extent() const override { return sweep() == 360 ? scene_bounds() : Shape::extent(); }
    Bounds scene_bounds() const override { return cylinder_bounds(radius(), height() + 2 * radius()); }

    Slot<double> radius{0.25};
    Slot<double> height{0.5};
};

class Cone final : public RoundShape {
public:
    static constexpr const char* class_name = "CONE";

    ShapeSource source() const override {
        return revolved(
            geometry::Profile{.points = {{radius(), -height() / 2}, {top_radius(), height() / 2}}});
    }
    Bounds scene_bounds() const override {
        return cylinder_bounds(std::max(radius(), top_radius()), height());
    }

    Slot<double> radius{0.5};
    Slot<double> top_radius;
    Slot<double> height{1};
};

class Disk final : public RoundShape {
public:
    static constexpr const char* class_name = "DISK";

    ShapeSource source() const override {
        require(inner_radius() <= radius(), "has an `inner_radius` above its `radius`");
        return revolved(geometry::Profile{.points = {{radius(), 0}, {inner_radius(), 0}}});
    }
    Bounds scene_bounds() const override { return cylinder_bounds(radius(), 0); }

    Slot<double> radius{0.5};
    Slot<double> inner_radius;
};

class Torus final : public RoundShape {
public:
    static constexpr const char* class_name = "TORUS";

    ShapeSource source() const override {
        require(tube_radius() <= radius(),
                "has a `tube_radius` above its `radius`, so it would pass through itself");
        return revolved(geometry::TorusProfile{
            radius(), tube_radius(), {arc().low, std::min(arc().high, arc().low + 360)}});
    }
    Bounds scene_bounds() const override {
        return cylinder_bounds(radius() + tube_radius(), 2 * tube_radius());
    }

    Slot<double> radius{0.5};
    Slot<double> tube_radius{0.125};
    Slot<Range> arc{Range{0, 360}};
};

class Paraboloid final : public RoundShape {
public:
    static constexpr const char* class_name = "PARABOLOID";

    ShapeSource source() const override { return revolved(geometry::ParaboloidProfile{radius(), height()}); }
    Bounds scene_bounds() const override { return cylinder_bounds(radius(), height()); }

    Slot<double> radius{0.5};
    Slot<double> height{1};
};

class Hyperboloid final : public RoundShape {
public:
    static constexpr const char* class_name = "HYPERBOLOID";

    ShapeSource source() const override {
        require(waist() <= radius(), "has a `waist` above its `radius`");
        return revolved(geometry::HyperboloidProfile{radius(), height(), waist()});
    }
    Bounds scene_bounds() const override { return cylinder_bounds(radius(), height()); }

    Slot<double> radius{0.5};
    Slot<double> waist{0.25};
    Slot<double> height{1};
};

class Revolution final : public RoundShape {
public:
    static constexpr const char* class_name = "REVOLUTION";

    ShapeSource source() const override {
        require(profile().size() > 1, "needs two points or more in its `profile=`");
        geometry::Profile line{.is_loop = closed()};
        for (const Vec2& point : to_points_2d(profile(), "profile")) {
            require(point.x > -1e-9 * std::abs(point.y) - 1e-12, "has a radius below 0 in its `profile=`");
            line.points.emplace_back(std::max(point.x, 0.0), point.y);
        }
        return revolved(std::move(line));
    }

    Slot<ShapePoints> profile;
    Slot<bool> closed;
};

}  // namespace

void declare_round_shapes(Director& director) {
    constexpr const char* round = RoundShape::class_name;
    constexpr const char* along_y = "Its length along y.";
    ClassBuilder<RoundShape>(director, "SHAPE",
                             "What shapes that are turned about y share. They are centred on the origin.")
        .slot("sweep", &RoundShape::sweep, "How far round it goes, from z towards x.",
              {"degrees", Limits{0, 360}})
        .slot("capped", &RoundShape::capped, "Whether flat ends and walls close it, so that it is a solid.");
    ClassBuilder<Sphere>(director, round, "A sphere.")
        .slot("radius", &Sphere::radius, "Its radius.", length_options)
        .slot("arc", &Sphere::arc, "The latitudes between which it is kept.", {"degrees", Limits{-90, 90}});
    ClassBuilder<Cylinder>(director, round, "A cylinder along y.")
        .slot("radius", &Cylinder::radius, "Its radius.", length_options)
        .slot("height", &Cylinder::height, along_y, length_options)
        .slot("inner_radius", &Cylinder::inner_radius,
              "That of a hole along it, which makes it a tube or a ring.", length_options);
    ClassBuilder<Capsule>(director, round, "A cylinder along y with round ends.")
        .slot("radius", &Capsule::radius, "Its radius.", length_options)
        .slot("height", &Capsule::height, "The length of its straight part.", length_options);
    ClassBuilder<Cone>(director, round, "A cone that points along y.")
        .slot("radius", &Cone::radius, "That of its base.", length_options)
        .slot("top_radius", &Cone::top_radius, "Above 0, its tip is cut off.", length_options)
        .slot("height", &Cone::height, along_y, length_options);
    ClassBuilder<Disk>(director, round, "A flat disk that faces y.")
        .slot("radius", &Disk::radius, "Its radius.", length_options)
        .slot("inner_radius", &Disk::inner_radius, "That of a hole in it.", length_options);
    ClassBuilder<Torus>(director, round, "A ring about y.")
        .slot("radius", &Torus::radius, "From its centre to the middle of its tube.", length_options)
        .slot("tube_radius", &Torus::tube_radius, "That of its tube.", length_options)
        .slot("arc", &Torus::arc, "The part of the tube that is kept: 0 is its outside, and 90 its top.",
              {"degrees", Limits{-360, 360}});
    ClassBuilder<Paraboloid>(director, round, "A bowl that opens along y.")
        .slot("radius", &Paraboloid::radius, "That of its rim.", length_options)
        .slot("height", &Paraboloid::height, along_y, length_options);
    ClassBuilder<Hyperboloid>(director, round, "A hyperboloid of one sheet along y, like a cooling tower.")
        .slot("radius", &Hyperboloid::radius, "That of its ends.", length_options)
        .slot("waist", &Hyperboloid::waist, "The radius of its middle.", length_options)
        .slot("height", &Hyperboloid::height, along_y, length_options);
    ClassBuilder<Revolution>(director, round, "What a line sweeps about y, as on a lathe.")
        .slot("profile", &Revolution::profile, "Points (radius, y), or a CURVE.", position_options)
        .slot("closed", &Revolution::closed,
              "Whether the profile is a loop. Otherwise the solid reaches to the axis.");
    constexpr const char* is_whole = "it is whole, and so has no ends to close";
    IdleRules<Sphere>(director).only_if(
        {"capped"}, [](Sphere& one) { return one.sweep() < 360 || one.arc() != Range{-90, 90}; }, is_whole);
    IdleRules<Capsule>(director).only_if(
        {"capped"}, [](Capsule& one) { return one.sweep() < 360; }, is_whole);
    IdleRules<Torus>(director).only_if(
        {"capped"}, [](Torus& one) { return one.sweep() < 360 || one.arc().high - one.arc().low < 360; },
        is_whole);
    IdleRules<Disk>(director).never({"capped"}, "it is flat");
}

}  // namespace oscar::classes
