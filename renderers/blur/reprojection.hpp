// Shows a recorded picture as it would be at other times and from other places on the lens. In each such pass
// every sample is moved along its motion vector and its parallax, and the nearest in each pixel is kept. So
// things hide each other as they would in a picture drawn afresh, at a small part of the cost.

#if defined(OSCAR_REPROJECTION) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_REPROJECTION
#undef OSCAR_REPROJECTION
#else
#define OSCAR_REPROJECTION
#endif

#include "renderers/blur/sample_recording.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

struct ReprojectionPass {
    float time;  ///< From the picture's, as a fraction of its share's times.
    Vec2f lens;  ///< From the picture's place on the lens, to the right and down.
    int sample;  ///< Which sample of each pixel it moves.
};

/// A pass's sample number. Any eight in line have them all, and sixteen are uncorrelated with time.
int sample_number(int pass);
/// Where in its pixel that sample lies, from 0 to 1.
Vec2f sample_position(int number);

/// Numbers for each pixel of a square tile of the frame.
struct alignas(64) TileLight {
    static constexpr int side = 64;
    using Plane = std::array<float, static_cast<std::size_t>(side) * side>;

    std::array<Plane, 4> channels;  ///< As in `Channels`.
    Plane softness;                 ///< That of the sharpest thing seen.
};

/// The tiles of a frame, row by row.
struct TileGrid {
    explicit TileGrid(Size of_size)
        : size(of_size.width, of_size.height), counts((size + TileLight::side - 1) / TileLight::side) {}

    int count() const { return counts.x * counts.y; }
    glm::ivec2 corner_of(int tile) const {
        return glm::ivec2(tile % counts.x, tile / counts.x) * TileLight::side;
    }
    glm::ivec2 size_of(int tile) const { return glm::min(size - corner_of(tile), TileLight::side); }
    bool are_alike(int tile, const Image& one, const Image& other) const;

    glm::ivec2 size;
    glm::ivec2 counts;
};

class Reprojection {
public:
    /// What can reach a tile.
    struct Surroundings {
        float streak = 0;    ///< The longest motion within the share, in pixels.
        float parallax = 0;  ///< The largest, in pixels.
        float contrast = 0;  ///< Roughly in 8-bit levels.

        bool is_unchanged() const { return (streak == 0 && parallax == 0) || contrast < 2.5F; }
    };

    /// Later passes must lie within the bounds of `passes`.
    Reprojection(const Image& image, const SampleRecording& recording,
                 std::span<const ReprojectionPass> passes);

    const Surroundings& surroundings(int tile) const { return tiles_[tile].surroundings; }
    /// Sets `light` to the mean of the passes. What a pass uncovers is guessed from beside it. `guessed`, if
    /// it is not null, gets the fraction of each pixel that was.
    void draw(int tile, std::span<const ReprojectionPass> passes, TileLight& light,
              TileLight::Plane* guessed = nullptr) const;

    const TileGrid grid;

private:
    struct Tile {
        std::vector<const SamplePatch*> patches;  ///< Those that can reach it or its margin.
        Surroundings surroundings;
        SamplePatch bounds{.least_shift = Vec3f(far_away),
                           .most_shift = Vec3f(-far_away),
                           .darkest = glm::vec4(far_away),
                           .brightest = glm::vec4(0)};
    };

    void add_patch(const SamplePatch& patch, Vec2f least, Vec2f most);

    const Image& image_;
    std::vector<Tile> tiles_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
