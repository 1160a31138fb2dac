#include "base/temporarily.hpp"
#include "director/native/class_builder.hpp"
#include "director/restatement.hpp"

namespace oscar {

namespace {

class Constraint final : public Object {
public:
    static constexpr const char* class_name = "CONSTRAINT";

    void set_rules(const Action& given) {
        rules.set(given);
        restart();
    }
    void set_corrects(bool chosen) {
        const bool differs = chosen != corrects();
        corrects.set(chosen);
        if (differs) restart();
    }
    void set_active(bool chosen) {
        active.set(chosen);
        if (chosen != is_in_force_) restart();
    }
    /// Also brings back a rule that was unbound.
    void turn_on() {
        active.set(true);
        restart();
    }
    void turn_off() { set_active(false); }

    void on_made() override {
        // A copy starts inactive, or it would take over its original's slots.
        if (std::exchange(is_in_force_, false) && !held_.empty()) active.set(false);
        held_.clear();
    }
    void on_deleted() override { let_go(); }
    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        for (const auto& [object, slot] : held_) tracer.mark(object);
    }
    void restate(Restatement& restatement) const override {
        restatement.left_out.emplace_back("rules");
        if (rules.is_set()) restatement.send_last(*this, "rules=", to_value(director().heap, rules()));
    }

    Slot<Action> rules;
    Slot<Ref<Object>> owner;
    Slot<bool> corrects;
    Slot<bool> active{true};

private:
    void let_go() {
        is_in_force_ = false;
        while (!held_.empty()) {
            Tracked* slot = held_.back().second;
            held_.pop_back();
            slot->release(this);
        }
    }

    void restart() {
        let_go();
        if (!active()) return;
        is_in_force_ = true;
        const Temporarily<decltype(Director::on_rule)> adopting(
            director().on_rule, [this](Object& object, Tracked& slot, Rule& rule) {
                rule.owner = this;
                rule.corrects = corrects();
                held_.emplace_back(&object, &slot);
            });
        try {
            rules().run(owner().get() != nullptr ? *owner().get() : *this, "the rules");
        } catch (const Error&) {
            let_go();
            throw;
        }
    }

    std::vector<std::pair<Object*, Tracked*>> held_;
    bool is_in_force_ = false;
};

}  // namespace

void declare_constraint(Director& director) {
    ClassBuilder<Constraint>(director, "OBJECT", "A group of `~` bindings that is turned on and off as one.")
        .slot("owner", &Constraint::owner,
              "What `self` is in its rules; set it before them. Unless set, the constraint.")
        .slot("rules", &Constraint::rules, &Constraint::rules, &Constraint::set_rules,
              "Statements that bind slots. They run whenever it is turned on.")
        .slot("corrects", &Constraint::corrects, &Constraint::corrects, &Constraint::set_corrects,
              "Whether its rules run after every write to their slot, which they may read. Otherwise a write "
              "wins.")
        .slot("active", &Constraint::active, &Constraint::active, &Constraint::set_active,
              "Whether it is on. Once it is off, the bindings that it displaced come back.")
        .method("on!", &Constraint::turn_on, "Turns it on.")
        .method("off!", &Constraint::turn_off, "Turns it off. The slots keep their values.");
}

}  // namespace oscar
