#pragma once

#include <set>

#include "base/notices.hpp"
#include "stage/shot.hpp"

namespace oscar {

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
};

/// Tells the user, once, of each thing in a film that a renderer cannot draw.
class Omissions {
public:
    /// `who` is as in "the VTK renderer".
    Omissions(Notices& notices, std::string who, std::set<Feature> lacking)
        : notices_(notices), who_(std::move(who)), untold_(std::move(lacking)) {}

    void check(const Shot& shot);

private:
    Notices& notices_;
    std::string who_;
    std::set<Feature> untold_;
};

}  // namespace oscar
