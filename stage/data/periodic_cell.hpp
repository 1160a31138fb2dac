#pragma once

// The box of a particle simulation, and the minimum-image convention for its periodic boundaries.

#include <array>
#include <optional>

#include "base/math.hpp"

namespace oscar::inline stage {

/// A simulation's box.
struct PeriodicCell {
    Vec3 corner{0};
    Mat3 edges{1};
    std::array<bool, 3> wraps{};

    /// Makes a cell that is periodic along each non-zero edge. Returns nothing if the edges are degenerate.
    static std::optional<PeriodicCell> of_edges(const Mat3& edges);
    /// Makes a cell from a, b, c and alpha, beta, gamma, with a along x and b in the plane of x and y.
    static std::optional<PeriodicCell> of_lengths(const Vec3& lengths, const Vec3& degrees);

    Vec3 lengths() const;
    Vec3 angles() const;
    Vec3 centre() const { return corner + edges * Vec3(0.5); }
    Bounds bounds() const;

    void fields(auto& visit) { visit(corner, edges[0], edges[1], edges[2], wraps[0], wraps[1], wraps[2]); }
};

/// Finds the shortest displacement between two positions, which may cross periodic boundaries.
class PeriodicBoundaries {
public:
    explicit PeriodicBoundaries(const std::optional<PeriodicCell>& cell);

    bool is_periodic() const { return wraps_ != Vec3(0); }
    /// The whole number of cells that a displacement spans along each periodic axis, rounded.
    Vec3 crossings_of(const Vec3& step) const { return glm::round(inverse_ * step) * wraps_; }
    Vec3 minimum_image(const Vec3& step) const {
        return is_periodic() ? step - edges_ * crossings_of(step) : step;
    }

private:
    Mat3 edges_{1};
    Mat3 inverse_{1};
    Vec3 wraps_{0};
};

}  // namespace oscar::inline stage
