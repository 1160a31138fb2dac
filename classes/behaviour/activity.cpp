#include "classes/behaviour/event_listener.hpp"
#include "classes/cast/actor.hpp"
#include "classes/cues/sequence.hpp"
#include "director/dispatch.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"

namespace oscar::classes {

namespace {

class Activity final : public Sequence {
public:
    static constexpr const char* class_name = "ACTIVITY";

    void set_actor(const Ref<Actor>& given) {
        actor.set(given);
        register_with_actor();
    }

    void add_event(double when, const Value& event) {
        if (!event.is(Type::forward) && !Convert<std::string>::from(event)) check_event(event);
        const auto later = std::ranges::upper_bound(events_, when, {}, &KeyEvent::when);
        events_.insert(later, {when, event});
    }

    bool is_suspended() const { return is_suspended_(); }

    void prepare() override {
        Sequence::prepare();
        register_with_actor();
    }
    void on_made() override {
        Sequence::on_made();
        if (is_suspended()) is_suspended_.set(false);
        register_with_actor();
    }
    void trace(Tracer& tracer) const override {
        Sequence::trace(tracer);
        for (const KeyEvent& key : events_) tracer.mark(key.event);
    }

    Slot<Ref<Actor>> actor;
    Slot<double> priority;
    Slot<Ref<Object>> owner;
    Slot<Action> suspend_actions;
    Slot<Action> resume_actions;

private:
    struct KeyEvent {
        double when;
        Value event;
    };

    static void check_event(const Value& event) {
        const auto* object = resolved(event).as<Object>();
        if (object == nullptr || !object->type().derives_from(*object->director().find_class("EVENT")))
            throw wrong_type("`event:`", "an EVENT or a name", event);
    }

    void register_with_actor() {
        Actor* own = actor().is_unresolved() ? nullptr : actor().get();
        if (own == nullptr || std::ranges::count(own->activities, this) > 0) return;
        // Finished activities stay listed until the list grows long, since they may be started again.
        constexpr std::size_t max_finished_kept = 32;
        if (own->activities.size() > max_finished_kept)
            std::erase_if(own->activities,
                          [](const Object* one) { return static_cast<const Activity*>(one)->is_over(); });
        own->activities.push_back(this);
    }

    /// Whether this activity needs the actor in this tick, even if it has not had its turn yet.
    bool needs_actor(const Actor* wanted) const {
        if (is_deleted() || actor().get() != wanted) return false;
        const bool is_scheduled = is_in_sequence() || director().schedule().is_enrolled(*this);
        return is_active() ? is_suspended() || !is_due_to_end() : is_scheduled && is_ready_to_begin();
    }

    bool must_wait() override {
        register_with_actor();
        if (is_active() && !is_suspended() && is_due_to_end()) return false;
        const Actor* own = actor().get();
        const bool is_outranked =
            own != nullptr && std::ranges::any_of(own->activities, [&](const Object* object) {
                const auto& other = static_cast<const Activity&>(*object);
                return other.priority() > priority() && other.needs_actor(own) && !is_playing(other) &&
                       !other.is_playing(*this);
            });
        if (is_outranked == is_suspended()) return is_outranked;
        is_suspended_.set(is_outranked);
        if (is_active())
            (is_outranked ? suspend_actions : resume_actions)().run(
                *this, is_outranked ? "the suspend actions" : "the resume actions");
        return is_outranked;
    }

    double natural_length() const override { return cues().is_nil() ? infinity : Sequence::natural_length(); }

    bool is_held() const override { return !is_active() || is_suspended(); }

    void on_begin() override {
        Sequence::on_begin();
        next_event_ = 0;
    }

    void on_progress() override {
        Sequence::on_progress();
        while (is_active() && next_event_ < events_.size() &&
               has_reached(elapsed(), events_[next_event_].when)) {
            const Value event = events_[next_event_++].event;
            if (const auto name = Convert<std::string>::from(event)) {
                notify_owner(*name, true);
            } else {
                check_event(event);
                director().send(resolved(event), "signal!");
            }
        }
    }

    void on_over() override {
        if (is_suspended()) is_suspended_.set(false);
        // If the scene's end cut it short, the owner is not told: an activity started now would never run.
        if (!is_closing() || has_reached(elapsed(), length())) notify_owner("finished", owner.is_set());
    }

    void notify_owner(const std::string& name, bool must_understand) {
        Object* receiver = owner.is_set() ? owner().get() : actor().get();
        if (auto* listener = dynamic_cast<EventListener*>(receiver)) return listener->handle_event(name);
        const Message message = Message::from_path(director().symbols, name, Suffix::argument);
        if (receiver == nullptr && must_understand && !owner.is_set() && !actor.is_set())
            throw Error(description() + " has no `owner=` to tell of \"" + name + "\"");
        if (receiver != nullptr && (must_understand || understands(*receiver, message)))
            director().send(receiver, message, this);
    }

    std::vector<KeyEvent> events_;
    std::size_t next_event_ = 0;
    Slot<bool> is_suspended_;
};

}  // namespace

void declare_activity(Director& director) {
    ClassBuilder<Activity>(
        director, "SEQUENCE",
        "Something that an actor does. It stands still, with its `cues`, while one of a higher "
        "priority is active on the same actor.")
        .slot("actor", &Activity::actor, &Activity::actor, &Activity::set_actor, "Who does it.")
        .slot("priority", &Activity::priority, "Those of equal priority run side by side.")
        .slot("owner", &Activity::owner,
              "What is sent `finished: activity` when it is over. Unless set, the actor, if it understands "
              "that.")
        .slot("suspend_actions", &Activity::suspend_actions, "Run when it is suspended.")
        .slot("resume_actions", &Activity::resume_actions, "Run when it goes on.")
        .method("event: (elapsed, event)", &Activity::add_event,
                "So many seconds in, signals an EVENT. For a name such as \"hit\", it sends its owner `hit: "
                "activity`.")
        .recorded()
        .method("suspended?", &Activity::is_suspended, "Whether it is waiting for one of a higher priority.");
    IdleRules<Activity>(director).only_with({"priority", "suspend_actions", "resume_actions"}, {"actor"});
}

}  // namespace oscar::classes
