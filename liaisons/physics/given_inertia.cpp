#include "liaisons/physics/given_inertia.hpp"

#include <fmt/core.h>

#include "classes/common/conversions.hpp"
#include "director/native/class_builder.hpp"
#include "geometry/meshes/principal_axes.hpp"

namespace oscar::liaisons {

GivenInertia GivenInertia::checked() const {
    // A flat plate is just possible, and its figures are often copied to four digits.
    constexpr double rounding = 1e-3;
    for (int axis = 0; axis < 3; ++axis)
        positive.check(tensor[axis][axis], is_whole ? "the diagonal of `inertia=`" : "`inertia=`");
    if (!is_whole) return *this;
    for (const auto& [row, column] : {std::pair(0, 1), {0, 2}, {1, 2}}) {
        const double above = tensor[column][row];
        const double below = tensor[row][column];
        if (std::abs(above - below) <= 1e-6 * std::sqrt(tensor[row][row] * tensor[column][column])) continue;
        throw Error(fmt::format(
            "an inertia tensor must be symmetric, but its {0}{1} is {2:g} and its {1}{0} is {3:g}",
            "xyz"[row], "xyz"[column], above, below));
    }
    const Mat3 symmetric = (tensor + glm::transpose(tensor)) / 2.0;
    const Vec3 moments = geometry::principal_axes(symmetric).values;
    const bool is_positive = moments.z > 1e-12 * moments.x;
    if (is_positive && moments.x * (1 - rounding) <= moments.y + moments.z) return {symmetric, true};
    throw Error(
        fmt::format("no body has this inertia: its principal moments are {:.4g}, {:.4g} and {:.4g}, but {}",
                    moments.x, moments.y, moments.z,
                    is_positive ? "none can be more than the other two together" : "each must be above 0"))
        .hint("off the diagonal, xy is minus the integral of x y dm, as URDF's `ixy` is");
}

}  // namespace oscar::liaisons

namespace oscar::inline director {

std::optional<liaisons::GivenInertia> Convert<liaisons::GivenInertia>::from(const Value& value) {
    if (const auto moments = Convert<classes::Extents>::from(value))
        return liaisons::GivenInertia{Mat3(scaling(moments->xyz))};
    const auto rows = Convert<Mat4>::from(value);
    if (!rows || Mat4(Mat3(*rows)) != *rows) return std::nullopt;
    return liaisons::GivenInertia{Mat3(*rows), true};
}

Value Convert<liaisons::GivenInertia>::to(Heap& heap, const liaisons::GivenInertia& item) {
    const Mat3 rows = glm::transpose(item.tensor);
    return item.is_whole ? to_value(heap, std::vector{rows[0], rows[1], rows[2]})
                         : to_value(heap, Vec3(rows[0][0], rows[1][1], rows[2][2]));
}

}  // namespace oscar::inline director
