#include <fmt/core.h>

#include "base/scoped_value.hpp"
#include "classes/cast/containers.hpp"
#include "director/copier.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"

namespace oscar::classes {

namespace {

class Mount final : public Object {
public:
    static constexpr const char* class_name = "MOUNT";

    static Mount& make(Actor& actor, const std::string& name) {
        Director& director = actor.director();
        auto& frame = director.make<Actor>();
        frame.role = fmt::format("the mount \"{}\" of {}", name, actor.description());
        frame.is_fixture = frame.is_mount_frame = true;
        frame.inherits.set(true);
        frame.parent.set(Ref<Actor>(&actor));
        // Scripts cannot make a mount with `new`, so the class has a factory only for this call.
        const ScopedValue maker(
            director.find_class(class_name)->traits.make,
            +[](Heap& heap) -> Object* { return heap.make<Mount>(); });
        auto& mount = director.make<Mount>();
        mount.mount_name = name;
        mount.owner_ = &actor;
        mount.frame_ = &frame;
        mount.note_origin(
            {&actor, Message::from_selector(director.symbols, "mount:"), director.heap.text(name)});
        actor.mounts.modify([&](std::vector<Value>& all) { all.emplace_back(&mount); });
        return mount;
    }

    void set_position(const Vec3& given) {
        position.set(given);
        frame_->position.set(given);
    }

    void set_orientation(const Vec3& angles) {
        orientation.set(angles);
        frame_->set_orientation(angles);
    }

    Actor* held() const {
        Actor* actor = Convert<Actor*>::from(delegate()).value_or(nullptr);
        return actor != nullptr && actor->parent().get() == frame_ ? actor : nullptr;
    }

    void pick_up(Actor* actor) {
        if (held() == actor) return;
        if (held() != nullptr)
            throw Error(description() + " holds " + held()->description() + " already")
                .hint("send it `drop!` first");
        oscar::classes::pick_up(*frame_, actor);
        delegate.set(actor);
    }

    void hold(Actor* actor) {
        const Extents scale = actor->scale();
        const std::optional<Mat4> matrix = actor->matrix();
        pick_up(actor);
        if (actor->scale() != scale) actor->scale.set(scale);
        if (actor->matrix() != matrix) actor->matrix.set(matrix);
        actor->position.set(Vec3(0));
        actor->set_orientation(Vec3(0));
    }

    void drop_held() {
        if (Actor* actor = held()) drop(*owner_, actor);
        delegate.set({});
    }

    /// Lets a script's copy of the actor find this mount, and hold the copy of a part.
    void stand_for(Mount& original, Copier& copier) {
        copier.add(original, *this);
        copier.add(*original.frame_, *frame_);
        if (Actor* actor = original.held(); actor != nullptr && copier.has_copy_of(*actor))
            delegate.set(actor);
    }

    Vec3 world_position() const { return frame_->world_position(); }

    const std::vector<Value>* members() const override {
        static const std::vector<Value> no_members;
        return held() != nullptr ? nullptr : &no_members;
    }

    std::string description() const override { return frame_->role; }

    void on_deleted() override {
        drop_held();
        owner_->mounts.modify([&](std::vector<Value>& all) { std::erase(all, Value(this)); });
        if (!frame_->is_deleted()) director().remove(*frame_);
    }

    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        tracer.mark(owner_);
        tracer.mark(frame_);
    }

    void on_save(SaveInstructions& instructions) const override {
        instructions.omitted_slots.emplace_back("delegate");
        Actor* actor = held();
        if (actor == nullptr) return;
        Heap& heap = director().heap;
        instructions.send_last(*this, "hold:", actor);
        for (const auto& [selector, value] :
             {std::pair("position=", actor->position()), {"orientation=", actor->orientation()}}) {
            if (value == Vec3(0)) continue;
            instructions.send_last(*this, selector, to_value(heap, value));
            instructions.last_calls.back().receiver = actor;
        }
    }

    std::string mount_name;
    Slot<Vec3> position{Vec3(0)};
    Slot<Vec3> orientation{Vec3(0)};

private:
    Actor* owner_ = nullptr;
    Actor* frame_ = nullptr;  ///< The parent of the held actor.
};

std::vector<Mount*> mounts_on(const Actor& actor) {
    std::vector<Mount*> all(actor.mounts().size());
    std::ranges::transform(actor.mounts(), all.begin(),
                           [](const Value& one) { return static_cast<Mount*>(one.as<Object>()); });
    return all;
}

}  // namespace

std::vector<std::string> mount_names(const Actor& actor) {
    std::vector<std::string> names;
    for (const Mount* mount : mounts_on(actor)) names.push_back(mount->mount_name);
    return names;
}

Object* mount_of(const Actor& actor, const PartName& name) {
    const std::vector<std::string> names = mount_names(actor);
    check_part_name(name.text, names, actor.description(), "mount");
    return mounts_on(actor)[std::ranges::find(names, name.text) - names.begin()];
}

void add_mount(Actor& actor, const PartName& name, const Vec3& position) {
    SlotBase::forbid_in_binding("add a mount");
    if (std::ranges::count(mount_names(actor), name.text) > 0)
        throw Error(fmt::format("{} has a mount \"{}\" already", actor.description(), name.text));
    Mount::make(actor, name.text).set_position(position);
}

void copy_mounts(Actor& actor) {
    const std::vector<Mount*> originals = mounts_on(actor);
    if (originals.empty()) return;
    actor.mounts.set({});
    for (Mount* original : originals) {
        Mount& copy = Mount::make(actor, original->mount_name);
        copy.set_position(original->position());
        if (original->orientation.is_set()) copy.set_orientation(original->orientation());
        if (Copier* copier = actor.director().copier) copy.stand_for(*original, *copier);
    }
}

void remove_mounts(Actor& actor) {
    for (Mount* mount : mounts_on(actor)) actor.director().remove(*mount);
}

void restate_mounts(const Actor& actor, SaveInstructions& instructions) {
    Heap& heap = actor.director().heap;
    for (Mount* mount : mounts_on(actor)) {
        instructions.send(actor, "add_mount:",
                          heap.list({heap.text(mount->mount_name), to_value(heap, mount->position())}));
        instructions.parts.emplace_back(mount);
    }
}

void declare_mount(Director& director) {
    ClassBuilder<Mount> mount(director, "OBJECT",
                              "A named place on an actor, made by its `add_mount:`. A message that it does "
                              "not know goes to what it holds, if anything.");
    mount.built().traits.forwards_messages = true;
    mount.built().traits.make = nullptr;
    mount
        .slot("place", &Mount::position, &Mount::position, &Mount::set_position,
              "In its actor's coordinates.")
        .slot("turn", &Mount::orientation, &Mount::orientation, &Mount::set_orientation,
              "Its orientation on its actor.", {.unit = "degrees", .blend = Blend::angles})
        .method("hold: actor", &Mount::hold, "Puts an actor at its place, turned as it is.")
        .method("pick_up: actor", &Mount::pick_up, "Takes an actor, which stays where it is in the world.")
        .method("drop!", &Mount::drop_held, "Lets go of what it holds, where that is.")
        .method("held?", &Mount::held, "What it holds, or nil.")
        .method("world_place?", &Mount::world_position, "Its `place`, in the world's coordinates.");
}

}  // namespace oscar::classes
