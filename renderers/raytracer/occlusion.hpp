#pragma once

// Ambient occlusion, and soft shadows for the first three wide lamps. Probes lie at every third pixel each
// way, or every second in a small picture, with eight rays whose directions repeat every three probes.
// Averaging three by three probes on one surface then gives all 72 directions everywhere, so there is no
// noise to flicker.

#include <vector>

#include "renderers/raytracer/occluder_boxes.hpp"
#include "renderers/tracing/surfaces.hpp"

namespace oscar::renderers {

class Occlusion {
public:
    static constexpr int channels = 4;
    /// The visibility of the sky and then of each wide lamp, from 0, occluded, to 1.
    using Visibility = std::array<Floats, channels>;

    explicit Occlusion(const Surfaces& surfaces);

    /// Interpolates the probes for the points seen at the pixel positions `xs`, `ys`.
    Visibility visibility(const Floats& xs, const Floats& ys, const SurfaceHits& points) const;
    /// A lamp's index in Visibility, or 0 if it is not probed.
    int channel_of(std::size_t lamp) const {
        const auto found = std::ranges::find(wide_lamps_, lamp);
        return found != wide_lamps_.end() ? static_cast<int>(found - wide_lamps_.begin()) + 1 : 0;
    }

private:
    /// One value for each probe, inside a border of zeros.
    using Plane = std::vector<float>;

    void measure_block(const Surfaces& surfaces, int left, int top);
    void smooth_row(int row);
    int index(int column, int row) const;
    /// The weight of probes for points: 0 unless both lie on one surface. `load` reads the probes from a
    /// plane.
    Floats similarity(const auto& load, const Vectors& position, const Vectors& normal) const;

    const Scenery& scenery_;
    OccluderBoxes occluders_;
    int spacing_;
    int columns_;
    int rows_;
    int row_length_;
    float step_;  ///< The distance between probes at a depth of 1.
    std::vector<std::size_t> wide_lamps_;
    std::array<Plane, 3> positions_;
    std::array<Plane, 3> normals_;  ///< 0 where a probe sees the background.
    // The occlusion at each probe, for each channel that is in use.
    std::vector<Plane> measured_;
    std::vector<Plane> smoothed_;
    Plane measured_sum_;  ///< The sum of `measured_` over the channels.
    Plane smoothed_sum_;  ///< The sum of `smoothed_` over the channels.
};

}  // namespace oscar::renderers
