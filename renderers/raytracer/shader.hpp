#pragma once

// The deterministic shader of draft and standard quality: direct light, shadows, reflection and refraction.
// Positions are in pixels from the top left corner. Safe for many threads.

#include "renderers/common/air.hpp"
#include "renderers/common/sky.hpp"
#include "renderers/raytracer/occlusion.hpp"

namespace oscar {

struct Reflectance;

/// What a packet of rays sees.
struct Samples {
    Vectors color;     ///< Linear, and premultiplied by `coverage`.
    Floats cover;      ///< Less than 1 only with a transparent background.
    Ints surface = 0;  ///< A hash of the surfaces that rays hit, for finding silhouettes.
};

class Shader {
public:
    /// If `occlusion` is null, there is no ambient occlusion and all shadows are hard.
    Shader(const Surfaces& surfaces, const Occlusion* occlusion);

    /// Whether shading these surfaces traces rays, even if what the camera sees first is known.
    static bool needs_rays(const Surfaces& surfaces);

    /// `first`, unless it is null, holds the camera rays' first hits, which saves tracing them.
    Samples shade(const Floats& xs, const Floats& ys, const Hits* first = nullptr) const;

    const Surfaces& surfaces() const { return surfaces_; }

    const Sky sky;

private:
    /// The state of a packet of rays, apart from their origins and directions.
    struct Trip {
        Floats xs;
        Floats ys;
        int turns = 0;  ///< Reflections and refractions so far.
        bool was_mirrored = false;
        Floats importance = 1;
        Floats is_inside = 0;  ///< 1 in the lanes that are inside glass.
    };
    using Openness = Occlusion::Openness;

    Samples follow(Rays rays, const Trip& trip, const Hits* first = nullptr) const;
    bool is_any_see_through(const Hits& hits) const;
    Vectors beyond(const Rays& rays, const Trip& trip) const;
    /// `lobes` is null if all surfaces are plain. `visibility` is null for points that the probes do not see.
    Vectors light(const Points& points, const Reflectance* shares, const Openness* openness,
                  bool has_shadows) const;
    /// Returns the reflected and refracted light. Its `coverage` is the fraction of background that shows
    /// through.
    Samples pass_on(const Points& points, const Reflectance& shares, const Trip& trip, const Floats& weight,
                    const Floats& shelter) const;
    void add_volumes(const Rays& rays, const Hits& hits, Samples& samples, Floats& weight) const;

    const Surfaces& surfaces_;
    const Scenery& scenery_;
    const Occlusion* occlusion_;
    Air air_;
    std::uint32_t catcher_ = Hits::nothing;  ///< The id of the floor that shows only shadows.
    bool has_see_through_ = false;
    int most_turns_;
};

}  // namespace oscar
