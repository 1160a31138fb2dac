#include <fmt/core.h>

#include "base/numbers.hpp"
#include "classes/cues/core/cue.hpp"
#include "classes/data/driven_liaison.hpp"
#include "classes/data/shared_clock.hpp"
#include "classes/scene/scene.hpp"
#include "director/native/class_builder.hpp"
#include "stage/step_gap.hpp"

namespace oscar::classes {
namespace {

class Play final : public Cue {
public:
    static constexpr const char* class_name = "PLAY";

    void prepare() override {
        Cue::prepare();
        try {
            choose_speed();
            playback_ = plan(true);
            warn_of_mixed_units();
            for (const DrivenLiaison& one : driven_in(*playback_)) {
                warn_of_gap(one, *playback_);
                one.data->expect(one.own_time(playback_->from), one.own_time(playback_->to));
                one.data->planned_play_stop = {one.own_time(playback_->to),
                                               !speed() || playback_->skips_first};
            }
        } catch (const Error& error) {
            if (error.kind != Error::Kind::unknown_name) throw;
        }
    }

    bool waits_for_stream() const override {
        return playback_ && !is_over() && !duration() && !std::isfinite(length());
    }
    bool is_paced_by_data() const override { return shows_each_step() || waits_for_stream(); }

    Slot<Refs<Liaison>> liaison;
    Slot<std::optional<double>> from;
    Slot<std::optional<double>> to;
    Slot<std::optional<double>> speed;

private:
    struct PlaybackPlan {
        double from = 0;
        double to = 0;
        bool skips_first = false;        ///< The previous PLAY has just shown the first step.
        std::vector<double> step_times;  ///< At one step a frame: data times, both ends included.
        /// Whether the steps, or the end, are found as a stream arrives. Until then `to` may be infinite.
        bool is_live = false;
        bool is_complete = true;
        std::map<std::uint64_t, double> clock_shifts;  ///< By the liaisons' serials.
    };

    std::vector<Liaison*> liaisons() const {
        if (!liaison.is_set()) throw Error(description() + " has no `liaison=`").at(made_at());
        return liaison().get();
    }

    std::vector<DrivenLiaison> driven_in(const PlaybackPlan& playback) const {
        std::vector<DrivenLiaison> driven;
        for (Liaison* one : liaisons()) {
            const auto shift = playback.clock_shifts.find(one->serial());
            driven.push_back({one, shift != playback.clock_shifts.end() ? shift->second : 0});
        }
        return driven;
    }

    /// Whether another PLAY begins with this one, and goes through its data in the same way.
    bool is_in_step_with(const Play& other) const {
        const bool begins_with_it = other.predecessor() == predecessor() &&
                                    other.stated_offset() == stated_offset() && !other.is_over() &&
                                    (!other.is_active() || has_reached(elapsed(), other.elapsed()));
        return begins_with_it && other.from() == from() && other.to() == to() && other.speed() == speed() &&
               other.rate() == rate() && (speed() || other.duration() == duration());
    }

    /// Its liaisons, and then the logs of the PLAYs that are in step with it.
    std::vector<Liaison*> with_logs_in_step() const {
        std::vector<Liaison*> all = liaisons();
        const auto is_log = [](const Liaison* one) { return one->has_data() && one->log_clock(); };
        if (!director().schedule().is_enrolled(*this) || std::ranges::none_of(all, is_log)) return all;
        for (const Object* object : director().schedule().enrolled()) {
            const auto* other = dynamic_cast<const Play*>(object);
            if (other != nullptr && other != this && !other->is_deleted() && is_in_step_with(*other))
                std::ranges::copy_if(other->liaison().get(), std::back_inserter(all), is_log);
        }
        return all;
    }

    /// Notes the shifts of its liaisons. Gives the driver's times of the logs that other PLAYs play on the
    /// same clock, which this one must go through too if it is to keep up with them.
    std::vector<double> share_clocks(PlaybackPlan& playback) const {
        const std::vector<Liaison*> all = with_logs_in_step();
        const std::vector<ClockPlace> places = places_on_clocks(all);
        const std::size_t own_count = liaisons().size();
        std::set<std::size_t> own_clocks;
        std::vector<double> times;
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (!places[i].start) continue;
            if (i < own_count) {
                playback.clock_shifts[all[i]->serial()] = places[i].shift;
                own_clocks.insert(places[i].earliest);
            } else if (own_clocks.contains(places[i].earliest)) {
                const DrivenLiaison other{all[i], places[i].shift};
                if (shows_each_step()) std::ranges::copy(other.times(), std::back_inserter(times));
                times.push_back(other.driver_time(all[i]->known_times().front()));
                times.push_back(other.driver_time(all[i]->known_times().back()));
            }
        }
        return times;
    }

    void warn_of_mixed_units() const {
        const std::vector<Liaison*> driven = liaisons();
        const auto differ = [](const Liaison* a, const Liaison* b) {
            const std::string first = a->time_unit();
            const std::string second = b->time_unit();
            const bool is_known = first == "step" || second == "step" || (!first.empty() && !second.empty());
            return is_known && first != second && !a->time_scale.is_set() && !b->time_scale.is_set();
        };
        const auto mismatch = std::adjacent_find(driven.begin(), driven.end(), differ);
        if (mismatch == driven.end()) return;
        const auto unit_of = [](const Liaison* one) {
            return one->label() + " counts in " +
                   (one->time_unit().empty() ? "its own time" : one->time_unit());
        };
        director().warn(Diagnostic(description() + " gives both the same time, but " + unit_of(mismatch[0]) +
                                   " and " + unit_of(mismatch[1]))
                            .hint("give one a `time_scale=`"),
                        made_at());
    }

    /// Warns if much of the film is interpolated across a gap in the data, where it would pass for results.
    void warn_of_gap(const DrivenLiaison& driven, const PlaybackPlan& playback) const {
        Liaison& data = *driven.data;
        const Message blends = Message::from_selector(director().symbols, "interpolate?");
        if (shows_each_step() || playback.is_live || !data.type().understands(blends)) return;
        const std::vector<double> times = driven.times();
        const std::optional<std::size_t> step = step_before_gap(times);
        if (!step) return;
        const auto [first, last] = std::minmax(playback.from, playback.to);
        const double within = std::min(last, times[*step + 1]) - std::max(first, times[*step]);
        if (within <= 0.1 * (last - first) || !director().send(&data, "interpolate?").truth()) return;
        director().warn(
            Diagnostic(fmt::format(
                           "{} has no step between {} and {}, so {:.0f}% of what {} shows is not in the data",
                           data.label(), format_number(times[*step]), format_number(times[*step + 1]),
                           100 * within / (last - first), description()))
                .hint(
                    "leave that part out with `from=` or `to=`, or hold each step with `interpolate= false`"),
            made_at());
    }

    /// Whether its data has no end, and it names none.
    bool is_open_ended() const {
        return !to() && speed().value_or(1) > 0 && std::ranges::any_of(liaisons(), &Liaison::is_endless);
    }

    /// Data that keeps a film's time is played at a speed of 1, unless something else sets the pace.
    void choose_speed() {
        const std::vector<Liaison*> played = liaisons();
        if (!speed() && !speed.is_set() && !played.empty() && played[0]->keeps_film_time() &&
            (!duration() || is_open_ended()))
            speed.set(1);
    }

    /// How far an open-ended PLAY goes in its duration, or else in the scene's.
    std::optional<double> open_ended_span() const {
        const Scene* scene = Scene::running(director());
        std::optional<double> seconds = duration();
        if (const auto whole = scene != nullptr ? scene->duration() : std::nullopt; whole && !seconds)
            seconds = *whole * effective_rate();
        return seconds ? std::optional(*seconds * speed().value_or(1)) : std::nullopt;
    }

    bool shows_each_step() const { return !duration() && !speed(); }

    /// Whether there is a stream, and it need not be waited for to its end.
    bool can_follow_stream(const std::vector<Liaison*>& driven) const {
        const bool needs_whole_run = (speed() && speed() < 0.0) || (from() && to() && to() < from()) ||
                                     (has_ease() && (shows_each_step() || !to())) ||
                                     (duration() && !speed() && !to());
        return !needs_whole_run &&
               std::any_of(driven.begin(), driven.end(), [](const Liaison* one) { return one->is_open(); });
    }

    double step_after(const PlaybackPlan& playback, double when) const {
        double next = infinity;
        for (const DrivenLiaison& one : driven_in(playback))
            next = std::min(next, one.time_after(when + 1e-12 * std::abs(when)));
        return next;
    }

    /// Reads enough of a stream to decide whether playback goes on after so many seconds.
    void look_ahead(PlaybackPlan& playback, double seconds) const {
        if (playback.is_complete) return;
        const double frames = (seconds + time_tolerance) / frame_period() + (playback.skips_first ? 1 : 0);
        if (const auto data_speed = speed()) {
            playback.is_complete =
                !std::isfinite(step_after(playback, playback.from + *data_speed * frames * frame_period()));
            if (!playback.is_complete) return;
            playback.to = playback.from;
            for (const DrivenLiaison& one : driven_in(playback))
                playback.to = std::max(playback.to, one.driver_time(one.data->known_times().back()));
        }
        while (!playback.is_complete && static_cast<double>(playback.step_times.size()) <= frames) {
            const double next = std::min(step_after(playback, playback.step_times.back()), playback.to);
            if (std::isfinite(next)) playback.step_times.push_back(next);
            playback.is_complete = next == playback.to;
            if (playback.is_complete) playback.to = playback.step_times.back();
        }
    }

    void go_on_from_stop(PlaybackPlan& playback, const DrivenLiaison& first, bool in_advance,
                         double tolerance) const {
        const bool is_planned = in_advance && first.data->planned_play_stop;
        const auto& pause = is_planned ? first.data->planned_play_stop : first.data->last_play_stop;
        if (!pause) return;
        const double stop = first.driver_time(pause->time);
        if (!is_planned && std::abs(stop - first.driver_time(first.data->now())) > tolerance) return;
        // Once the data has been played to its end, another PLAY plays it again.
        if (!from() && (std::abs(stop - playback.to) > tolerance || is_open_ended())) playback.from = stop;
        playback.skips_first = pause->was_shown && std::abs(stop - playback.from) <= tolerance;
    }

    /// With `in_advance`, playback continues from where the PLAYs prepared before this one will stop.
    PlaybackPlan plan(bool in_advance = false) const {
        if (liaisons().empty()) return {};
        const bool backwards = speed() < 0.0 && speed();
        const bool is_live = can_follow_stream(liaisons());
        PlaybackPlan playback{.is_live = is_live, .is_complete = !is_live || (to() && !shows_each_step())};
        std::vector<double> times = share_clocks(playback);
        const std::vector<DrivenLiaison> driven = driven_in(playback);
        for (const DrivenLiaison& one : driven) {
            if (!is_live) one.data->times();
            const std::vector<double> own = one.times();
            times.insert(times.end(), own.begin(), own.end());
        }
        std::sort(times.begin(), times.end());
        const double end = is_live ? infinity : times.back();
        playback.from = from().value_or(backwards ? end : times.front());
        playback.to = to().value_or(backwards ? times.front() : end);
        const double tolerance = 1e-9 * (times.back() - times.front());
        go_on_from_stop(playback, driven[0], in_advance, tolerance);
        if (is_open_ended() && !is_live)
            playback.to = playback.from + open_ended_span().value_or(times.back() - times.front());
        if (!shows_each_step()) return playback;
        if (is_live && playback.to > playback.from) {
            playback.step_times = {playback.from};
            return playback;
        }
        playback.is_live = false;
        playback.is_complete = true;
        playback.step_times = {std::min(playback.from, playback.to)};
        const double last = std::max(playback.from, playback.to);
        for (const double time : times) {
            if (time > playback.step_times.back() + tolerance && time < last - tolerance)
                playback.step_times.push_back(time);
        }
        if (playback.from != playback.to) playback.step_times.push_back(last);
        if (playback.from > playback.to) std::reverse(playback.step_times.begin(), playback.step_times.end());
        return playback;
    }

    /// The time between frames, on the cue's own clock.
    double frame_period() const {
        return effective_rate() / (Scene::running(director()) != nullptr
                                       ? Scene::running(director())->frames_per_second()
                                       : default_fps);
    }

    double length_of(const PlaybackPlan& playback) const {
        if (!playback.is_complete && speed() != 0.0) return infinity;
        if (const auto data_speed = speed()) {
            if (*data_speed == 0)
                throw Error(description() + " has a `speed` of 0, so it needs a `duration=`").at(made_at());
            return std::abs((playback.to - playback.from) / *data_speed);
        }
        return std::max(static_cast<double>(playback.step_times.size()) - (playback.skips_first ? 1 : 0),
                        1.0) *
               frame_period();
    }

    double natural_length() const override {
        if (playback_ && is_active()) look_ahead(*playback_, elapsed_by_clock());
        return playback_ && (is_over() || Scene::running(director()) != nullptr) ? length_of(*playback_)
                                                                                 : length_of(plan());
    }

    void on_begin() override {
        choose_speed();
        playback_ = plan();
        for (Liaison* one : liaisons()) one->begin_play();
        const Scene* scene = Scene::running(director());
        const double period = frame_period();
        const double next_frame =
            elapsed() + (scene != nullptr ? scene->seconds_to_next_frame() * effective_rate() : 0);
        first_frame_ = next_frame - std::floor((next_frame + time_tolerance) / period) * period;
        last_frame_ = first_frame_ + (ticks_until(length() - first_frame_, 1 / period) - 1) * period;
        // A scene's duration is rounded to frames, which can leave out the last one of a PLAY that is as
        // long.
        if (const auto scene_last = scene != nullptr ? scene->last_frame_time() : std::nullopt) {
            const double cut = elapsed() + (*scene_last - scene->time()) * effective_rate();
            if (cut < last_frame_ && length() <= cut + 1.5 * period + time_tolerance) last_frame_ = cut;
        }
        if (playback_->skips_first) first_frame_ -= period;
    }

    double data_time(const PlaybackPlan& playback) const {
        if (const auto data_speed = speed()) {
            const double seconds = eased_elapsed() + (playback.skips_first ? frame_period() : 0);
            const double travelled =
                std::min(std::abs(*data_speed) * seconds, std::abs(playback.to - playback.from));
            return playback.from + std::copysign(travelled, playback.to - playback.from);
        }
        if (playback.is_live && !playback.step_times.empty())
            return time_at_step(playback, (elapsed() - first_frame_) / frame_period());
        const double span = last_frame_ - first_frame_;
        const double along =
            span > time_tolerance ? ease((elapsed() - first_frame_) / span) : std::floor(fraction());
        if (playback.step_times.size() < 2 || along >= 1) return std::lerp(playback.from, playback.to, along);
        return time_at_step(playback, along * static_cast<double>(playback.step_times.size() - 1));
    }

    static double time_at_step(const PlaybackPlan& playback, double position) {
        const auto stop = static_cast<std::size_t>(std::max(position + 1e-9, 0.0));
        if (stop + 1 >= playback.step_times.size()) return playback.step_times.back();
        const double rest = position - static_cast<double>(stop);
        return std::lerp(playback.step_times[stop], playback.step_times[stop + 1], rest > 1e-9 ? rest : 0);
    }

    bool enter_trial(bool begins) override {
        if (begins) Trial::keep(playback_, first_frame_, last_frame_);
        for (Liaison* driven : liaisons()) Trial::keep(driven->last_play_stop);
        return true;
    }

    void on_progress() override {
        if (!playback_) return;
        // A tick between two frames lies between two steps.
        look_ahead(*playback_, shows_each_step() ? ticks_until(elapsed() - std::max(first_frame_, 0.0),
                                                               1 / frame_period()) *
                                                       frame_period()
                                                 : elapsed());
        const double now = data_time(*playback_);
        const bool is_shown =
            has_reached(elapsed(), last_frame_) || (playback_->is_live && shows_each_step());
        for (const DrivenLiaison& one : driven_in(*playback_)) {
            one.data->set_time(one.own_time(now));
            one.data->last_play_stop = {one.own_time(now), (!speed() || playback_->skips_first) && is_shown};
        }
    }

    mutable std::optional<PlaybackPlan> playback_;
    double first_frame_ = 0;  ///< The elapsed times of the first and last frame.
    double last_frame_ = 0;
};

}  // namespace

void declare_play(Director& director) {
    const SlotOptions data_time{"the data's own unit"};
    ClassBuilder<Play>(director, "CUE",
                       "Plays data. With a duration, its first frame shows `from` and its last `to`; with "
                       "neither duration nor speed, one step a frame.")
        .slot("liaison", &Play::liaison, "Whose time it drives. Also `target`, as for other cues.")
        .alias("target", "liaison")
        .slot("from", &Play::from, "With nil, the first step, or where the PLAY before it stopped.",
              data_time)
        .slot("to", &Play::to, "With nil, the last step.", data_time)
        .slot("speed", &Play::speed, "Data time for each second of film. A negative one plays backwards.");
}

}  // namespace oscar::classes
