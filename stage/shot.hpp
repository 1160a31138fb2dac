#pragma once

// A shot is all that one picture of a scene needs, as plain data: the camera, lights, instances and overlays.
//
// Scenes record shots in a `Timeline`. Renderers see only shots, and never the script's objects.

#include <memory>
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

namespace oscar::inline stage {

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
    double outline = 0;   ///< The width of outlines, in pixels of a picture that is 720 high.
    Color outline_color{Vec3(0.1, 0.11, 0.13)};
    double depth_cue = 0.3;  ///< How far the back of a close-up fades into the background.
    // For the final quality.
    int samples = 256;  ///< The maximum for each pixel.
    double noise = 0.01;
    int bounces = 6;
    bool denoise = true;
    std::string program;  ///< The executable of an external renderer. Empty for its default.

    void fields(auto& visit) {
        visit(renderer, size, quality, shadows, exposure, outline, outline_color, depth_cue, samples, noise,
              bounces, denoise, program);
    }
};

struct Camera {
    Identity identity = 0;  ///< 0 where there is no camera, and the timeline frames the actors.
    Vec3 position{0, 0, 1};
    Vec3 focal_point{0};
    Vec3 up{0, 1, 0};        ///< A unit vector at right angles to the view direction.
    double view_angle = 30;  ///< The vertical field of view, in degrees.
    std::optional<Range> clipping;
    /// An orthographic camera shows, at every depth, what a perspective one shows at the focal point.
    bool is_orthographic = false;
    double shutter = 0;           ///< How long the shutter is open, in seconds, up to the shot's time.
    double aperture = 0;          ///< The diameter of its lens.
    std::optional<double> focus;  ///< The focus distance. If unset, the focal point is in focus.
    bool has_caps = true;         ///< Whether what its near plane cuts is capped.

    double distance() const { return glm::distance(position, focal_point); }
    /// The camera's basis, as columns: right, up and backwards.
    Mat3 axes() const;
    /// Half the height that it shows at the focal point.
    double half_height() const { return distance() * std::tan(glm::radians(view_angle / 2)); }
    /// Projects a point, in half picture heights from the centre. Returns nothing for a point behind a
    /// perspective camera.
    std::optional<Vec2> project(const Vec3& point) const;
    void fields(auto& visit) {
        visit(identity, position, focal_point, up, view_angle, clipping, is_orthographic, shutter, aperture,
              focus, has_caps);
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
    /// Evenly spaced transforms between the previous shot and this one, if the instance has turned far.
    std::vector<Mat4> motion_path;
    std::uint32_t layer = 0;  ///< Which of its shot's `layers` it belongs to, from 1. 0 for the shot itself.

    void fields(auto& visit) {
        visit(identity, transform, geometry, material, is_ground, shows_only_shadows, name, motion_path,
              layer);
    }
};

/// How a further renderer sees its own actors, whose instances are among the shot's. See render_layers.hpp.
struct RenderLayer {
    RenderSettings settings;
    std::optional<Camera> camera;  ///< If unset, the shot's.
    bool studio_lights = true;
    std::vector<Light> lights;
    std::optional<Environment> environment;
    bool is_drawn = true;  ///< Whether it lies over the shot's picture, or else goes to a file of its own.

    void fields(auto& visit) { visit(settings, camera, studio_lights, lights, environment, is_drawn); }
};

/// One moment of a video file.
struct VideoMoment {
    PictureName file;
    double time = 0;

    void fields(auto& visit) { visit(file, time); }
};

/// The state of a shot at one moment while its shutter was open.
struct ShutterSample {
    struct Change {
        std::uint64_t index = 0;  ///< An index into the shot's instances.
        Instance instance;

        void fields(auto& visit) { visit(index, instance); }
    };

    double fraction = 0;  ///< The fraction of the shutter interval. The shot itself is at 1.
    Camera camera;
    std::vector<Light> lights;
    std::vector<Change> changed;

    void fields(auto& visit) { visit(fraction, camera, lights, changed); }
};

struct Shot {
    /// Goes up with any change to the fields of a shot or of what it holds.
    static constexpr std::uint32_t version = 8;

    double time = 0;
    RenderSettings settings;
    Camera camera;
    std::vector<Camera> other_cameras;  ///< For an editor to choose from.
    Vec3 up{0, 1, 0};
    std::vector<Color> background{Color{Vec3(1)}};  ///< Gradient stops from the top. Empty is transparent.
    std::optional<PictureName> background_picture;
    std::optional<VideoMoment> background_video;
    /// How far that backdrop is from the camera, for the lens. If unset, it is infinitely far.
    std::optional<double> background_distance;
    bool studio_lights = true;
    /// The uniform light on surfaces that face up. If unset, it is chosen to suit the lights.
    std::optional<double> ambient;
    std::vector<Light> lights;
    std::optional<Environment> environment;
    std::optional<Fog> fog;
    std::vector<Instance> instances;
    std::vector<Overlay> overlays;
    std::vector<ShutterSample> shutter_samples;  ///< For motion blur; see shutter.hpp.
    std::vector<RenderLayer> layers;

    /// Not archived: the backdrop as the camera sees it, pixel for pixel. It is made just before drawing.
    std::shared_ptr<const Image> plate;

    bool has_backdrop() const { return background_picture || background_video; }
    void fields(auto& visit) {
        visit(time, settings, camera, other_cameras, up, background, background_picture, background_video,
              background_distance, studio_lights, ambient, lights, environment, fog, instances, overlays,
              shutter_samples, layers);
    }
};

/// Interpolates between two shots. Whatever exists in both is interpolated, as are data times. Anything else,
/// including a cut to another camera, stays as it is in `from`.
Shot blend_shots(const Shot& from, const Shot& to, double fraction);

}  // namespace oscar::inline stage
