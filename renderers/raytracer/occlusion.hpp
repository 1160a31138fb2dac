#pragma once

#include <vector>

#include "renderers/raytracer/surfaces.hpp"

namespace oscar {

/// How open each visible point is to the sky, and to the first three lamps that are wide. Each is measured at
/// every third pixel each way, or every second in a small picture, with eight rays whose directions repeat
/// every three probes. Averaging three by three probes on one surface then gives all 72 directions
/// everywhere, so there is no noise to flicker.
class Occlusion {
public:
    static constexpr int channels = 4;

    explicit Occlusion(const Surfaces& surfaces);

    /// For a point seen at a place in the picture: to the sky and to those lamps, each from 0, shut off,
    /// to 1.
    glm::vec4 openness(const glm::vec2& place, const Vec3f& position, const Vec3f& normal) const;
    /// Where that has a lamp; 0 if nowhere.
    int channel_of(std::size_t lamp) const {
        const auto found = std::ranges::find(wide_lamps_, lamp);
        return found != wide_lamps_.end() ? static_cast<int>(found - wide_lamps_.begin()) + 1 : 0;
    }

private:
    struct Probe {
        Vec3f position{0};
        Vec3f normal{0};  ///< 0 where it sees the background.
        glm::vec4 measured{1};
        glm::vec4 smoothed{1};

        /// How far it can speak for a point: 0 unless they lie on one surface.
        float likeness(const Vec3f& other_position, const Vec3f& other_normal, float tolerance) const;
    };

    void measure_row(const Surfaces& surfaces, int row);
    void smooth_row(int row);
    std::size_t index(int column, int row) const;
    const Probe& probe(int column, int row) const { return probes_[index(column, row)]; }

    const Scenery& scenery_;
    int spacing_;
    int columns_;
    int rows_;
    float step_;  ///< Between probes, at a depth of 1.
    std::vector<Probe> probes_;
    std::vector<char> is_dark_;  ///< For each probe: whether any of its rays was stopped.
    std::vector<std::size_t> wide_lamps_;
};

}  // namespace oscar
