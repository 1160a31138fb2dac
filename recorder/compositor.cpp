#include "recorder/compositor.hpp"

#include <algorithm>
#include <map>

#include "base/late_library.hpp"
#include "recorder/pixels.hpp"

namespace oscar::recorder {
namespace {

std::span<const Pane> first_group_of(std::span<const Pane> panes) {
    std::size_t count = 1;
    while (count < panes.size() && panes[count].is_render_layer) ++count;
    return panes.first(count);
}

bool is_in_transition(const Layer& layer) {
    return layer.dissolve_fraction < 1 || layer.wipe_fraction < 1;
}

/// Draws the line round an inset.
void draw_border(Image& image, const Area& area, double opacity) {
    const int line = std::max(image.size.height / 360, 1);
    const glm::ivec2 corner = area.first_pixel(image.size);
    const Size inner = area.pixels(image.size);
    const std::vector<Color> grey{Color{Vec3(0.6, 0.63, 0.68)}};
    const Image across = filled({inner.width + 2 * line, line}, grey);
    const Image down = filled({line, inner.height}, grey);
    for (const int y : {-line, inner.height})
        composite_over(image, across, corner + glm::ivec2(-line, y), opacity);
    for (const int x : {-line, inner.width}) composite_over(image, down, corner + glm::ivec2(x, 0), opacity);
}

/// The frame's only picture, if there is nothing to add to that. Otherwise null.
const Image* bare_picture_of(const Composition& frame) {
    if (frame.layers.size() != 1 || !frame.subtitles.empty()) return nullptr;
    const Layer& layer = frame.layers[0];
    const Pane& pane = layer.panes[0];
    return layer.hides_lower_layers() && layer.overlays.empty() && layer.panes.size() == 1 && pane.picture &&
                   pane.overlays.empty()
               ? &pane.picture->value()
               : nullptr;
}

}  // namespace

void Compositor::paint(const std::vector<Overlay>& overlays, Image& image, PaintJob job) {
    if (overlays.empty()) return;
    if (!painter_) painter_ = OSCAR_LATE("text", make_overlay_painter)(notices_);
    if (job.paper.empty()) job.paper = paper_beneath_;
    job.picture = [this](const std::string& path, Size size) -> const Image& {
        return media_.picture(path, 0, size);
    };
    painter_->paint(overlays, image, job);
}

Image Compositor::draw(PaneGroup group, Size film) {
    const Pane& pane = group[0];
    const Size size = pane.area.pixels(film);
    Image image = pane.picture ? pane.picture->value() : filled(size, pane.background);
    if (const auto& media = pane.media) {
        const Image& picture = media_.fitted_picture(media->path, media->time, size, media->is_cropped);
        composite_over(image, picture, centred(picture.size, size));
    }
    for (const Pane& above : group.subspan(1)) composite_over(image, above.picture->value(), {0, 0});
    // Type in a small pane shrinks less than the pane does, so that it can still be read.
    const double fitted_height = std::min<double>(size.height, 1.3 * size.width);
    paint(pane.overlays, image,
          {.paper = pane.backdrop_colors,
           .camera = pane.shot ? std::optional(pane.shot->camera) : std::nullopt,
           .unit_height = std::sqrt(fitted_height * std::min<double>(film.height, 1.3 * film.width))});
    return image;
}

void Compositor::draw_group_over(Image& below, PaneGroup group, double opacity) {
    const Pane& pane = group[0];
    if (opacity <= 0) return;
    if (pane.is_framed) draw_border(below, pane.area, opacity);
    const glm::ivec2 corner = pane.area.first_pixel(below.size);
    const auto& media = pane.media;
    // Most panes have just one picture, which need not be copied.
    if (group.size() > 1 || !pane.overlays.empty() || !pane.background.empty() ||
        (media && media->is_cropped)) {
        composite_over(below, draw(group, below.size), corner, opacity);
    } else if (pane.picture) {
        composite_over(below, pane.picture->value(), corner, opacity);
    } else if (media) {
        const Size size = pane.area.pixels(below.size);
        const Image& picture = media_.fitted_picture(media->path, media->time, size, false);
        composite_over(below, picture, corner + centred(picture.size, size), opacity);
    }
}

void Compositor::draw_over(Image& below, std::span<const Pane> panes, double opacity) {
    while (!panes.empty()) {
        const PaneGroup group = first_group_of(panes);
        draw_group_over(below, group, opacity * group[0].opacity);
        panes = panes.subspan(group.size());
    }
}

Image Compositor::draw(const Layer& layer, Size size) {
    const PaneGroup first = first_group_of(layer.panes);
    const bool first_is_whole = first[0].area == Area() && !first[0].is_framed && first[0].opacity >= 1;
    Image image = first_is_whole ? draw(first, size) : Image(size);
    draw_over(image, std::span(layer.panes).subspan(first_is_whole ? first.size() : 0), 1);
    paint(layer.overlays, image, {.paper = layer.panes[0].backdrop_colors});
    return image;
}

void Compositor::draw_over(Image& below, const Layer& layer) {
    // A layer fades as a whole, so its parts must not show through each other.
    const bool has_parts = first_group_of(layer.panes).size() < layer.panes.size() || !layer.overlays.empty();
    if (layer.opacity < 1 && has_parts)
        return composite_over(below, draw(layer, below.size), {0, 0}, layer.opacity);
    draw_over(below, layer.panes, layer.opacity);
    paint(layer.overlays, below, {.paper = layer.panes[0].backdrop_colors});
}

const Image& Compositor::compose(const Composition& frame) {
    if (const Image* bare = bare_picture_of(frame)) return *bare;
    media_.next_frame();
    const std::vector<Layer>& layers = frame.layers;
    // A transition mixes two pictures: the frame so far, and what lay under the outgoing layers with the
    // incoming one on top.
    std::map<std::size_t, Image> pictures_under;
    for (std::size_t i = 0; i < layers.size(); ++i) {
        if (layers[i].is_over && is_in_transition(layers[i])) pictures_under[i - layers[i].outgoing];
    }
    if (layers.empty() || !layers[0].hides_lower_layers()) result_ = filled(frame.size, frame.background);
    std::vector<Color> paper = frame.background;
    for (std::size_t i = 0; i < layers.size(); ++i) {
        const Layer& layer = layers[i];
        if (pictures_under.contains(i)) pictures_under[i] = result_;
        paper_beneath_ = layer.is_over ? paper : std::vector<Color>();
        if (layer.hides_lower_layers()) {
            result_ = draw(layer, frame.size);
        } else if (!layer.is_over) {
            mix_in(result_, draw(layer, frame.size), layer, layer.opacity);
        } else if (is_in_transition(layer)) {
            Image incoming = pictures_under[i - layer.outgoing];
            draw_over(incoming, layer);
            mix_in(result_, incoming, layer, 1);
        } else {
            draw_over(result_, layer);
        }
        const Pane& ground = layer.panes[0];
        if (!layer.is_over)
            paper = ground.media ? std::vector{ground.media->mean_color} : ground.backdrop_colors;
    }
    paper_beneath_.clear();
    paint(frame.subtitles, result_, {});
    return result_;
}

}  // namespace oscar::recorder
