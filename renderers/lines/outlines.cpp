#include "renderers/lines/outlines.hpp"

#include "base/for_each_index.hpp"
#include "renderers/common/srgb_pixels.hpp"
#include "renderers/lines/outline_crossings.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// The ink on some rows of a picture, in blocks of pixels.
class OutlineInk {
public:
    static constexpr int rows = 16;

    OutlineInk(int top, int columns, float line_width)
        : top_(top),
          blocks_((glm::ivec2(columns, rows) + SampleGrid::block - 1) / SampleGrid::block),
          reach_(reach_of(line_width)),
          density_(std::min(line_width, 1.0F)),
          amounts_(static_cast<std::size_t>(blocks_.x) * blocks_.y) {}

    /// How far from a line the middle of a pixel can be that it touches. A thinner one than a pixel is paler.
    static float reach_of(float line_width) { return std::max(line_width, 1.0F) / 2 + 0.5F; }

    /// `piece` is in pixels.
    void add(const OutlinePiece& piece) {
        const Vec2f from = piece.from - Vec2f(0.5F, 0.5F + static_cast<float>(top_));
        const Vec2f span = piece.to - piece.from;
        const Vec2f along = span / (glm::dot(span, span) + 1e-12F);
        const glm::ivec2 first =
            glm::max(glm::min(from, from + span) - reach_ + 1.0F, 0.0F) / Vec2f(SampleGrid::block);
        const glm::ivec2 last =
            glm::min(glm::ivec2(glm::max(from, from + span) + reach_) / SampleGrid::block, blocks_ - 1);
        const Floats xs = to_floats(lane_numbers() & 3) - from.x;
        const Floats ys = to_floats(lane_numbers() >> 2) - from.y;
        for (int row = first.y; row <= last.y; ++row) {
            for (int column = first.x; column <= last.x; ++column) {
                Floats x = xs + static_cast<float>(column * SampleGrid::block.x);
                Floats y = ys + static_cast<float>(row * SampleGrid::block.y);
                const Floats nearest = clamped(x * along.x + y * along.y, 0, 1);
                x -= nearest * span.x;
                y -= nearest * span.y;
                float* amounts = amounts_[row * blocks_.x + column].data();
                max(to_lanes(amounts), min(reach_ - sqrt(x * x + y * y), 1) * (piece.opacity * density_))
                    .store(amounts);
            }
        }
    }

    void print(Image& image, const glm::vec4& color) const {
        for (int i = 0; i < std::ssize(amounts_); ++i) {
            const glm::ivec2 corner = glm::ivec2(i % blocks_.x, i / blocks_.x) * SampleGrid::block;
            for (unsigned rest = bits_of(to_lanes(amounts_[i].data()) > 0); rest != 0; rest &= rest - 1) {
                const int lane = std::countr_zero(rest);
                const glm::ivec2 at = corner + glm::ivec2(lane & 3, top_ + (lane >> 2));
                if (at.x >= image.size.width || at.y >= image.size.height) continue;
                std::uint8_t* pixel = image.pixel(at.x, at.y);
                encode_pixel(pixel, glm::mix(decode_pixel(pixel), color, amounts_[i][lane]));
            }
        }
    }

private:
    int top_;
    glm::ivec2 blocks_;
    float reach_;
    float density_;
    std::vector<Packet<float>> amounts_;
};

/// A scenery as its outlines see it.
struct OutlineView {
    OutlineView(const Scenery& scenery, const OutlineScale& lengths)
        : scale(lengths), surfaces(scenery, world), samples(surfaces, scale) {}

    std::vector<Crossing> crossings(OutlineLayer layer) const {
        if (layer == OutlineLayer::front && !surfaces.has_veils()) return {};
        return find_crossings(surfaces, scale, samples, layer);
    }
    /// That of the nearest thing at a sample, if that lets light through, and otherwise 0.
    float veil_opacity_at(glm::ivec2 sample) const {
        return veil_opacity_of(surfaces, samples.at(OutlineLayer::front, sample));
    }

    OutlineScale scale;
    EmbreeWorld world;
    Surfaces surfaces;
    OutlineSamples samples;
};

/// Halfway between the opacities of the faintest and the densest veils. Nothing unless they differ.
std::optional<float> middle_veil_opacity(const Surfaces& surfaces) {
    Range all;
    for (std::uint32_t id = 0; id < surfaces.scenery.instances.size(); ++id) {
        const double opacity = surfaces.instance(id).material.opacity;
        if (surfaces.is_veil(id) && !surfaces.instance(id).is_ground) all.add(Range{opacity, opacity});
    }
    if (!(all.high > all.low + 1e-3)) return std::nullopt;
    return static_cast<float>((all.low + all.high) / 2);
}

/// The pieces of all outlines, in pixels.
std::vector<OutlinePiece> outlines_of(const Scenery& scenery, const OutlineScale& scale) {
    constexpr float speck = 4;
    const OutlineView whole(scenery, scale);
    std::vector<OutlinePiece> pieces;
    const auto add = [&](std::span<const Crossing> crossings) {
        for (const auto& [from, to, opacity] :
             join_crossings(crossings, whole.samples.extent, speck * scale.detail / scale.spacing))
            pieces.push_back({(from + 0.5F) * scale.spacing, (to + 0.5F) * scale.spacing, opacity});
    };
    add(whole.crossings(OutlineLayer::front));
    const std::optional<float> middle = middle_veil_opacity(whole.surfaces);
    if (!middle) {
        add(whole.crossings(OutlineLayer::solid));
        return pieces;
    }
    // A view has only the nearest veil, so what is all but solid behind a window needs a second one.
    Scenery dense = scenery;
    std::erase_if(dense.instances, [&](const Scenery::SceneInstance& object) {
        return object.instance->material.opacity < *middle;
    });
    const OutlineView behind(dense, scale);
    for (const OutlineLayer layer : {OutlineLayer::solid, OutlineLayer::front}) {
        std::vector<Crossing> crossings = behind.crossings(layer);
        for (Crossing& one : crossings) {
            const float over =
                std::min(whole.veil_opacity_at(one.sample),
                         whole.veil_opacity_at(one.sample + glm::ivec2(1 - one.axis, one.axis)));
            if (over < *middle) one.opacity *= 1 - over;
        }
        add(crossings);
    }
    return pieces;
}

}  // namespace

void add_outlines(Image& image, const Scenery& scenery) {
    const RenderSettings& settings = scenery.shot.settings;
    if (settings.outline <= 0) return;
    const OutlineScale scale(settings);
    const float reach = OutlineInk::reach_of(scale.width);
    std::vector<std::vector<OutlinePiece>> bands((image.size.height + OutlineInk::rows - 1) /
                                                 OutlineInk::rows);
    const auto band_at = [&](float y) {
        return std::clamp(static_cast<int>(y) / OutlineInk::rows, 0, static_cast<int>(bands.size()) - 1);
    };
    for (const OutlinePiece& piece : outlines_of(scenery, scale)) {
        const auto [top, bottom] = std::minmax(piece.from.y, piece.to.y);
        for (int band = band_at(top - reach); band <= band_at(bottom + reach); ++band)
            bands[band].push_back(piece);
    }
    const glm::vec4 color(settings.outline_color.linear(), 1);
    for_each_index(bands.size(), [&](std::size_t band) {
        if (bands[band].empty()) return;
        OutlineInk ink(static_cast<int>(band) * OutlineInk::rows, image.size.width, scale.width);
        for (const OutlinePiece& piece : bands[band]) ink.add(piece);
        ink.print(image, color);
    });
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oscar::renderers {

HWY_EXPORT(add_outlines);

void add_outlines(Image& image, const Scenery& scenery) {
    HWY_DYNAMIC_DISPATCH(add_outlines)(image, scenery);
}

}  // namespace oscar::renderers
#endif
