#pragma once

// The lights, the environment and the fog of a shot, as plain data.

#include <optional>

#include "stage/color/color.hpp"
#include "stage/overlay.hpp"
#include "stage/surface_program.hpp"

namespace oscar::inline stage {

enum class LightKind : std::uint8_t { distant, point, spot, area };

struct Light {
    Identity identity = 0;
    Vec3 to_light{0, 0, 1};  ///< Opposite to the direction in which the light points.
    Color color{Vec3(1)};
    double intensity = 1;
    LightKind kind = LightKind::distant;
    Vec3 position{0};
    double reference_distance = 1;  ///< The distance at which the light has its nominal intensity.
    /// A distant light's angular diameter in degrees, an area light's sides, or any other light's diameter.
    Vec2 size{0};
    Vec2 cone{0};  ///< A spotlight's full angles: where it starts to fade, and where it ends.

    void fields(auto& visit) {
        visit(identity, to_light, color, intensity, kind, position, reference_distance, size, cone);
    }
};

/// Light from every direction: a panorama, or a uniform colour.
struct Environment {
    std::optional<PictureName> panorama;
    Color color{Vec3(1)};
    double intensity = 1;
    double rotation = 0;  ///< The rotation about the scene's up axis.
    bool is_backdrop = true;

    void fields(auto& visit) { visit(panorama, color, intensity, rotation, is_backdrop); }
};

struct Fog {
    double start = 0;
    double half_distance = 1;    ///< Beyond `start`, visibility halves over each such distance.
    std::optional<Color> color;  ///< If unset, the background's colour is used.

    void fields(auto& visit) { visit(start, half_distance, color); }
};

}  // namespace oscar::inline stage
