#pragma once

// What the classes of round, drawn and curved shapes share: their lists of points, and the checks of those.

#include "classes/common/modeler.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {

/// A point of a shape. With two numbers, its z is 0.
struct ShapePoint {
    Vec3 xyz{0};
    bool is_flat = false;

    bool operator==(const ShapePoint&) const = default;
};
using ShapePoints = std::vector<ShapePoint>;

struct ShapeLoops {
    std::vector<ShapePoints> each;

    bool operator==(const ShapeLoops&) const = default;
};

}  // namespace oscar::classes

namespace oscar::inline director {

OSCAR_CONVERTIBLE(classes::ShapePoint, "two or three numbers");
OSCAR_CONVERTIBLE(classes::ShapeLoops, "a loop of three points or more, or a list of such loops");

}  // namespace oscar::inline director

namespace oscar::classes {

std::vector<Vec3> to_points_3d(const ShapePoints& points);

inline constexpr SlotOptions length_options{.limits = Limits{0, 1e13}};
inline constexpr SlotOptions position_options{.limits = Limits{-1e13, 1e13}};

/// A shape whose slots are checked, and then make one `ShapeSource`.
class ProceduralShape : public Shape {
public:
    void fill_instance(Instance& instance, bool actor_has_color) const override;

protected:
    /// Checks the slots and describes the shape.
    virtual ShapeSource source() const = 0;
    /// Throws unless `condition` holds. `problem` follows the shape's name: "has no `points=`".
    void require(bool condition, const std::string& problem) const;
    /// Throws unless the first loop contains the others, and no loops cross.
    void require_nested(const std::vector<std::vector<Vec2>>& loops) const;
    /// Throws unless all points have a z of 0.
    std::vector<Vec2> to_points_2d(const ShapePoints& points, const char* slot) const;

private:
    mutable std::vector<std::vector<Vec2>> nested_;  ///< The last loops that passed; each shot asks again.
};

}  // namespace oscar::classes
