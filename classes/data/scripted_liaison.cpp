#include "classes/data/scripted_liaison.hpp"

#include <fmt/core.h>

#include "base/numbers.hpp"
#include "base/scoped_value.hpp"
#include "classes/data/foresight.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/save_instructions.hpp"
#include "director/schedule.hpp"

namespace oscar::classes {

Error ScriptedLiaison::problem(const std::string& what) const {
    return Error(description() + " " + what).at(made_at());
}

bool ScriptedLiaison::has_method(std::string_view selector) const {
    const Message message = Message::from_selector(director().symbols, selector);
    const Member* member = type().find(message.name);
    const MethodInfo* method = member != nullptr ? member->method(message.suffix) : nullptr;
    return (method != nullptr && method->body != nullptr) ||
           own_method(message.name, message.suffix) != nullptr;
}

Value ScriptedLiaison::stated(const std::string& name) const {
    // Whoever asks a liaison for its times does not expect script code to run.
    const Heap::Pause pause(director().heap);
    auto& self = const_cast<ScriptedLiaison&>(*this);
    if (has_method(name + "?")) return plain_value(director().send(&self, name + "?"));
    const Member* member = type().find(director().symbols.intern(name));
    return member != nullptr && member->slot != nullptr ? plain_value(member->slot->read(self)) : Value();
}

std::string ScriptedLiaison::time_unit() const {
    const Value unit = stated("time_unit");
    return unit.is_nil() ? "" : from_value<std::string>(unit, "the `time_unit` of " + description());
}

void ScriptedLiaison::read_times(Times& into) const {
    if (const Value listed = stated("times"); !listed.is_nil()) {
        into.steps = from_value<std::vector<double>>(listed, "the `times` of " + description());
        if (into.steps.empty()) throw problem("has an empty list of `times`");
    } else if (const Value to = stated("to"); !to.is_nil()) {
        const Value from = stated("from");
        into.steps = {from.is_nil() ? 0 : from_value<double>(from, "the `from` of " + description()),
                      from_value<double>(to, "the `to` of " + description())};
        into.is_continuous = true;
    } else {
        throw problem("has no range of time")
            .hint("give its class `slot to = 10;` and perhaps `slot from`, or its steps as `slot times`");
    }
    if (const auto wrong = std::ranges::adjacent_find(into.steps, std::greater_equal());
        wrong != into.steps.end()) {
        throw problem(fmt::format("needs {}, but {} is not after {}",
                                  into.is_continuous ? "its `to` after its `from`" : "its `times` in order",
                                  format_number(wrong[1]), format_number(wrong[0])));
    }
}

const ScriptedLiaison::Times& ScriptedLiaison::times_stated() const {
    if (is_reading_times_) throw problem("works out its range of time from its own steps or time");
    if (times_ && !times_->inputs.has_changed()) {
        times_->inputs.observe();
        return *times_;
    }
    const ScopedValue reading(is_reading_times_, true);
    const auto fresh = std::make_shared<Times>();
    try {
        fresh->inputs.run([&] { read_times(*fresh); });
    } catch (Error& error) {
        fresh->inputs.observe();
        error.locate_if_unknown(made_at().locate());
        throw;
    }
    fresh->inputs.observe();
    Trial::keep(times_);
    times_ = fresh;
    return *times_;
}

void ScriptedLiaison::on_made() {
    times_.reset();
    is_model = false;
    is_applying_ = false;
    is_applied_.set(false);
    // Its slots have no values yet, so like a stream it finds its first time when that is needed.
    if (!time.is_set() || waits_for_stream()) on_file_opened(true);
    Liaison::on_made();
}

void ScriptedLiaison::on_save(SaveInstructions& instructions) const {
    if (last_play_stop) Liaison::on_save(instructions);
    // `apply:` may need all of its other slots, and its actors.
    instructions.omitted_slots.insert(instructions.omitted_slots.end(), {"time", "step"});
    if (!waits_for_stream() && !time.is_bound()) instructions.send_last(*this, "time=", time());
}

void ScriptedLiaison::show_state() {
    if (!has_method("apply:"))
        throw problem("has no method `apply:`")
            .hint("give its class `method apply: t { ... }`, which puts actors where they are at the time t");
    if (at_end() == EndRule::hide && !has_method("hide!"))
        throw problem("has `at_end= \"hide\"`, but no method `hide!`")
            .hint("give its class one that turns its actors off, and let `apply:` turn them on");
    if (is_applying_) throw problem("sets its own time in `apply:`").hint("a PLAY or `follows=` does that");
    const ScopedValue applying(is_applying_, true);
    // A follower is moved by a binding, which is to depend on the leader alone.
    std::vector<DependencyNode*> ignored;
    const ScopedValue reading(director().execution.binding_reads,
                              SlotBase::binding_is_running() ? &ignored : nullptr);
    if (is_hidden()) {
        director().send(this, "hide!");
    } else {
        director().send(this,
                        "apply:", std::clamp(shown_time(), known_times().front(), known_times().back()));
    }
    is_applied_.set(true);
}

void ScriptedLiaison::apply() {
    if (waits_for_stream()) return;
    try {
        show_state();
    } catch (const Error& error) {
        // Before a scene, its actors may be still to come, as may the slots after a `follows=`.
        const bool may_work_later = error.kind == Error::Kind::unknown_name ||
                                    (error.kind == Error::Kind::plain && leader.is_set() && !is_applied_());
        if (!may_work_later || director().schedule().scene() != nullptr) throw;
        is_applied_.set(false);
    }
}

void ScriptedLiaison::prepare() {
    moves_actors_ = false;
    if (is_played() && waits_for_stream()) set_time(now());
    if (!has_data()) return;
    try {
        if (!is_applied_()) show_state();
    } catch (const Error& error) {
        // It may be for a later scene, whose actors are still to come.
        if (error.kind != Error::Kind::unknown_name || is_driven()) throw;
    }
    if (waits_for_stream() || is_driven() || time.is_bound())
        moves_actors_ = foresee_motion(*this, played_times());
}

}  // namespace oscar::classes
