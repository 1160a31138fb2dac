#pragma once

// The volume marcher for plain code, such as the VTK renderer. Volumes are lit, but have no shadows.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

class VolumeRays {
public:
    struct Ray {
        Vec3f origin;
        Vec3f direction;
        float near;
        float far;
    };

    static std::unique_ptr<VolumeRays> of(const Scenery& scenery);
    virtual ~VolumeRays() = default;

    /// What each ray sees, as premultiplied RGBA. Safe for many threads.
    virtual std::vector<glm::vec4> march(std::span<const Ray> rays) const = 0;
};

}  // namespace oscar::renderers
