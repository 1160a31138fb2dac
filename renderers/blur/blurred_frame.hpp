// Sums the pictures of a blurred frame in linear light. A tile that is alike in all of them is left as it is.

#if defined(OSCAR_BLURRED_FRAME) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_BLURRED_FRAME
#undef OSCAR_BLURRED_FRAME
#else
#define OSCAR_BLURRED_FRAME
#endif

#include "renderers/blur/reprojection.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// Different tiles may be added to on different threads.
class BlurredFrame {
public:
    /// Each tile must be given `count` pictures in turn, of which `first` is the first.
    BlurredFrame(Image first, int count);

    void add_unchanged(int tile, const Image& picture);
    /// `spacing` is the distance between the passes on the lens, as a fraction of its radius.
    void add(int tile, const TileLight& light, float spacing);
    /// Smooths over the gaps between the passes on the lens, and encodes the result.
    Image finish() &&;

private:
    struct Tile {
        int unchanged_count = 0;          ///< How many pictures it had before it needed sums.
        std::unique_ptr<TileLight> sums;  ///< Its softness is the width of the gaps, in pixels.
    };

    TileLight& sums_of(int tile);
    void add_pixels(int tile, const Image& picture, float weight, TileLight& sums) const;
    /// Returns false, and leaves `smoothed` alone, if the tile has no gaps.
    bool smooth(int tile, TileLight& smoothed) const;

    Image image_;
    TileGrid grid_;
    float weight_;
    std::vector<Tile> tiles_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
