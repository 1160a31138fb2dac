#pragma once

// What streamlines and tracers share: their seeds, their integrator, and the values of fields along them.

#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/tracing/probe.hpp"

namespace oscar::geometry {

/// The first field is the velocity.
CellLocator with_velocity_on_points(CellMesh geometry);

/// Reads the velocity of such a mesh. It must be used by only one thread.
class VelocityProbe : public Probe {
public:
    explicit VelocityProbe(const CellLocator& flow)
        : Probe(flow),
          values_(flow.mesh().fields.empty() ? none_ : flow.mesh().fields[0]),
          width_(flow.mesh().fields.empty() ? 0 : flow.mesh().fields[0].width()) {}

    /// At the position that a probe of the same cells found last. Nothing unless it is finite.
    std::optional<Vec3> velocity_by(const Probe& probe) const {
        const Vec3 velocity = probe.vector_of(values_, width_);
        return std::isfinite(glm::dot(velocity, velocity)) ? std::optional(velocity) : std::nullopt;
    }
    /// Nothing outside the mesh. It may project the position onto a surface.
    std::optional<Vec3> velocity_at(Vec3& position) {
        return find(position) ? velocity_by(*this) : std::nullopt;
    }

private:
    static inline const Field none_;

    FieldValues values_;
    std::size_t width_;
};

/// One fourth-order Runge-Kutta step. `flow` takes a position and a time, and is like `velocity_at`. Returns
/// nothing if the step leaves the mesh.
std::optional<Vec3> runge_kutta_step(const auto& flow, const Vec3& position, const Vec3& first, double time,
                                     double step) {
    Vec3 sum = first;
    Vec3 last = first;
    for (const double fraction : {0.5, 0.5, 1.0}) {
        Vec3 trial = position + last * (fraction * step);
        const std::optional<Vec3> velocity = flow(trial, time + fraction * step);
        if (!velocity) return std::nullopt;
        last = *velocity;
        sum += last * (fraction < 1 ? 2.0 : 1.0);
    }
    return position + sum * (step / 6);
}

/// Spreads seeds through the mesh by a Halton sequence. Candidates that miss the mesh are rejected.
std::vector<Vec3> even_seeds(const CellLocator& locator, std::size_t count);

struct FlowSamples {
    CellMesh points;              ///< With all the mesh's fields but the first, and as yet no cells.
    Buffer<std::uint32_t> found;  ///< The index of the position that each point is.
};

/// Leaves out the positions that are outside the mesh.
FlowSamples samples_at(const CellLocator& locator, std::span<const Vec3> positions);

}  // namespace oscar::geometry
