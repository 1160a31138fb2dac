#pragma once

#include <vector>

#include "renderers/raytracer/obstacles.hpp"
#include "renderers/tracing/surfaces.hpp"

namespace oscar {

/// How open each visible point is to the sky, and to the first three lamps that are wide. Each is measured at
/// every third pixel each way, or every second in a small picture, with eight rays whose directions repeat
/// every three probes. Averaging three by three probes on one surface then gives all 72 directions
/// everywhere, so there is no noise to flicker.
class Occlusion {
public:
    static constexpr int channels = 4;
    /// To the sky and to those lamps, each from 0, shut off, to 1.
    using Openness = std::array<Floats, channels>;

    explicit Occlusion(const Surfaces& surfaces);

    /// For points that are seen at these places in the picture.
    Openness openness(const Floats& xs, const Floats& ys, const Points& points) const;
    /// Where that has a lamp; 0 if nowhere.
    int channel_of(std::size_t lamp) const {
        const auto found = std::ranges::find(wide_lamps_, lamp);
        return found != wide_lamps_.end() ? static_cast<int>(found - wide_lamps_.begin()) + 1 : 0;
    }

private:
    /// A number for each probe, inside a border of zeros.
    using Plane = std::vector<float>;

    void measure_block(const Surfaces& surfaces, int left, int top);
    void smooth_row(int row);
    int index(int column, int row) const;
    /// How far probes can speak for points: 0 unless they lie on one surface. `load` reads a plane.
    Floats likeness(const auto& load, const Vectors& position, const Vectors& normal) const;

    const Scenery& scenery_;
    Obstacles obstacles_;
    int spacing_;
    int columns_;
    int rows_;
    int row_length_;
    float step_;  ///< Between probes, at a depth of 1.
    std::vector<std::size_t> wide_lamps_;
    std::array<Plane, 3> positions_;
    std::array<Plane, 3> normals_;  ///< 0 where a probe sees the background.
    // How much is shut off, for each channel that is in use.
    std::vector<Plane> measured_;
    std::vector<Plane> smoothed_;
    Plane any_measured_;  ///< Their sum,
    Plane any_smoothed_;  ///< and this one's.
};

}  // namespace oscar
