#include "classes/data/liaison.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "classes/data/scripted_liaison.hpp"
#include "classes/data/shared_clock.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/save_instructions.hpp"
#include "director/schedule.hpp"
#include "stage/step_times.hpp"

namespace oscar::classes {

Error Liaison::no_file_error() const {
    return Error(description() + " has no file").at(made_at()).hint("give it `file= \"...\"` first");
}

std::span<const double> Liaison::times_up_to(double when) const {
    // The tolerance keeps a rounding error from waiting for a step that will not be shown.
    const double enough = std::isfinite(when) ? when - 1e-13 * std::abs(when) : when;
    while (known_times().back() < enough && is_open() && pull()) {
    }
    return known_times();
}

double Liaison::shown_time() const {
    time.observe();  // first, since a binding on it resets the others
    const double shown = ticked_from_() ? ticked_from_().value() : now();
    if (at_end() != EndRule::loop || !has_data() || is_endless()) return shown;
    const std::span<const double> all = shown < known_times().front() ? times() : times_up_to(shown);
    const double period = all.back() - all.front();
    if (period <= 0 || !std::isfinite(shown)) return shown;
    const double periods = (shown - all.front()) / period;
    return periods >= -1e-9 && periods <= 1 + 1e-9
               ? shown
               : all.front() + (periods - std::floor(periods + 1e-9)) * period;
}

bool Liaison::is_hidden() const {
    if (at_end() != EndRule::hide || !has_data() || is_endless()) return false;
    const double shown = shown_time();
    const std::span<const double> all = times_up_to(shown);
    const double tolerance = 1e-9 * (all.back() - all.front());
    return shown < all.front() - tolerance || shown > all.back() + tolerance;
}

Moment Liaison::moment() const {
    const double shown = shown_time();
    return moment_at(times_up_to(shown), shown);
}

void Liaison::set_at_end(EndRule rule) {
    at_end.set(rule);
    if (has_data()) apply();
}

void Liaison::set_time(double when) {
    Trial::keep(was_moved_);
    was_moved_ = true;
    time.set(when);
    ticked_from_.set(std::nullopt);
    waits_for_stream_.set(false);
    moves_.modify([](std::uint64_t& count) { ++count; });
    if (has_data()) apply();
}

void Liaison::on_file_opened(bool is_stream) {
    waits_for_stream_.set(is_stream && !was_moved_);
    if (!was_moved_ && !is_stream) time.set(known_times().front());
    apply();
}

void Liaison::on_made() {
    if (leader.is_set()) set_leader(leader());  // a copy follows too
}

void Liaison::on_save(SaveInstructions& instructions) const {
    if (last_play_stop && has_data() && time() < known_times().back())
        instructions.unsaved.emplace_back("that a PLAY would go on from where the last one stopped");
}

int Liaison::step() const {
    const double when = at_end() == EndRule::loop ? shown_time() : now();
    return static_cast<int>(moment_at(times_up_to(when), when).step);
}

std::size_t Liaison::resolve_step(int step) const {
    while ((step < 0 || std::ssize(known_times()) <= step) && is_open() && pull()) {
    }
    const auto count = static_cast<int>(known_times().size());
    if (step < -count || step >= count) {
        throw Error(fmt::format("there is no step {}: {} has {}, counted from 0", step, description(),
                                counted(count, "step")));
    }
    return step < 0 ? step + count : step;
}

void Liaison::set_step(int step) {
    const std::size_t index = resolve_step(step);
    set_time(known_times()[index]);
}

void Liaison::set_leader(const Ref<Liaison>& other) {
    leader.set(other);
    if (other == Ref<Liaison>()) return time.unbind();
    const auto followed = [this, is_made_later = other.is_unresolved()]() -> const Liaison* {
        if (leader().is_unresolved()) {
            leader().value().as<Forward>()->global.value.observe();
            return nullptr;
        }
        // Its stream is not waited for on behalf of a follower that was there before it.
        const Liaison* made = leader().get();
        return made != nullptr && is_made_later && made->waits_for_stream() ? nullptr : made;
    };
    bind_time(followed, other.value(), {});
}

void Liaison::bind_time(const std::function<const Liaison*()>& followed, const Value& kept,
                        const Value& owner) {
    const auto compute = [this, followed] {
        const Liaison* other = followed();
        if (other == nullptr) return time();
        const double when = other->shown_time();
        other->moves_.observe();
        return when * time_scale() + time_offset() + clock_shift(*this, *other);
    };
    time.bind({.compute = compute,
               .store = [this](const Value& when) { set_time(when.number()); },
               .keep_alive = kept,
               .eager = true,
               .owner = owner});
}

bool Liaison::is_driven() const {
    std::set<const Liaison*> seen;
    for (const Liaison* one = this; one != nullptr && seen.insert(one).second; one = one->leader().get()) {
        if (one->is_played() || one->has_begun_play_ || director().schedule().is_enrolled(*one)) return true;
    }
    return false;
}

void Liaison::tie_partners(Director& director) {
    std::vector<Liaison*> paired;
    for (Liaison* one : director.kept<Liaison>()) {
        if (one->time.is_bound()) one->time.release(one);
        if (one->partner() != nullptr) paired.push_back(one);
    }
    // Of several robots, one that is played itself has the say over their table, and not its ghost.
    std::ranges::stable_partition(paired, [](const Liaison* one) { return !one->time.is_bound(); });
    const auto is_idle = [](const Liaison& one) { return !one.is_driven() && !one.time.is_bound(); };
    std::map<Liaison*, Liaison*> leaders;
    for (Liaison* one : paired) {
        Liaison* other = one->partner();
        const bool is_other_moved = other->is_driven() || (other->time.is_bound() && !other->leader.is_set());
        if (one->is_driven() && is_idle(*other)) leaders.emplace(other, one);
        if (is_other_moved && is_idle(*one)) leaders.emplace(one, other);
    }
    for (Liaison* one : director.kept<Liaison>()) {
        if (!leaders.contains(one)) continue;
        const Ref<Liaison> other(leaders.at(one));
        one->bind_time([other] { return other.get(); }, other.value(), one);
    }
}

/// Logs that a scene ticks start at the same stamp, if nothing has chosen their times.
void Liaison::line_up_ticked_logs() const {
    std::vector<Liaison*> ticked;
    for (Object* object : director().schedule().enrolled()) {
        auto* one = dynamic_cast<Liaison*>(object);
        if (one != nullptr && !one->is_deleted() && one->was_never_moved() && one->log_clock())
            ticked.push_back(one);
    }
    const std::vector<ClockPlace> places = places_on_clocks(ticked);
    for (std::size_t i = 0; i < ticked.size(); ++i) {
        if (const std::optional<double> start = places[i].start) ticked[i]->set_time(*start);
    }
}

void Liaison::tick() {
    const Schedule& schedule = director().schedule();
    if (was_never_moved() && log_clock()) line_up_ticked_logs();
    if (waits_for_stream()) set_time(now());
    counter_.tick(time, schedule.ticks_per_second() / time_scale(), schedule.run_that_ticks(*this), [&] {
        set_time(time());
        ticked_from_.set(time());
    });
}

void Liaison::expect(double from, double to) {
    for (const double when : {from, to}) expected_.add(when);
}

void Liaison::begin_play() {
    if (Trial::is_running()) return;
    if (!std::exchange(has_begun_play_, true) && !is_played()) tie_partners(director());
}

void Liaison::reset_scene_plan() {
    leader().get();  // for the error, if it has never been made
    expected_ = {};
    has_begun_play_ = false;
    planned_play_stop.reset();
}

Range Liaison::played_times() const {
    return is_played() && at_end() != EndRule::loop ? expected_
                                                    : Range{known_times().front(), known_times().back()};
}

std::pair<std::size_t, std::size_t> Liaison::played_steps() const {
    const std::span<const double> known = known_times();
    if (expected_.empty() || at_end() == EndRule::loop) return {0, known.size() - 1};
    const Moment last = moment_at(known, expected_.high);
    return {moment_at(known, expected_.low).step, last.step + (last.fraction > 0 ? 1 : 0)};
}

namespace {

int step_count(Liaison& liaison) {
    return static_cast<int>(liaison.times().size());
}

std::vector<double> all_times(Liaison& liaison) {
    const std::span<const double> all = liaison.times();
    return {all.begin(), all.end()};
}

double duration_of(Liaison& liaison) {
    return liaison.times().back() - liaison.times().front();
}

}  // namespace

void declare_liaison(Director& director) {
    ClassBuilder<Liaison> liaisons(
        director, "OBJECT",
        "What readers of data over time share. A question about the whole run waits for a stream's end. A "
        "script's own has a method `apply: time`, and a slot `to` or `times`.");
    liaisons.kept()
        .slot("time", &Liaison::time, &Liaison::now, &Liaison::set_time, "The moment that it shows.",
              {"the data's own unit"})
        .slot("step", &Liaison::time, &Liaison::step, &Liaison::set_step,
              "The step that it shows, from 0; -1 sets the last.")
        .slot("time_scale", &Liaison::time_scale, "Its time is its driver's times this, plus `time_offset`.",
              {.limits = positive})
        .slot("time_offset", &Liaison::time_offset,
              "Its time when its driver's is 0. Unless set, logs are lined up by their stamps.",
              {"the data's own unit"})
        .slot("follows", &Liaison::leader, &Liaison::leader, &Liaison::set_leader,
              "Another liaison, whose time drives this one's.")
        .slot("at_end", &Liaison::at_end, &Liaison::at_end, &Liaison::set_at_end,
              "What it shows before its first step and after its last.")
        .method("steps?", &step_count, "How many steps the data has.")
        .method("time_unit?", &Liaison::time_unit,
                "Such as \"ps\", \"step\" or \"frame\"; empty where the file does not say.")
        .method("times?", &all_times, "The time of each step.")
        .method("duration?", &duration_of, "From the first step to the last, in the data's own unit.")
        .method("tick!", &Liaison::tick, "Shows the state at `time`, then advances `time` by one tick.");
    // The built-in subclasses make objects of their own kinds, so these are for a script's.
    liaisons.built().traits.make = [](Heap& heap) -> Object* { return heap.make<ScriptedLiaison>(); };
    liaisons.built().traits.copy = [](Heap& heap, const Object& original) -> Object* {
        const auto& model = static_cast<const ScriptedLiaison&>(original);
        model.is_model = true;
        return heap.make<ScriptedLiaison>(model);
    };
    const auto has_driver = [](Liaison& one) {
        return one.leader.is_set() || one.partner() != nullptr || one.is_played() || one.last_play_stop ||
               one.director().schedule().is_enrolled(one) ||
               idle_watch(one.director()).name_usage.has_selector("tick");
    };
    IdleRules<Liaison>(director).only_if({"time_scale", "time_offset"}, has_driver,
                                         "it has no `follows=`, and no PLAY drives it");
}

}  // namespace oscar::classes
