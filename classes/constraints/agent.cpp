#include <set>

#include "classes/data/variable.hpp"
#include "director/clock.hpp"
#include "director/copier.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"
#include "director/schedule.hpp"
#include "director/slots/binding_engine.hpp"

namespace oscar::classes {

namespace {

class Agent;

/// The samples that one agent has written to one variable. Times are the schedule's total time.
struct Contribution final : Cell {
    struct Sample {
        double time;
        Value value;
    };

    Contribution(Agent& by, Variable& to) : agent(by), variable(to) {}
    void trace(Tracer& tracer) const override;

    /// The interpolated value, or nothing before the first sample.
    std::optional<Value> at(double time) const {
        const std::vector<Sample>& all = samples();
        const auto after =
            std::ranges::partition_point(all, [&](const Sample& one) { return has_reached(time, one.time); });
        if (after == all.begin()) return std::nullopt;
        const Sample& before = after[-1];
        if (after == all.end() || time <= before.time) return before.value;
        const double fraction = (time - before.time) / (after->time - before.time);
        const bool can_interpolate = before.value.is_number() || before.value.is(Type::list);
        if (!can_interpolate || variable.type().derives_from(*variable.director().find_class("CHOICE")))
            return before.value;
        return variable.mix(
            std::array{Weighted{before.value, 1 - fraction}, Weighted{after->value, fraction}});
    }

    Agent& agent;
    Variable& variable;
    Slot<std::vector<Sample>> samples;
    double until = infinity;
    double changes_until = -infinity;  ///< Until this time, the blend depends on the clock.
};

std::vector<Contribution*> contributions_to(const Variable& variable) {
    std::vector<Contribution*> all;
    all.reserve(variable.contributions.size());
    for (Cell* cell : variable.contributions) all.push_back(static_cast<Contribution*>(cell));
    return all;
}

class Agent final : public Object {
public:
    static constexpr const char* class_name = "AGENT";

    void attach(const Value& what) {
        std::vector<Value> items = from_value<std::vector<Value>>(resolved(what), "`attach:`");
        double until = infinity;
        if (items.size() > 1 && items.back().is_number()) {
            not_negative.check(items.back(), "the seconds of `attach:`");
            until = now() + items.back().number();
            items.pop_back();
        }
        for (Variable* variable : variables_in(director().heap.list(items), "`attach:`")) {
            variable->check_writable();
            Contribution*& own = contributions_[variable->serial()];
            if (own == nullptr)
                variable->contributions.push_back(own = director().heap.make<Contribution>(*this, *variable));
            own->until = until;
            expired_.erase(variable->serial());
            update_blend_binding(*variable);
        }
    }

    void detach(const Value& what) {
        for (Variable* variable : variables_in(what, "`detach:`")) {
            if (!contributions_.contains(variable->serial())) continue;
            remove_contribution(*variable);
            update_blend_binding(*variable);
        }
    }
    void detach_all() { detach(to_value(director().heap, variables())); }

    void write(Variable* variable, const Value& value) { add_sample(*variable, now(), value); }
    void write_at(Variable* variable, double time, const Value& value) {
        add_sample(*variable, now() - director().schedule().time() + time, value);
    }
    void write_in(Variable* variable, double seconds, const Value& value) {
        not_negative.check(seconds, "the seconds of `write_in:`");
        const Contribution* own = contribution_to(*variable);
        if (own != nullptr && !own->at(now())) add_sample(*variable, now(), variable->underlying_value());
        add_sample(*variable, now() + seconds, value);
    }

    std::vector<Variable*> variables() const {
        std::vector<Variable*> all;
        for (const auto& [serial, own] : contributions_) {
            if (!own->variable.is_deleted()) all.push_back(&own->variable);
        }
        return all;
    }

    void on_made() override {
        contributions_.clear();
        expired_.clear();
    }
    void on_copied(const Object& original, bool is_part, Copier& copier) override {
        if (!is_part) return;
        const auto& other = static_cast<const Agent&>(original);
        for (Variable* theirs : other.variables()) {
            auto& variable = *from_value<Variable*>(copier.for_copy(theirs), "");
            attach(&variable);
            const Contribution& from = *other.contributions_.at(theirs->serial());
            Contribution& own = *contributions_.at(variable.serial());
            own.until = from.until;
            own.changes_until = from.changes_until;
            own.samples.modify([&](auto& samples) { samples = from.samples(); });
            update_blend_binding(variable);
        }
    }
    void on_deleted() override { detach_all(); }
    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        for (const auto& [serial, own] : contributions_) tracer.mark(own);
    }

    void on_save(SaveInstructions& instructions) const override {
        Heap& heap = director().heap;
        for (Variable* variable : variables()) {
            const Contribution& own = *contributions_.at(variable->serial());
            instructions.send_last(
                *this, "attach:",
                std::isinf(own.until) ? Value(variable) : heap.list({variable, own.until - now()}));
            if (const auto value = own.at(now()))
                instructions.send_last(*this, "write:", heap.list({variable, *value}));
            for (const Contribution::Sample& sample : own.samples()) {
                if (!has_reached(now(), sample.time))
                    instructions.send_last(
                        *this, "write_at:", heap.list({variable, sample.time - now(), sample.value}));
            }
        }
    }

    Slot<double> weight{1};

private:
    double now() const { return director().schedule().total_time(); }

    static std::vector<Variable*> variables_in(const Value& what, const char* selector) {
        std::vector<Variable*> found;
        for_each_inside(what, [&](const Value& item) {
            const auto variable = Convert<Variable*>::from(item);
            if (!variable)
                throw wrong_type(selector, "variables", item)
                    .hint("attach to a SCALAR or the like, and bind the slot to that with `~`");
            found.push_back(*variable);
        });
        return found;
    }

    /// Null if the attachment has expired. Throws if the agent is not attached.
    Contribution* contribution_to(const Variable& variable) const {
        if (const auto found = contributions_.find(variable.serial()); found != contributions_.end())
            return found->second;
        if (expired_.contains(variable.serial())) return nullptr;
        throw Error(description() + " is not attached to " + variable.description())
            .hint("send it `attach: " + variable.label() + "` first");
    }

    void remove_contribution(Variable& variable) {
        std::erase(variable.contributions, contributions_.at(variable.serial()));
        contributions_.erase(variable.serial());
    }

    void add_sample(Variable& variable, double time, const Value& given) {
        using Sample = Contribution::Sample;
        const Value value = variable.normalised(given, variable.description());
        Contribution* own = contribution_to(variable);
        if (own == nullptr) return;
        variable.check_assignable(value);
        const double present = now();
        own->changes_until = std::max(own->changes_until, time);
        own->samples.modify([&](std::vector<Sample>& all) {
            // A held value starts to move from now, instead of jumping part of the way.
            if (!all.empty() && all.back().time < present && time > present) all.back().time = present;
            auto position = std::ranges::lower_bound(all, time - time_tolerance, {}, &Sample::time);
            if (position != all.end() && has_reached(time, position->time)) position = all.erase(position);
            all.insert(position, {time, value});
            const auto coming = std::ranges::upper_bound(all, present, {}, &Sample::time);
            if (coming != all.begin()) all.erase(all.begin(), coming - 1);
        });
        if (!has_blend_binding(variable)) update_blend_binding(variable);
    }

    /// The weighted mean as a list of one item, or an empty list if no agent contributes.
    static Value blend(const Variable& variable) {
        const std::vector<Contribution*> all = contributions_to(variable);
        const Schedule& schedule = variable.director().schedule();
        double last_end = -infinity;
        bool follows_clock = false;
        for (const Contribution* one : all) {
            last_end = std::max(last_end, one->until);
            follows_clock = follows_clock || std::isfinite(one->until) ||
                            one->changes_until > schedule.total_time_unobserved();
        }
        // The last agent to expire leaves behind its value at that time.
        const double time =
            std::min(follows_clock ? schedule.total_time() : schedule.total_time_unobserved(), last_end);
        std::vector<Weighted> parts;
        double total = 0;
        for (const Contribution* one : all) {
            const std::optional<Value> value = one->at(time);
            const double weight = one->agent.weight();
            if (!value || weight == 0 || (one->until < last_end && has_reached(time, one->until))) continue;
            parts.push_back({*value, weight});
            total += weight;
        }
        for (Weighted& part : parts) part.weight /= total;
        return variable.director().heap.list(parts.empty() ? std::vector<Value>()
                                                           : std::vector{variable.mix(parts)});
    }

    static void store_blend(Variable& variable, const Value& blended) {
        for (const Value& value : blended.as<List>()->items) variable.assign(value);
        if (Trial::is_running()) return;
        bool has_expired = false;
        for (Contribution* one : contributions_to(variable)) {
            if (!has_reached(variable.director().schedule().total_time_unobserved(), one->until)) continue;
            one->agent.expired_.insert(variable.serial());
            one->agent.remove_contribution(variable);
            has_expired = true;
        }
        if (has_expired) update_blend_binding(variable);
    }

    static bool has_blend_binding(Variable& variable) {
        const DependencyNode* watch = variable.value_slot().dependency_node();
        return watch != nullptr && std::ranges::any_of(watch->bindings, [&](const auto& one) {
                   return one->rule.owner == Value(&variable);
               });
    }

    static void update_blend_binding(Variable& variable) {
        std::vector<Value> agents;
        for (Contribution* one : contributions_to(variable)) agents.emplace_back(&one->agent);
        // Until an agent has written a sample, the variable's own binding holds.
        const auto has_samples = [](const Contribution* one) { return !one->samples().empty(); };
        if (std::ranges::none_of(contributions_to(variable), has_samples))
            return variable.value_slot().release(&variable);
        variable.value_slot().bind(
            {.compute = [&variable] { return blend(variable); },
             .store = [&variable](const Value& blended) { store_blend(variable, blended); },
             .keep_alive = variable.director().heap.list(std::move(agents)),
             .eager = true,
             .owner = &variable});
    }

    std::map<std::uint64_t, Contribution*> contributions_;  ///< By the variable's serial.
    std::set<std::uint64_t> expired_;
};

void Contribution::trace(Tracer& tracer) const {
    tracer.mark(&agent);
    tracer.mark(&variable);
    for (const Sample& sample : samples()) tracer.mark(sample.value);
}

}  // namespace

void declare_agent(Director& director) {
    ClassBuilder<Agent>(director, "OBJECT",
                        "Writes samples to variables. A variable takes the weighted mean of its agents.")
        .slot("weight", &Agent::weight, "Its say, against the other agents of a variable.",
              {.limits = not_negative})
        .method("attach: variables", &Agent::attach,
                "Takes part in one or several. A number after them says for how many seconds.")
        .method("detach: variables", &Agent::detach,
                "Leaves them. The last agent to go leaves its value behind.")
        .method("detach!", &Agent::detach_all, "Leaves all.")
        .method("write: (variable, value)", &Agent::write, "Adds a sample for now.")
        .method("write_at: (variable, time, value)", &Agent::write_at,
                "Adds a sample for a time of this scene or, between scenes, of the next.")
        .method("write_in: (variable, seconds, value)", &Agent::write_in,
                "Adds a sample for so many seconds from now. With none before it, it starts from the "
                "variable's value.")
        .method("variables?", &Agent::variables, "Those that it is attached to.");
}

}  // namespace oscar::classes
