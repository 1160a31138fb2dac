#pragma once

#include <array>
#include <optional>

#include "base/math.hpp"

namespace oscar {

/// A simulation's box.
struct PeriodicCell {
    Vec3 corner{0};
    Mat3 edges{1};
    std::array<bool, 3> wraps{};

    /// Periodic all round, unless it has no volume.
    static std::optional<PeriodicCell> of_edges(const Mat3& edges);
    /// From a, b, c and alpha, beta, gamma, with a along x and b in the plane of x and y.
    static std::optional<PeriodicCell> of_lengths(const Vec3& lengths, const Vec3& degrees);

    Vec3 lengths() const;
    Vec3 angles() const;
    Vec3 centre() const { return corner + edges * Vec3(0.5); }
    Bounds bounds() const;

    void fields(auto& visit) { visit(corner, edges[0], edges[1], edges[2], wraps[0], wraps[1], wraps[2]); }
};

/// The short way between two places, which may lead through periodic walls.
class Walls {
public:
    explicit Walls(const std::optional<PeriodicCell>& cell);

    bool any() const { return wraps_ != Vec3(0); }
    /// How many times the step leads through each pair.
    Vec3 crossed_by(const Vec3& step) const { return glm::round(inverse_ * step) * wraps_; }
    Vec3 shortest(const Vec3& step) const { return any() ? step - edges_ * crossed_by(step) : step; }

private:
    Mat3 edges_{1};
    Mat3 inverse_{1};
    Vec3 wraps_{0};
};

}  // namespace oscar
