#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"
#include "stage/color/color.hpp"
#include "stage/image.hpp"
#include "stage/lighting.hpp"
#include "stage/material.hpp"
#include "stage/overlay.hpp"
#include "stage/recipe.hpp"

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

    double exposure = 0;  ///< In stops.
    double outline = 0;   ///< Its width, in pixels of a picture that is 720 high.
    Color outline_color{Vec3(0.1, 0.11, 0.13)};
    // For the final quality.
    int samples = 256;  ///< The most for a pixel.
    double noise = 0.01;
    int bounces = 6;
    bool denoise = true;
    std::string program;  ///< Of an external renderer. Empty for its usual one.

    void fields(auto& visit) {
        visit(renderer, size, quality, shadows, exposure, outline, outline_color, samples, noise, bounces,
              denoise, program);
    }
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
    double shutter = 0;           ///< Seconds, which end at the shot's time.
    double aperture = 0;          ///< The diameter of its lens.
    std::optional<double> focus;  ///< The depth that is sharp. With nothing, that of the focal point.

    double distance() const { return glm::distance(position, focal_point); }
    /// Its right, its up, and the direction behind it.
    Mat3 axes() const;
    /// Half the height that it shows at the focal point.
    double half_height() const { return distance() * std::tan(glm::radians(view_angle / 2)); }
    /// Where a point is seen, from the middle of the picture and in half its height. Nothing if it is behind.
    std::optional<Vec2> project(const Vec3& point) const;
    void fields(auto& visit) {
        visit(identity, position, focal_point, up, view_angle, clipping, is_orthographic, shutter, aperture,
              focus);
    }
};

struct Instance {
    Identity identity = 0;
    Mat4 transform{1};
    Recipe geometry;
    Material material;
    bool is_ground = false;  ///< A unit disc that the renderer stretches to the horizon.

    bool shows_only_shadows = false;
    std::string name;
    /// If it has turned far since the shot before: its transforms in between, evenly spaced.
    std::vector<Mat4> way;

    void fields(auto& visit) {
        visit(identity, transform, geometry, material, is_ground, shows_only_shadows, name, way);
    }
};

/// How a shot was at a moment while its shutter was open.
struct Glimpse {
    struct Change {
        std::uint64_t place = 0;  ///< Among the shot's instances.
        Instance instance;

        void fields(auto& visit) { visit(place, instance); }
    };

    double share = 0;  ///< Of the shutter's time. At 1 is the shot itself.
    View camera;
    std::vector<Shine> lights;
    std::vector<Change> changed;

    void fields(auto& visit) { visit(share, camera, lights, changed); }
};

/// All that one picture needs, as plain data.
struct Shot {
    /// Goes up with any change to the fields of a shot or of what it holds.
    static constexpr std::uint32_t version = 5;

    double time = 0;
    RenderSettings settings;
    View camera;
    std::vector<View> other_cameras;  ///< For an editor to choose from.
    Vec3 up{0, 1, 0};
    std::vector<Color> background{Color{Vec3(1)}};  ///< From top to bottom. With none it is clear.
    std::optional<PictureName> background_picture;
    bool studio_lights = true;
    std::optional<double> ambient;  ///< Even light on what faces up. With nothing, what suits the lights.
    std::vector<Shine> lights;
    std::optional<Environment> environment;
    std::optional<Fog> fog;
    std::vector<Instance> instances;
    std::vector<Overlay> overlays;
    std::vector<Glimpse> earlier;  ///< For motion blur; see shutter.hpp.

    void fields(auto& visit) {
        visit(time, settings, camera, other_cameras, up, background, background_picture, studio_lights,
              ambient, lights, environment, fog, instances, overlays, earlier);
    }
};

/// The picture between two. What exists in both moves evenly, and so do data times; anything else, a cut
/// to another camera included, stays as it is in `from`.
Shot blend_shots(const Shot& from, const Shot& to, double fraction);

}  // namespace oscar
