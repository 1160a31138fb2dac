#pragma once

#include <optional>

#include "stage/color/color.hpp"
#include "stage/overlay.hpp"
#include "stage/surface_program.hpp"

namespace oscar {

enum class LightKind : std::uint8_t { distant, point, spot, area };

/// A light.
struct Shine {
    Identity identity = 0;
    Vec3 towards{0, 0, 1};  ///< Against the way that it points.
    Color color{Vec3(1)};
    double intensity = 1;
    LightKind kind = LightKind::distant;
    Vec3 position{0};
    double reach = 1;  ///< The distance at which it has its intensity.
    /// Of a distant light its apparent width in degrees, of an area its sides, and of others their diameter.
    Vec2 size{0};
    Vec2 cone{0};  ///< A spot's full angles, where it starts to fade and where it ends.

    void fields(auto& visit) {
        visit(identity, towards, color, intensity, kind, position, reach, size, cone);
    }
};

/// Light from all round.
struct Environment {
    std::optional<PictureName> panorama;
    Color color{Vec3(1)};
    double intensity = 1;
    double turn = 0;  ///< About the scene's up.
    bool is_backdrop = true;

    void fields(auto& visit) { visit(panorama, color, intensity, turn, is_backdrop); }
};

struct Fog {
    double start = 0;
    double half_distance = 1;    ///< Each such stretch beyond the start hides half.
    std::optional<Color> color;  ///< With nothing, that of the background.

    void fields(auto& visit) { visit(start, half_distance, color); }
};

}  // namespace oscar
