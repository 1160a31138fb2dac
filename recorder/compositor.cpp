#include "recorder/compositor.hpp"

#include <algorithm>
#include <span>

#include "base/late_library.hpp"
#include "recorder/pixels.hpp"

namespace oscar::recorder {

MediaReader& Compositor::reader_for(const std::string& path, Size pane) {
    constexpr std::size_t max_open = 12;
    const auto found = std::ranges::find_if(
        files_, [&](const OpenFile& one) { return one.path == path && one.pane == pane; });
    if (found != files_.end()) {
        files_.splice(files_.begin(), files_, found);
    } else {
        files_.push_front({path, pane, OSCAR_LATE("video", open_media_file)(path)});
    }
    if (files_.size() > max_open) files_.pop_back();
    return *files_.front().reader;
}

void Compositor::paint(const std::vector<Overlay>& overlays, Image& image, PaintJob job) {
    if (overlays.empty()) return;
    if (!painter_) painter_ = OSCAR_LATE("text", make_overlay_painter)(notices_);
    job.picture = [this](const std::string& path, Size size) -> const Image& {
        return reader_for(path, size).picture(0, size);
    };
    painter_->paint(overlays, image, job);
}

Image Compositor::draw(const Pane& pane, Size film) {
    const Size size = pane.area.pixels(film);
    Image image = pane.picture ? pane.picture->value()
                               : filled(size, pane.media ? pane.backdrop_colors : pane.background);
    if (pane.media) {
        MediaReader& reader = reader_for(pane.media->path, size);
        const Vec2 native_size(reader.size().width, reader.size().height);
        const Vec2 ratios = Vec2(size.width, size.height) / native_size;
        const glm::ivec2 fitted_size =
            glm::clamp(glm::round(native_size * (pane.media->is_cropped ? std::max(ratios.x, ratios.y)
                                                                        : std::min(ratios.x, ratios.y))),
                       1.0, 1.0 * Size::max_side);
        composite_over(image, reader.picture(pane.media->time, {fitted_size.x, fitted_size.y}),
                       (glm::ivec2(size.width, size.height) - fitted_size) / 2);
    }
    // Type in a small pane shrinks less than the pane does, so that it can still be read.
    const double fitted_height = std::min<double>(size.height, 1.3 * size.width);
    paint(pane.overlays, image,
          {.paper = pane.backdrop_colors,
           .camera = pane.shot ? std::optional(pane.shot->camera) : std::nullopt,
           .unit_height = std::sqrt(fitted_height * std::min<double>(film.height, 1.3 * film.width))});
    return image;
}

Image Compositor::draw(const Layer& layer, Size size) {
    const bool first_is_whole = layer.panes[0].area == Area() && !layer.panes[0].is_framed;
    Image image = first_is_whole ? draw(layer.panes[0], size) : Image(size);
    for (const Pane& pane : std::span(layer.panes).subspan(first_is_whole ? 1 : 0)) {
        const glm::ivec2 corner = pane.area.first_pixel(size);
        if (const int border = std::max(size.height / 360, 1); pane.is_framed) {
            const Size inner = pane.area.pixels(size);
            composite_over(
                image,
                filled({inner.width + 2 * border, inner.height + 2 * border}, {Color{Vec3(0.6, 0.63, 0.68)}}),
                corner - border);
        }
        composite_over(image, draw(pane, size), corner);
    }
    paint(layer.overlays, image, {.paper = layer.panes[0].backdrop_colors});
    return image;
}

const Image& Compositor::compose(const Composition& frame) {
    const bool has_base = !frame.layers.empty() && frame.layers[0].hides_lower_layers();
    if (has_base && frame.layers.size() == 1 && frame.layers[0].overlays.empty() && frame.subtitles.empty()) {
        const std::vector<Pane>& panes = frame.layers[0].panes;
        if (panes.size() == 1 && panes[0].picture && panes[0].overlays.empty())
            return panes[0].picture->value();
    }
    result_ = has_base ? draw(frame.layers[0], frame.size) : filled(frame.size, frame.background);
    for (const Layer& layer : std::span(frame.layers).subspan(has_base ? 1 : 0))
        blend_layer(result_, draw(layer, frame.size), layer);
    paint(frame.subtitles, result_, {});
    return result_;
}

}  // namespace oscar::recorder
