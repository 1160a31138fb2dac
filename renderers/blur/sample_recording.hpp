// Keeps the samples of a sharp picture as it is shaded, each with its depth and motion. A pixel on an edge
// keeps all eight, so that the two sides of the edge can part and are still antialiased.

#if defined(OSCAR_SAMPLE_RECORDING) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SAMPLE_RECORDING
#undef OSCAR_SAMPLE_RECORDING
#else
#define OSCAR_SAMPLE_RECORDING
#endif

#include "renderers/blur/motion_vectors.hpp"
#include "renderers/blur/packed_samples.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

inline constexpr int pixel_samples = 8;

/// The samples of a small square of pixels.
struct SamplePatch {
    static constexpr int side = 16;

    /// The packets with the sample of this number from each pixel on an edge.
    std::span<const SamplePacket> edge_packets(int number) const {
        const std::size_t count = (packets.size() - plain_count) / pixel_samples;
        return packets.subspan(plain_count + number * count, count);
    }

    glm::ivec2 corner;
    std::span<const SamplePacket> packets;
    std::size_t plain_count;  ///< The first packets hold the pixels whose samples are all alike.
    /// Bounds on the motion right and down and on the parallax, in pixels.
    Vec3f least_shift;
    Vec3f most_shift;
    /// Bounds on the channels, roughly in 8-bit levels.
    glm::vec4 darkest;
    glm::vec4 brightest;
};

class SampleRecording {
public:
    struct Tile {
        std::vector<SamplePacket> packets;
        std::vector<SamplePatch> patches;
        float bend = 0;  ///< The most of any sample.
    };

    /// `motion` is needed only until the picture is shaded.
    explicit SampleRecording(const MotionVectors& motion) : motion_(&motion) {}
    /// Call before the first tile is shaded.
    void start(const Shader& shader, int tile_count) {
        shader_ = &shader;
        tiles.resize(tile_count);
    }

    std::vector<Tile> tiles;

private:
    friend class TileRecorder;

    const MotionVectors* motion_;
    const Shader* shader_ = nullptr;
};

/// Records one tile, which has the pixels from `first` up to `end`.
class TileRecorder {
public:
    TileRecorder(SampleRecording& recording, int tile, glm::ivec2 first, glm::ivec2 end);

    /// Takes a packet that has either one sample from each of its pixels, or all eight in order. A pixel that
    /// is never added shows the background.
    void add(const Floats& xs, const Floats& ys, const Rays& rays, std::span<const Hits> layers,
             const ShadedSamples& shaded);
    /// The image must have this tile's pixels by now.
    void finish(const Image& image);

private:
    /// A packed sample without its colour and place.
    struct Words {
        Ints depths;
        Ints parallaxes;
        Ints motions;
    };
    struct EdgePixel {
        glm::ivec2 place;
        std::array<std::uint64_t, pixel_samples> keys;
        std::array<std::uint32_t, pixel_samples> parallaxes;
        std::array<std::uint32_t, pixel_samples> motions;
    };

    bool has(glm::ivec2 place) const {
        return place.x >= 0 && place.y >= 0 && place.x < size_.x && place.y < size_.y;
    }
    int index_of(glm::ivec2 place) const { return place.y * stride_ + place.x + packet_size; }
    void add_centres(const Ints& columns, const Ints& rows, const Words& words);
    void add_eights(const Ints& columns, const Ints& rows, const Words& words, const ShadedSamples& shaded);
    void pack_plain_pixels(const Image& image, glm::ivec2 corner);
    void pack_edge_pixels(std::span<const EdgePixel* const> edges);

    const SampleRecording& recording_;
    SampleRecording::Tile& tile_;
    glm::ivec2 first_;
    glm::ivec2 size_;
    int stride_;  ///< Rows have room for a packet at either end.
    // For each pixel. The depth of one on an edge is 0.
    std::vector<std::int32_t> depths_;
    std::vector<std::int32_t> parallaxes_;
    std::vector<std::int32_t> motions_;
    std::vector<EdgePixel> edges_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
