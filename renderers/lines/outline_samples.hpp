// What outlines are found from: the depth, the surface and the normal at each point of a square grid.

#if defined(OSCAR_OUTLINE_SAMPLES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_OUTLINE_SAMPLES
#undef OSCAR_OUTLINE_SAMPLES
#else
#define OSCAR_OUTLINE_SAMPLES
#endif

#include "base/buffer.hpp"
#include "renderers/raster/first_hits.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The lengths that outlines go by, in pixels.
struct OutlineScale {
    explicit OutlineScale(const RenderSettings& settings);

    float width;    ///< Of a line.
    float detail;   ///< A pixel of a picture that is 720 high, but no less than half of one.
    float spacing;  ///< Of the samples.
};

/// One sample if it has numbers, or a block of them if it has lanes.
template <class Whole, class Real>
struct OutlineSampleOf {
    /// A radius is stored in such parts of a line's width.
    static constexpr float radius_steps = 24;

    /// 1 more than its index. 0 for the background and the ground, which have no outline of their own.
    Whole instance() const { return surface >> 8; }
    /// That of its sphere or stick, up to 127, which a mesh has too.
    Whole radius() const { return surface & 127; }
    /// Whether it is a sphere among spheres with no sticks.
    auto is_ball() const { return (surface & 128) > 0; }
    /// The shading normal, from -127 to 127.
    Whole normal(int axis) const { return (shape >> 8 * axis & 255) - 128; }
    /// The cosine between the view and the true normal, from 0 to 127, and rounded down.
    Whole facing() const { return shape >> 24; }

    Real depth;
    Whole surface;
    Whole shape;
};
using OutlineSample = OutlineSampleOf<std::int32_t, float>;
using OutlineBlock = OutlineSampleOf<Ints, Floats>;

/// The samples of the solid surfaces, or of the nearest surfaces whether solid or not.
enum class OutlineLayer : std::uint8_t { solid, front };

class OutlineSamples {
public:
    static constexpr float background_depth = 1e20F;

    OutlineSamples(const Surfaces& surfaces, const OutlineScale& scale);

    /// Beyond the grid, it gives the nearest sample.
    OutlineSample at(OutlineLayer layer, glm::ivec2 sample) const;
    /// Whether a block shows anything; for the front layer, anything that is not solid.
    bool is_filled(OutlineLayer layer, glm::ivec2 block) const {
        return block.x < blocks.x && block.y < blocks.y &&
               layers_[static_cast<int>(layer)].is_filled[block.y * blocks.x + block.x] != 0;
    }
    /// A block's samples, then those to their right, then those below them.
    std::array<OutlineBlock, 3> block_at(OutlineLayer layer, glm::ivec2 block) const;

    glm::ivec2 extent;
    glm::ivec2 blocks;

private:
    static constexpr int block_words = 3 * packet_size;
    /// Rows are allocated one by one, so that the heap keeps their memory for the next frame. Each has a
    /// packet to spare at both ends, for loads that are shifted by some lanes.
    struct Layer {
        std::vector<Buffer<std::int32_t>> rows;
        std::vector<std::uint8_t> is_filled;
    };

    const std::int32_t* words_of(OutlineLayer layer, glm::ivec2 block) const;
    void store(OutlineLayer layer, glm::ivec2 block, const OutlineBlock& samples);

    std::array<Layer, 2> layers_;
    std::array<std::int32_t, block_words + 2 * packet_size> background_{};
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
