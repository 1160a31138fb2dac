#include "base/scoped_value.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"

namespace oscar::classes {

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
        if (chosen != is_applied_) restart();
    }
    /// Also brings back a rule that was unbound.
    void turn_on() {
        active.set(true);
        restart();
    }
    void turn_off() { set_active(false); }

    void on_made() override {
        // A copy starts inactive, or it would take over its original's slots.
        if (std::exchange(is_applied_, false) && !bound_slots_.empty()) active.set(false);
        bound_slots_.clear();
    }
    void on_copied(const Object& original, bool is_part, Copier& /*copier*/) override {
        if (is_part && static_cast<const Constraint&>(original).active()) turn_on();
    }
    void on_deleted() override { release_rules(); }
    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        for (const auto& [object, slot] : bound_slots_) tracer.mark(object);
    }
    void on_save(SaveInstructions& instructions) const override {
        instructions.omitted_slots.emplace_back("rules");
        if (rules.is_set()) instructions.send_last(*this, "rules=", to_value(director().heap, rules()));
    }

    Slot<Action> rules;
    Slot<Ref<Object>> owner;
    Slot<bool> corrects;
    Slot<bool> active{true};

private:
    void release_rules() {
        is_applied_ = false;
        while (!bound_slots_.empty()) {
            SlotBase* slot = bound_slots_.back().second;
            bound_slots_.pop_back();
            slot->release(this);
        }
    }

    void restart() {
        release_rules();
        if (!active()) return;
        is_applied_ = true;
        const ScopedValue<decltype(Director::on_rule)> adopting(
            director().on_rule, [this](Object& object, SlotBase& slot, Rule& rule) {
                rule.owner = this;
                rule.corrects = corrects();
                bound_slots_.emplace_back(&object, &slot);
            });
        try {
            rules().run(owner().get() != nullptr ? *owner().get() : *this, "the rules");
        } catch (const Error&) {
            release_rules();
            throw;
        }
    }

    std::vector<std::pair<Object*, SlotBase*>> bound_slots_;
    bool is_applied_ = false;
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

}  // namespace oscar::classes
