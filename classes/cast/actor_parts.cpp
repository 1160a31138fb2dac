#include <fmt/core.h>

#include <ranges>

#include "base/text.hpp"
#include "classes/cast/actor.hpp"
#include "classes/cast/containers.hpp"
#include "director/copier.hpp"
#include "director/director.hpp"
#include "director/save_instructions.hpp"

namespace oscar::classes {

void Actor::on_made() {
    set_body(body());
    part_owner_ = nullptr;
    activities.clear();
    represented_object = nullptr;
    copy_mounts(*this);
    // A mount holds only the original and would never drop a copy, so the copy is moved out.
    if (const Actor* above = parent().is_unresolved() ? nullptr : parent().get();
        above != nullptr && above->is_mount_frame &&
        (director().copier == nullptr || !director().copier->has_made(*above)))
        move_into(*this, container_of(*this));
    if (parts_().empty()) return;
    std::vector<NamedPart> copies = parts_();
    for (NamedPart& part : copies) {
        const bool was_deleted = part.actor->is_deleted();
        part.actor = &static_cast<Actor&>(director().make(*part.actor));
        adopt(part, copies);
        if (was_deleted) part.actor->turn_off();
    }
    parts_.set(std::move(copies));
}

void Actor::on_copied(const Object& /*original*/, bool /*is_part*/, Copier& /*copier*/) {
    if (!body().is_unresolved()) own_body();  // one that was copied as a part has forgotten its actor
}

void Actor::on_deleted() {
    ++director().class_state<Deletions>().count;
    remove_mounts(*this);
    drop_all(*this);
    remove_parts();
}

void Actor::trace(Tracer& tracer) const {
    Object::trace(tracer);
    for (const NamedPart& part : parts_()) tracer.mark(part.actor);
    split_modeler_.trace(tracer);
    center_child.trace(tracer);
    tracer.mark(part_owner_);
    tracer.mark(activities);
    tracer.mark(represented_object);
    mounts.trace(tracer);
    carrier.trace(tracer);
}

void Actor::on_save(SaveInstructions& instructions) const {
    restate_mounts(*this, instructions);
    // `pick_up:` leaves the actor where it is, so this only tells physics that it is carried.
    if (is_carried() && !carrier().get()->is_mount_frame)
        instructions.last_calls.push_back({carrier().value(),
                                           Message::from_selector(director().symbols, "pick_up:"),
                                           const_cast<Actor*>(this)});
    if (const Actor* above = parent().is_unresolved() ? nullptr : parent().get();
        above != nullptr && above->is_mount_frame)
        instructions.omitted_slots.emplace_back("parent");
}

std::string Actor::description() const {
    return role.empty() || !name().empty() ? Object::description() : role;
}

void Actor::remove_parts() {
    if (parts_().empty()) return;
    for (const NamedPart& part : std::views::reverse(parts_())) {
        if (!part.actor->is_deleted()) director().remove(*part.actor);
    }
    parts_.set({});
}

void Actor::adopt(const NamedPart& part, const std::vector<NamedPart>& all) {
    part.actor->role = fmt::format("the part \"{}\" of {}", part.name, description());
    part.actor->part_owner_ = this;
    part.actor->is_fixture = true;
    part.actor->parent.set(Ref<Actor>(part.parent < 0 ? this : all[part.parent].actor));
}

bool Actor::is_split() const {
    const Modeler* shape = parts_().empty() ? nullptr : modeler().get();
    return shape != nullptr && shape == split_modeler_.get() && shape->parts_version() == split_version_;
}

void Actor::split_into_parts() {
    if (SlotBase::binding_is_running()) {
        throw Error("a binding cannot be the first to ask for a part of " + description())
            .hint("ask before it, as in `let wheel = [car part: \"wheel\"];`");
    }
    remove_parts();
    std::vector<NamedPart> made;
    for (const ModelerPart& modeler_part : modeler().get()->split_parts()) {
        auto& part = director().make<Actor>();
        part.inherits.set(true);
        part.modeler.set(Ref<Modeler>(modeler_part.modeler));
        part.position.set(modeler_part.position);
        made.push_back({modeler_part.name, modeler_part.parent, &part});
        adopt(made.back(), made);
    }
    parts_.set(std::move(made));
    split_modeler_ = modeler();
    split_version_ = modeler().get()->parts_version();
}

std::vector<std::string> Actor::part_names() const {
    const Modeler* shape = modeler().get();
    return shape != nullptr ? shape->part_names() : std::vector<std::string>();
}

Actor* Actor::part(const PartName& wanted) {
    check_part_name(wanted.text, part_names(), description());
    if (!is_split()) split_into_parts();
    return std::ranges::find(parts_(), wanted.text, &NamedPart::name)->actor;
}

void check_part_name(const std::string& name, const std::vector<std::string>& names, const std::string& owner,
                     const char* noun) {
    constexpr std::ptrdiff_t max_listed = 12;
    if (std::ranges::count(names, name) > 0) return;
    const std::string guess = did_you_mean(name, names);
    const std::string some = joined({names.begin(), names.begin() + std::min(std::ssize(names), max_listed)});
    throw Error(fmt::format("{} has no {} \"{}\"", owner, noun, name))
        .hint(!guess.empty()
                  ? guess
                  : (names.empty() ? "it has none with a name"
                                   : "it has " + some + (std::ssize(names) > max_listed ? " and more" : "")));
}

}  // namespace oscar::classes
