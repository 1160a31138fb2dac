#include <fmt/core.h>

#include "classes/common/media.hpp"
#include "classes/data/liaison.hpp"
#include "classes/edit/segment.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_camera.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "stage/film_results.hpp"

namespace oscar::classes {
namespace {

class Clip final : public Segment {
public:
    static constexpr const char* class_name = "CLIP";

    void set_file(const FileName& name) {
        media_ = probe_picture(director(), name);
        file.set(name);
    }

    void list_scenes(const Vec2& size_fraction, std::vector<SceneUse>& uses) const override {
        if ((scene().get() != nullptr) == file.is_set())
            throw Error(description() + " wants either a `scene=` or a `file=`").at(made_at());
        if (!file.is_set()) uses.push_back({scene().get(), camera().get(), size_fraction * own_area().size});
    }

    void plan(double film_fps, Size film_size, double outer_rate) override {
        Segment::plan(film_fps, film_size, outer_rate);
        const std::vector<Reel>& reels = director().service<FilmResults>().reels;
        reel_.reset();
        for (std::size_t i = 0; i < reels.size() && !file.is_set(); ++i)
            reel_ = reels[i].identity == shown_scene().serial() ? i : reel_;
        if (const SceneCamera* chosen_camera = camera().get();
            chosen_camera != nullptr && reel_ &&
            std::ranges::count(reel().cameras, chosen_camera->serial()) == 0)
            throw Error(fmt::format("{} was not ready while {} ran", chosen_camera->description(),
                                    shown_scene().description()))
                .at(made_at())
                .hint("leave out that scene's `start!`, and the editor runs it");
        const Range times = source_range();
        if (source_length() > 0 &&
            (times.low < 0 || times.low >= source_length() || times.high > source_length() + 1 / fps()))
            throw Error(fmt::format("{} goes as far as {:.6g} s, but its {} lasts {:.6g} s", description(),
                                    times.high, reel_ ? "scene" : "video", source_length()))
                .at(made_at());
        if (speed() == 0.0 && !duration() && hold() == 0)
            throw Error(description() + " has a `speed` of 0, so it needs a `duration=`").at(made_at());
    }

    bool follows_another() const override { return follows.is_set(); }

    Transparency transparency() const override {
        if (reel_) return reel().is_transparent ? Transparency::always : Transparency::never;
        return media_.has_alpha ? Transparency::as_layer : Transparency::never;
    }

    void set_clocks(std::int64_t frame) const override {
        if (!reel_) return;
        const double time = time_at(frame);
        shown_scene().time.set(time);
        for (Liaison* liaison : director().kept<Liaison>()) {
            if (const auto clock = reel().clocks.find(liaison->serial());
                clock != reel().clocks.end() && !liaison->time.is_bound())
                liaison->set_time(linear_at(clock->second, time, time_tolerance));
        }
    }

    void add_sounds(double start, Soundtrack& soundtrack) const override {
        if (has_ease() || follows.is_set()) return;
        const Soundtrack own{.sounds = {{.path = file().path}}};
        for (int repetition = 0; repetition < repeat() && (reel_ || media_.has_sound); ++repetition) {
            const double left = static_cast<double>(frames() - repetition * frames_per_repeat()) / fps() *
                                std::abs(playback_speed());
            const Range all = source_range();
            const Range shown = playback_speed() > 0 ? Range{all.low, std::min(all.high, all.low + left)}
                                                     : Range{std::max(all.low, all.high - left), all.high};
            if (left > 0)
                soundtrack.add_part(
                    reel_ ? reel().soundtrack : own, shown,
                    start + static_cast<double>(repetition * frames_per_repeat()) / fps() / total_rate(),
                    playback_speed() * total_rate(), gain());
        }
    }

    bool is_still_picture() const { return file.is_set() && media_.duration == 0; }

    /// Whether the clip adds any sound, or is muted on purpose. Nothing until it has been planned.
    std::optional<bool> is_audible() const {
        if (!is_listed && !is_in_panels) return std::nullopt;
        if (gain() == 0) return true;
        Soundtrack own;
        add_sounds(0, own);
        return !own.sounds.empty();
    }

    Slot<Ref<Scene>> scene;
    Slot<FileName> file;
    Slot<Ref<SceneCamera>> camera;
    Slot<std::optional<double>> from;
    Slot<std::optional<double>> to;
    Slot<std::optional<double>> speed;
    Slot<bool> reverse;
    Slot<double> hold;
    Slot<int> repeat{1};
    Slot<std::optional<bool>> overlays;
    Slot<Ref<Liaison>> follows;
    Slot<double> time_scale{1};
    Slot<double> time_offset;
    Slot<bool> crop;
    Slot<double> gain{1};

private:
    Scene& shown_scene() const {
        if (scene().get() == nullptr) throw Error(description() + " has lost its scene").at(made_at());
        return *scene().get();
    }
    const Reel& reel() const { return director().service<FilmResults>().reels.at(reel_.value_or(0)); }
    double source_length() const { return reel_ ? reel().duration() : (file.is_set() ? media_.duration : 0); }

    std::optional<double> own_aspect() const override {
        return media_.size && !crop() ? std::optional(media_.size->aspect()) : std::nullopt;
    }

    Range source_range() const {
        // Played backwards, it starts at `from` all the same.
        const bool starts_late = speed() && speed() < 0.0 && !(from() && to());
        const double first = from().value_or(starts_late ? source_length() : 0);
        const double last = to().value_or(starts_late ? 0 : source_length());
        return {std::min(first, last), std::max(first, last)};
    }

    /// Seconds of the source for each second of the clip. Negative when it plays backwards.
    double playback_speed() const {
        const bool is_stretched = !speed() && to() && duration() && length() > hold();
        const double size = is_stretched
                                ? (source_range().high - source_range().low) * repeat() / (length() - hold())
                                : std::abs(speed().value_or(1));
        return reverse() || (speed() && speed() < 0.0) || (from() && to() && to() < from()) ? -size : size;
    }

    std::int64_t frames_per_repeat() const {
        return playback_speed() == 0
                   ? 0
                   : std::max<std::int64_t>(
                         frames_in(std::min(
                             (source_range().high - source_range().low) / std::abs(playback_speed()), 1e9)),
                         1);
    }

    double natural_length() const override {
        constexpr double default_still_seconds = 3;
        if (source_length() == 0) return hold() > 0 ? hold() : default_still_seconds;
        return static_cast<double>(frames_per_repeat() * repeat() + frames_in(hold())) / fps();
    }

    double time_at(std::int64_t frame) const {
        if (const Liaison* leader = follows().get())
            return leader->shown_time() * time_scale() + time_offset();
        const std::int64_t period = frames_per_repeat();
        if (period == 0) return source_range().low;
        const std::int64_t shown = frame < period * repeat() ? frame % period : period - 1;
        const auto last = static_cast<double>(period - 1);
        const double done = has_ease() && last > 0 ? ease(static_cast<double>(shown) / last) * last
                                                   : static_cast<double>(shown);
        // Reversed playback samples the same moments as forward playback.
        return source_range().low +
               (playback_speed() > 0 ? done : last - done) * std::abs(playback_speed()) / fps();
    }

    std::vector<Pane> own_panes(std::int64_t frame, const Area& outer_area, bool is_over) const override {
        if (!reel_)
            return {{.area = outer_area,
                     .background = is_over ? std::vector<Color>() : std::vector{Color()},
                     .backdrop_colors = {Color()},
                     .media = Pane::MediaMoment{file().path, time_at(frame), crop(), media_.mean_color}}};
        const SceneCamera* chosen_camera = camera().get();
        return {{.area = outer_area,
                 .backdrop_colors = shown_scene().background().stops,
                 .scene = Pane::SceneMoment{
                     *reel_, time_at(frame), chosen_camera != nullptr ? chosen_camera->serial() : 0,
                     overlays().value_or(!inset()), std::abs(playback_speed()) * total_rate()}}};
    }

    std::optional<std::size_t> reel_;
    MediaInfo media_;
};

}  // namespace

void declare_clip(Director& director) {
    const SlotOptions seconds{"seconds", not_negative};
    ClassBuilder<Clip>(director, "SEGMENT",
                       "Shows a scene or part of one, a video or a picture. Slow motion of a scene draws "
                       "true in-between pictures.")
        .slot("scene", &Clip::scene, "The editor runs it, unless it has run.")
        .slot("file", &Clip::file, &Clip::file, &Clip::set_file,
              "In place of that: a video, or a picture, which is shown for 3 s.")
        .slot("camera", &Clip::camera, "With nil, the scene's own.")
        .slot("from", &Clip::from, "With nil, the start.", seconds)
        .slot("to", &Clip::to,
              "With nil, the end. With a `duration` and no `speed`, the part is fitted to that.", seconds)
        .slot("speed", &Clip::speed,
              "0.25 is slow motion, 0 a frozen moment, and a negative one plays backwards.")
        .slot("reverse", &Clip::reverse, "Whether it plays backwards.")
        .slot("hold", &Clip::hold, "How long its last picture stays.", {"seconds", Limits{0, 1e6}})
        .slot("repeat", &Clip::repeat, "How many times it plays.", {.limits = Limits{1, 10000}})
        .slot("overlays", &Clip::overlays,
              "Whether the scene's own are shown. With nil, unless it is an inset.")
        .slot("follows", &Clip::follows, "A liaison whose time it shows, as another clip's scene plays it.")
        .slot("time_scale", &Clip::time_scale, "Its seconds for each unit of that time.")
        .slot("time_offset", &Clip::time_offset, "Added to those.", {"seconds"})
        .slot("crop", &Clip::crop, "Whether a file fills the picture. Otherwise all of it is shown.")
        .slot("gain", &Clip::gain, "How loud its sounds are.", {.limits = not_negative});
    IdleRules<Clip>(director)
        .only_with({"camera", "overlays"}, {"scene"})
        .only_with({"crop"}, {"file"})
        .only_if(
            {"time_scale", "time_offset"}, [](Clip& clip) { return clip.follows_another(); },
            "it has no `follows=`", "`speed=` and `from=` choose what it shows")
        .only_if(
            {"from", "to", "speed", "reverse", "repeat", "follows"},
            [](Clip& clip) { return !clip.is_still_picture(); }, "it shows a still picture")
        .only_if(
            {"reverse"}, [](Clip& clip) { return !clip.follows_another(); },
            "its `follows=` chooses what it shows")
        .only_if({"gain"}, &Clip::is_audible, "it has no sound",
                 "a track plays only at a speed of 1, with no `ease=` or `follows=`");
}

}  // namespace oscar::classes
