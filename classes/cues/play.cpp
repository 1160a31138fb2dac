#include "classes/cues/cue.hpp"
#include "classes/data/liaison.hpp"
#include "classes/scene/scene.hpp"
#include "director/objects/class_builder.hpp"

namespace oscar {
namespace {

class Play final : public Cue {
public:
    static constexpr const char* class_name = "PLAY";

    void prepare() override {
        Cue::prepare();
        try {
            course_ = plan(true);
            for (Liaison* driven : liaisons()) {
                driven->expect(course_->from, course_->to);
                driven->planned_pause = {course_->to, !speed() || course_->skips_first};
            }
        } catch (const Error& error) {
            if (error.kind != Error::Kind::unknown_name) throw;
        }
    }

    Slot<Refs<Liaison>> liaison;
    Slot<std::optional<double>> from;
    Slot<std::optional<double>> to;
    Slot<std::optional<double>> speed;

private:
    struct Course {
        double from = 0;
        double to = 0;
        bool skips_first = false;   ///< The PLAY before has just shown it.
        std::vector<double> stops;  ///< With one step a frame: their times, both ends included.
    };

    std::vector<Liaison*> liaisons() const {
        if (!liaison.is_set()) throw Error(description() + " has no `liaison=`").at(made_at());
        return liaison().get();
    }

    bool shows_each_step() const { return !duration() && !speed(); }

    /// With `in_advance`, it goes on from where the PLAYs that were prepared before it will stop.
    Course plan(bool in_advance = false) const {
        const std::vector<Liaison*> driven = liaisons();
        if (driven.empty()) return {};
        std::vector<double> times;
        for (const Liaison* one : driven) {
            const std::vector<double> own = one->driver_times();
            times.insert(times.end(), own.begin(), own.end());
        }
        std::sort(times.begin(), times.end());
        const bool backwards = speed() < 0.0 && speed();
        Course course{backwards ? times.back() : times.front(),
                      to().value_or(backwards ? times.front() : times.back())};
        const bool is_foreseen = in_advance && driven[0]->planned_pause;
        const auto& pause = is_foreseen ? driven[0]->planned_pause : driven[0]->left_by_play;
        const double tolerance = 1e-9 * (times.back() - times.front());
        const bool was_left =
            pause && (is_foreseen || std::abs(pause->time - driven[0]->driver_time()) <= tolerance);
        // Once the data has been played to its end, another PLAY plays it again.
        if (was_left && std::abs(pause->time - course.to) > tolerance) course.from = pause->time;
        course.from = from().value_or(course.from);
        course.skips_first = was_left && pause->was_shown && std::abs(pause->time - course.from) <= tolerance;
        if (!shows_each_step()) return course;

        course.stops = {std::min(course.from, course.to)};
        const double last = std::max(course.from, course.to);
        for (const double time : times) {
            if (time > course.stops.back() + tolerance && time < last - tolerance)
                course.stops.push_back(time);
        }
        if (course.from != course.to) course.stops.push_back(last);
        if (course.from > course.to) std::reverse(course.stops.begin(), course.stops.end());
        return course;
    }

    /// The time between frames, on its own clock.
    double frame_period() const {
        return pace() / (Scene::running() != nullptr ? Scene::running()->frames_per_second() : default_fps);
    }

    double length_of(const Course& course) const {
        if (const auto rate_of_data = speed()) {
            if (*rate_of_data == 0)
                throw Error(description() + " has a `speed` of 0, so it needs a `duration=`").at(made_at());
            return std::abs((course.to - course.from) / *rate_of_data);
        }
        return std::max(static_cast<double>(course.stops.size()) - (course.skips_first ? 1 : 0), 1.0) *
               frame_period();
    }

    double natural_length() const override {
        return course_ && (is_over() || Scene::running() != nullptr) ? length_of(*course_)
                                                                     : length_of(plan());
    }

    void on_begin() override {
        course_ = plan();
        const Scene* scene = Scene::running();
        const double period = frame_period();
        const double next_frame =
            elapsed() + (scene != nullptr ? scene->seconds_to_next_frame() * pace() : 0);
        first_frame_ = next_frame - std::floor((next_frame + time_tolerance) / period) * period;
        last_frame_ = first_frame_ + (ticks_until(length() - first_frame_, 1 / period) - 1) * period;
        // A scene's duration is rounded to frames, which can leave out the last one of a PLAY that is as
        // long.
        if (const auto scene_last = scene != nullptr ? scene->last_frame_time() : std::nullopt) {
            const double cut = elapsed() + (*scene_last - scene->time()) * pace();
            if (cut < last_frame_ && length() <= cut + 1.5 * period + time_tolerance) last_frame_ = cut;
        }
        if (course_->skips_first) first_frame_ -= period;
    }

    double data_time(const Course& course) const {
        if (const auto rate_of_data = speed()) {
            const double seconds = eased_elapsed() + (course.skips_first ? frame_period() : 0);
            const double travelled =
                std::min(std::abs(*rate_of_data) * seconds, std::abs(course.to - course.from));
            return course.from + std::copysign(travelled, course.to - course.from);
        }
        const double span = last_frame_ - first_frame_;
        const double along =
            span > time_tolerance ? ease((elapsed() - first_frame_) / span) : std::floor(fraction());
        if (course.stops.size() < 2 || along >= 1) return std::lerp(course.from, course.to, along);
        const double position = std::max(along, 0.0) * static_cast<double>(course.stops.size() - 1);
        const auto stop = static_cast<std::size_t>(position);
        return std::lerp(course.stops[stop], course.stops[stop + 1], position - static_cast<double>(stop));
    }

    void on_progress() override {
        if (!course_) return;
        const double now = data_time(*course_);
        for (Liaison* driven : liaisons()) {
            driven->drive_to(now);
            driven->left_by_play = {
                now, (!speed() || course_->skips_first) && has_reached(elapsed(), last_frame_)};
        }
    }

    std::optional<Course> course_;
    double first_frame_ = 0;  ///< As elapsed times.
    double last_frame_ = 0;
};

}  // namespace

void declare_play(Director& director) {
    const SlotOptions data_time{"the data's own unit"};
    ClassBuilder<Play>(director, "CUE",
                       "Plays data. With a duration, its first frame shows `from` and its last `to`; with "
                       "neither duration nor speed, one step a frame.")
        .slot("liaison", &Play::liaison, "Whose time it drives.")
        .slot("from", &Play::from, "With nil, the first step, or where the PLAY before it stopped.",
              data_time)
        .slot("to", &Play::to, "With nil, the last step.", data_time)
        .slot("speed", &Play::speed, "Data time for each second of film. A negative one plays backwards.");
}

}  // namespace oscar
