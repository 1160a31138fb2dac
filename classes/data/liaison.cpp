#include "classes/data/liaison.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "director/objects/class_builder.hpp"
#include "director/time/schedule.hpp"
#include "stage/data/step_times.hpp"

namespace oscar {

Error Liaison::needs_file() const {
    return Error(description() + " has no file").at(made_at()).hint("give it `file= \"...\"` first");
}

double Liaison::shown_time() const {
    const double now = time();  // first, since a binding on it resets the other
    return ticked_from_().value_or(now);
}

void Liaison::set_time(double when) {
    was_moved_ = true;
    time.set(when);
    ticked_from_.set(std::nullopt);
    if (has_data()) apply();
}

void Liaison::start_over() {
    if (!was_moved_) time.set(times().front());
    apply();
}

void Liaison::on_made() {
    if (leader.is_set()) set_leader(leader());  // a copy follows too
}

int Liaison::step() const {
    return static_cast<int>(moment_at(times(), time()).step);
}

void Liaison::set_step(int step) {
    const auto count = static_cast<int>(times().size());
    if (step < -count || step >= count) {
        throw Error(fmt::format("there is no step {}: {} has {}, counted from 0", step, description(),
                                counted(count, "step")));
    }
    set_time(times()[step < 0 ? step + count : step]);
}

void Liaison::set_leader(const Ref<Liaison>& other) {
    leader.set(other);
    if (other == Ref<Liaison>()) return time.unbind();
    time.bind({.compute =
                   [this] {
                       const Liaison* followed = leader().get();
                       return followed != nullptr ? followed->shown_time() * time_scale() + time_offset()
                                                  : time();
                   },
               .store = [this](const Value& when) { set_time(when.number()); },
               .eager = true});
}

void Liaison::tick() {
    const Schedule& schedule = director().schedule();
    counter_.tick(time, schedule.ticks_per_second() / time_scale(), schedule.run_that_ticks(*this), [&] {
        set_time(time());
        ticked_from_.set(time());
    });
}

std::vector<double> Liaison::driver_times() const {
    std::vector<double> mapped;
    for (const double own : times()) mapped.push_back((own - time_offset()) / time_scale());
    return mapped;
}

void Liaison::expect(double from, double to) {
    for (const double when : {from, to}) expected_.add(when * time_scale() + time_offset());
}

void Liaison::forget_scene() {
    expected_ = {};
    planned_pause.reset();
}

std::pair<std::size_t, std::size_t> Liaison::played_steps() const {
    if (expected_.empty()) return {0, times().size() - 1};
    const Moment last = moment_at(times(), expected_.high);
    return {moment_at(times(), expected_.low).step, last.step + (last.fraction > 0 ? 1 : 0)};
}

namespace {

int step_count(Liaison& liaison) {
    return static_cast<int>(liaison.times().size());
}

std::vector<double> all_times(Liaison& liaison) {
    return {liaison.times().begin(), liaison.times().end()};
}

double duration_of(Liaison& liaison) {
    return liaison.times().back() - liaison.times().front();
}

}  // namespace

void declare_liaison(Director& director) {
    ClassBuilder<Liaison>(
        director, "OBJECT",
        "What readers of data over time share. Beyond its first and last step, that step holds.")
        .kept()
        .slot("time", &Liaison::time, &Liaison::time, &Liaison::set_time, "The moment that it shows.",
              {"the data's own unit"})
        .slot("step", &Liaison::time, &Liaison::step, &Liaison::set_step,
              "The step that it shows, from 0; -1 sets the last.")
        .slot("time_scale", &Liaison::time_scale, "Its time is its driver's times this, plus `time_offset`.",
              {.limits = positive})
        .slot("time_offset", &Liaison::time_offset, "Its time when its driver's is 0.",
              {"the data's own unit"})
        .slot("follows", &Liaison::leader, &Liaison::leader, &Liaison::set_leader,
              "Another liaison, whose time drives this one's.")
        .method("steps?", &step_count, "How many steps the data has.")
        .method("times?", &all_times, "The time of each step.")
        .method("duration?", &duration_of, "From the first step to the last, in the data's own unit.")
        .method("tick!", &Liaison::tick, "Shows the state at `time`, then advances `time` by one tick.");
}

}  // namespace oscar
