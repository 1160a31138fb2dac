#include "recorder/cut.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/archive.hpp"
#include "stage/film_results.hpp"
#include "stage/render_layers.hpp"
#include "stage/shutter.hpp"

namespace oscar::recorder {

Cut::Cut(std::span<const Reel> reels, const Edit* edit, Notices& notices)
    : reels_(reels),
      edit_(edit),
      size_(edit != nullptr ? edit->size : reels[0].size),
      fps_(edit != nullptr ? edit->fps : reels[0].fps) {
    if (edit != nullptr) {
        first_frames_.push_back(edit->frame_count);
        is_transparent_ = edit->is_transparent;
        soundtrack_ = edit->soundtrack;
        return;
    }
    for (const Reel& reel : reels) {
        chosen_.push_back({.reel = chosen_.size()});
        soundtrack_.add_part(reel.soundtrack, {0, reel.duration()}, static_cast<double>(frames()) / fps_, 1,
                             1);
        is_transparent_ = is_transparent_ || reel.is_transparent;
        first_frames_.push_back(frames() + std::max<std::int64_t>(std::llround(reel.duration() * fps_), 1));
        if (frames() > max_frames)
            throw Error("a film may have a million frames at most").at(reel.scene_span);
        if (reel.size == size_ && reel.fps == fps_) continue;
        notices.note(
            Diagnostic(fmt::format("this scene is shot at the first scene's {}x{} and {} frames a second",
                                   size_.width, size_.height, fps_))
                .at(reel.scene_span));
    }
}

Cut::Cut(std::span<const Reel> reels, std::vector<Pane::SceneMoment> chosen)
    : reels_(reels),
      edit_(nullptr),
      size_(reels[chosen.at(0).reel].size),
      fps_(reels[chosen[0].reel].fps),
      chosen_(std::move(chosen)) {
    for (const Pane::SceneMoment& start : chosen_)
        first_frames_.push_back(frames() +
                                std::max<std::int64_t>(std::llround(reels[start.reel].duration() * fps_), 1));
}

Composition Cut::layout_at(double number) const {
    if (edit_ != nullptr)
        return from_bytes<Composition>(
            edit_->frames[std::min(static_cast<std::size_t>(number + 1e-6), edit_->frames.size() - 1)]);
    const auto after = std::upper_bound(first_frames_.begin(), first_frames_.end() - 1, number + 1e-6);
    const auto reel = static_cast<std::size_t>(after - first_frames_.begin() - 1);
    Pane::SceneMoment moment = chosen_[reel];
    moment.time = (number - static_cast<double>(first_frames_[reel])) / fps_;
    return {.layers = {{.panes = {{.scene = moment}}}}};
}

bool Cut::contains(double seconds) const {
    const double number = seconds * fps_;
    return number >= 0 && number <= static_cast<double>(frames()) + 1e-6;
}

std::vector<std::int64_t> Cut::cuts() const {
    if (edit_ == nullptr) return first_frames_;
    std::vector<std::int64_t> found;
    std::string before;
    for (std::int64_t number = 0; number < frames(); ++number) {
        ArchiveWriter shown;
        for (const Layer& layer : layout_at(static_cast<double>(number)).layers) {
            const Pane& pane = layer.panes[0];
            shown(pane.scene.has_value(), pane.scene ? pane.scene->reel : 0,
                  pane.scene ? pane.scene->camera : 0, pane.media ? pane.media->path : "");
        }
        if (std::exchange(before, shown.bytes) != shown.bytes) found.push_back(number);
    }
    return found;
}

std::optional<Pane::SceneMoment> Cut::moment(std::int64_t number) const {
    std::optional<Pane::SceneMoment> found;
    for (const Layer& layer : layout_at(static_cast<double>(number)).layers) {
        const auto pane =
            std::ranges::find_if(layer.panes, [](const Pane& one) { return one.scene.has_value(); });
        if (pane != layer.panes.end() && (!found || !layer.is_inset)) found = pane->scene;
    }
    return found;
}

std::vector<Pane::SceneMoment> Cut::moments(double number) const {
    std::vector<Pane::SceneMoment> found;
    for (const Layer& layer : layout_at(number).layers) {
        for (const Pane& pane : layer.panes) {
            if (pane.scene) found.push_back(*pane.scene);
        }
    }
    return found;
}

std::vector<double> Cut::shutter_times(const Pane::SceneMoment& moment) const {
    const Reel& reel = reels_[moment.reel];
    std::vector<double> times;
    if (!reel.has_shutter) return times;
    for (const Shot& shot : sharp_shots(moment))
        std::ranges::copy(shutter_sample_times(shot, reel.timeline), std::back_inserter(times));
    return times;
}

std::vector<Shot> Cut::sharp_shots(const Pane::SceneMoment& moment) const {
    Shot shot = reels_[moment.reel].timeline.at(moment.time);
    for (const Camera& other : shot.other_cameras)
        shot.camera = other.identity == moment.camera ? other : shot.camera;
    std::vector<Shot> shots =
        drawn_layers_of(moment.layer != 0 ? layer_of(shot, moment.layer) : std::move(shot));
    for (Shot& one : shots) one.camera.shutter *= moment.speed;
    return shots;
}

void Cut::fit_to_pane(Shot& shot, const Area& area, Size film) const {
    // Widen the view in a pane narrower than the scene was framed for, so that nothing is cut off.
    const double narrowing = shot.settings.size.aspect() / area.pixels(size_).aspect();
    const auto widen = [&](Camera& camera) {
        if (edit_ != nullptr && narrowing > 1.02)
            camera.view_angle =
                2 * glm::degrees(std::atan(std::tan(glm::radians(camera.view_angle / 2)) * narrowing));
    };
    widen(shot.camera);
    for (ShutterSample& sample : shot.shutter_samples) widen(sample.camera);
    shot.settings.size = area.pixels(film);
}

std::vector<Pane> Cut::fill_pane(Pane& pane, Size film) const {
    if (edit_ != nullptr) attach_charts(pane.overlays, edit_->charts);
    if (!pane.scene) return {};
    std::vector<Shot> shots = sharp_shots(*pane.scene);
    for (Shot& one : shots) {
        add_shutter_samples(one, reels_[pane.scene->reel].timeline);
        fit_to_pane(one, pane.area, film);
    }
    Shot& shot = shots[0];
    if (pane.scene->has_overlays)
        pane.overlays.insert(pane.overlays.end(), shot.overlays.begin(), shot.overlays.end());
    // A clip's label joins the scene's own at the top, or it would be written over them.
    const auto is_at_top_left = [](const Overlay& one) {
        return one.corner == Anchor::top_left && !one.position;
    };
    if (std::ranges::any_of(pane.overlays, is_at_top_left) && pane.overlays[0].identity == 0 &&
        pane.area.size.x < 1)
        pane.overlays[0].corner = Anchor::top_left;
    pane.backdrop_colors = shot.background;
    pane.shot = std::move(shot);
    std::vector<Pane> above;
    for (Shot& one : std::span(shots).subspan(1))
        above.push_back({.area = pane.area, .shot = std::move(one), .is_render_layer = true});
    return above;
}

Composition Cut::frame(double number, Size size) const {
    Composition composition = layout_at(number);
    composition.size = size;
    for (Layer& layer : composition.layers) {
        if (edit_ != nullptr) attach_charts(layer.overlays, edit_->charts);
        for (Pane& pane : std::exchange(layer.panes, {})) {
            std::vector<Pane> above = fill_pane(pane, size);
            layer.panes.push_back(std::move(pane));
            std::ranges::move(above, std::back_inserter(layer.panes));
        }
    }
    const double time = (number + 1e-3) / fps_;
    for (const Subtitle& subtitle : soundtrack_.subtitles) {
        if (subtitle.is_burnt.value_or(!has_subtitle_track) && time >= subtitle.times.low &&
            time < subtitle.times.high)
            composition.subtitles.push_back({.content = overlay::Label{{subtitle.text}},
                                             .corner = Anchor::bottom,
                                             .height = 0.04,
                                             .plate_color = Color::from_hex(0x101216),
                                             .has_plate = true});
    }
    return composition;
}

}  // namespace oscar::recorder
