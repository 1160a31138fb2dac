#pragma once

// Tells the user, once for each feature, what a film uses that its renderer cannot draw.

#include <set>

#include "base/notices.hpp"
#include "stage/shot.hpp"

namespace oscar::renderers {

enum class Feature : std::uint8_t {
    shadows,
    reflections,
    refraction,
    bumps,
    programmed_finish,
    floor_pattern,
    shadow_floor,
    panorama,
    background_picture,
    fog,
    fog_start,
    volumes,
    motion_blur,
    depth_of_field,
    clipping,
    outlines,
    overlays,
    nearest_layer,
};

class Omissions {
public:
    /// `renderer_name` starts the message, as in "the VTK renderer".
    Omissions(Notices& notices, std::string renderer_name, std::set<Feature> unsupported)
        : notices_(notices), renderer_name_(std::move(renderer_name)), unreported_(std::move(unsupported)) {}

    void check(const Shot& shot);

private:
    Notices& notices_;
    std::string renderer_name_;
    std::set<Feature> unreported_;
};

}  // namespace oscar::renderers
