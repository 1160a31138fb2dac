#pragma once

#include "renderers/common/air.hpp"
#include "renderers/common/sky.hpp"
#include "renderers/raytracer/occlusion.hpp"

namespace oscar {

struct Reflectance;

/// What a packet of rays sees.
struct Samples {
    Vectors color;     ///< Linear, and multiplied by `cover`.
    Floats cover;      ///< Less than 1 only with a clear background.
    Ints surface = 0;  ///< Differs across an outline that rays have found.
};

/// Follows camera rays through a scenery and lights what they meet, with no chance in it. Places are in
/// pixels from the top left corner. Safe for many threads.
class Shader {
public:
    /// Without occlusion, every point is open to the sky and all shadows are hard.
    Shader(const Surfaces& surfaces, const Occlusion* occlusion);

    /// Whether shading these surfaces traces rays, even if what the camera sees first is known.
    static bool needs_rays(const Surfaces& surfaces);

    /// `first`, if it is not null, is what the camera's rays meet first.
    Samples shade(const Floats& xs, const Floats& ys, const Hits* first = nullptr) const;

    const Surfaces& surfaces() const { return surfaces_; }

    const Sky sky;

private:
    /// What is known of rays apart from their course.
    struct Trip {
        Floats xs;
        Floats ys;
        int turns = 0;  ///< At mirrors and glass.
        bool was_mirrored = false;
        Floats importance = 1;
        Floats is_inside = 0;  ///< Glass.
    };
    using Openness = Occlusion::Openness;

    Samples follow(Rays rays, const Trip& trip, const Hits* first = nullptr) const;
    bool is_any_see_through(const Hits& hits) const;
    Vectors beyond(const Rays& rays, const Trip& trip) const;
    /// `shares` is null if all surfaces are plain, and `openness` where no probe has seen the points.
    Vectors light(const Points& points, const Reflectance* shares, const Openness* openness,
                  bool has_shadows) const;
    /// What mirrors and glass add, and the share of the background that shows through.
    Samples pass_on(const Points& points, const Reflectance& shares, const Trip& trip, const Floats& weight,
                    const Floats& shelter) const;
    void add_volumes(const Rays& rays, const Hits& hits, Samples& samples, Floats& weight) const;

    const Surfaces& surfaces_;
    const Scenery& scenery_;
    const Occlusion* occlusion_;
    Air air_;
    std::uint32_t catcher_ = Hits::nothing;  ///< The floor that shows only shadows.
    bool has_see_through_ = false;
    int most_turns_;
};

}  // namespace oscar
