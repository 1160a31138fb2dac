#pragma once

// How closely lines lie in each part of the picture. Where they would hide their surface, they are faded.

#include <vector>

#include "base/math.hpp"

namespace oscar::renderers {

class LineDensity {
public:
    /// Lengths are measured in units of `magnification` pixels.
    LineDensity(Vec2f picture_size, float magnification);

    /// Counts a short line, so many pixels long.
    void add(Vec2f middle, float length);
    void add(const LineDensity& other);
    /// Call it once, when all are counted.
    void finish();
    /// The opacity that lines keep at a position in pixels.
    float fade_at(Vec2f position) const;

private:
    /// The first of the four nodes round a position, and how far on it lies towards the last.
    std::pair<std::size_t, Vec2f> locate(Vec2f position) const;

    float magnification_;
    glm::ivec2 counts_;  ///< Of nodes. The outer ones lie on the picture's border.
    Vec2f inverse_spacing_;
    std::vector<float> nodes_;  ///< Lengths, and at the finish opacities. Empty until a line is counted.
};

}  // namespace oscar::renderers
