#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"
#include "stage/color/color.hpp"
#include "stage/geometry/recipe.hpp"
#include "stage/image.hpp"
#include "stage/overlay.hpp"

namespace oscar {

enum class Quality : std::uint8_t { draft, standard, final };
inline std::vector<std::string> names_of(Quality /*tag*/) {
    return {"draft", "standard", "final"};
}

struct RenderSettings {
    std::string renderer = "RAYTRACER";
    Size size;
    Quality quality = Quality::standard;
    bool shadows = true;

    void fields(auto& visit) { visit(renderer, size, quality, shadows); }
};

/// A camera.
struct View {
    Identity identity = 0;  ///< 0 where there is no camera, and the timeline frames the actors.
    Vec3 position{0, 0, 1};
    Vec3 focal_point{0};
    Vec3 up{0, 1, 0};        ///< Of length 1, at right angles to the direction.
    double view_angle = 30;  ///< From the top of the picture to its bottom.
    std::optional<Range> clipping;
    /// It then shows as much at any depth as it would at the focal point.
    bool is_orthographic = false;

    double distance() const { return glm::distance(position, focal_point); }
    /// Its right, its up, and the direction behind it.
    Mat3 axes() const;
    /// Half the height that it shows at the focal point.
    double half_height() const { return distance() * std::tan(glm::radians(view_angle / 2)); }
    /// Where a point is seen, from the middle of the picture and in half its height. Nothing if it is behind.
    std::optional<Vec2> project(const Vec3& point) const;
    void fields(auto& visit) {
        visit(identity, position, focal_point, up, view_angle, clipping, is_orthographic);
    }
};

/// A light so far away that its rays are parallel.
struct DistantLight {
    Identity identity = 0;
    Vec3 towards{0, 0, 1};  ///< From the scene to the light.
    Color color{Vec3(1)};
    double intensity = 1;

    void fields(auto& visit) { visit(identity, towards, color, intensity); }
};

struct Material {
    Color color;
    double opacity = 1;
    std::optional<ColorMap> color_map;  ///< Shows the geometry's first field instead of `color`.

    void fields(auto& visit) { visit(color, opacity, color_map); }
};

struct Instance {
    Identity identity = 0;
    Mat4 transform{1};
    Recipe geometry;
    Material material;
    bool is_ground = false;  ///< A unit disc that the renderer stretches to the horizon.

    void fields(auto& visit) { visit(identity, transform, geometry, material, is_ground); }
};

/// All that one picture needs, as plain data.
struct Shot {
    /// Goes up with any change to the fields of a shot or of what it holds.
    static constexpr std::uint32_t version = 3;

    double time = 0;
    RenderSettings settings;
    View camera;
    std::vector<View> other_cameras;  ///< For an editor to choose from.
    Vec3 up{0, 1, 0};
    std::vector<Color> background{Color{Vec3(1)}};  ///< From top to bottom. With none it is clear.
    bool studio_lights = true;
    std::vector<DistantLight> lights;
    std::vector<Instance> instances;
    std::vector<Overlay> overlays;

    void fields(auto& visit) {
        visit(time, settings, camera, other_cameras, up, background, studio_lights, lights, instances,
              overlays);
    }
};

/// The picture between two. What exists in both moves evenly, and so do data times; anything else, a cut
/// to another camera included, stays as it is in `from`.
Shot blend_shots(const Shot& from, const Shot& to, double fraction);

}  // namespace oscar
