// How the samples of one sharp picture shift across the frame, with time and with the position on the lens.

#if defined(OSCAR_MOTION_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_MOTION_VECTORS
#undef OSCAR_MOTION_VECTORS
#else
#define OSCAR_MOTION_VECTORS
#endif

#include "renderers/common/exposure.hpp"
#include "renderers/common/exposure_shares.hpp"
#include "renderers/shading/shader.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// All but `distance` are in pixels.
struct SampleMotion {
    Floats distance = far_away;
    Floats right = 0;  ///< How far it moves within the share's times.
    Floats down = 0;
    Floats bend = 0;      ///< How far it is from that straight line.
    Floats parallax = 0;  ///< How far it shifts from the middle of the lens to the rim.
    Floats softness = 0;  ///< The radius over which the lens spreads what it shows.
};

/// Safe for many threads.
class MotionVectors {
public:
    /// `scenery` shows `moment` from the share's place on the lens.
    MotionVectors(const Exposure& exposure, const Exposure::Moment& moment, const Scenery& scenery,
                  const ExposureShare& share, const LensSample& lens_sample);

    /// The arguments are as for `Shader::shade`. A sample moves with the nearest surface that it sees.
    SampleMotion of(const Shader& shader, const Rays& rays, std::span<const Hits> layers) const;
    /// The softness of the background.
    float background_softness(const Sky& sky) const;

private:
    /// For each end of the share's times, from camera space now to pixels then, which are still to be divided
    /// by z.
    using Projections = std::array<glm::mat4x3, 2>;
    struct InstanceMotion {
        std::optional<Projections> projections;  ///< Unset if it stays where it is in the frame.
        // These are set if it deforms.
        GeometryPtr now;
        GeometryPtr then;
        glm::mat3 to_camera;
        glm::mat4x3 to_points;
    };

    void follow_instances(const Exposure& exposure, const Exposure::Moment& moment,
                          const ExposureShare& share, const LensSample& lens_sample);
    void add_motion(SampleMotion& motion, const LaneMask& lanes, const Projections& projections,
                    const Vectors& points, const Vectors& deformation, const Vectors& pixels) const;
    void add_surfaces(SampleMotion& motion, const Rays& rays, const Hits& hits, LaneMask& are_open) const;
    void add_panorama(SampleMotion& motion, const Rays& rays, const LaneMask& lanes) const;
    void hold_volumes_still(SampleMotion& motion, const Rays& rays) const;

    const Scenery& scenery_;
    std::vector<InstanceMotion> instances_;  ///< For each of the scenery's.
    std::optional<Projections> panorama_;
    std::vector<glm::mat4x3> volumes_;  ///< From camera space to the unit cube that each fills.
    float elapsed_ = 0.5;               ///< The fraction of the share's times that is past.
    Vec2f deformed_{0};                 ///< How much of the way to `then` points are at each end of those.
    float far_parallax_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
