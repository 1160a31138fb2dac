#include <fmt/core.h>

#include <ranges>

#include "base/text.hpp"
#include "classes/cast/actor.hpp"
#include "classes/cast/containers.hpp"
#include "director/director.hpp"
#include "director/restatement.hpp"

namespace oscar {

void Actor::on_made() {
    set_body(body());
    whole_ = nullptr;
    activities.clear();
    principal = nullptr;
    copy_mounts(*this);
    // A mount holds only the original and would never drop a copy, so the copy is moved out.
    if (const Actor* above = parent().is_unmade() ? nullptr : parent().get();
        above != nullptr && above->is_mount_frame)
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

void Actor::on_deleted() {
    ++director().class_state<Deletions>().count;
    remove_mounts(*this);
    drop_all(*this);
    put_together();
}

void Actor::trace(Tracer& tracer) const {
    Object::trace(tracer);
    for (const NamedPart& part : parts_()) tracer.mark(part.actor);
    divided_.trace(tracer);
    heart.trace(tracer);
    tracer.mark(whole_);
    tracer.mark(activities);
    tracer.mark(principal);
    mounts.trace(tracer);
    carrier.trace(tracer);
}

void Actor::restate(Restatement& restatement) const {
    restate_mounts(*this, restatement);
    // `pick_up:` leaves the actor where it is, so this only tells physics that it is carried.
    if (is_carried() && !carrier().get()->is_mount_frame)
        restatement.last_calls.push_back({carrier().value(),
                                          Message::from_selector(director().symbols, "pick_up:"),
                                          const_cast<Actor*>(this)});
    if (const Actor* above = parent().is_unmade() ? nullptr : parent().get();
        above != nullptr && above->is_mount_frame)
        restatement.left_out.emplace_back("parent");
}

std::string Actor::description() const {
    return role.empty() || !name().empty() ? Object::description() : role;
}

void Actor::put_together() {
    if (parts_().empty()) return;
    for (const NamedPart& part : std::views::reverse(parts_())) {
        if (!part.actor->is_deleted()) director().remove(*part.actor);
    }
    parts_.set({});
}

void Actor::adopt(const NamedPart& part, const std::vector<NamedPart>& all) {
    part.actor->role = fmt::format("the part \"{}\" of {}", part.name, description());
    part.actor->whole_ = this;
    part.actor->is_fixture = true;
    part.actor->parent.set(Ref<Actor>(part.parent < 0 ? this : all[part.parent].actor));
}

bool Actor::is_apart() const {
    const Modeler* shape = parts_().empty() ? nullptr : modeler().get();
    return shape != nullptr && shape == divided_.get() && shape->edition() == divided_edition_;
}

void Actor::take_apart() {
    if (Tracked::binding_is_running()) {
        throw Error("a binding cannot be the first to ask for a part of " + description())
            .hint("ask before it, as in `let wheel = [car part: \"wheel\"];`");
    }
    put_together();
    std::vector<NamedPart> made;
    for (const Division& division : modeler().get()->divide()) {
        auto& part = director().make<Actor>();
        part.inherits.set(true);
        part.modeler.set(Ref<Modeler>(division.modeler));
        part.position.set(division.position);
        made.push_back({division.name, division.parent, &part});
        adopt(made.back(), made);
    }
    parts_.set(std::move(made));
    divided_ = modeler();
    divided_edition_ = modeler().get()->edition();
}

std::vector<std::string> Actor::part_names() const {
    const Modeler* shape = modeler().get();
    return shape != nullptr ? shape->part_names() : std::vector<std::string>();
}

Actor* Actor::part(const PartName& wanted) {
    check_part_name(wanted.text, part_names(), description());
    if (!is_apart()) take_apart();
    return std::ranges::find(parts_(), wanted.text, &NamedPart::name)->actor;
}

void check_part_name(const std::string& name, const std::vector<std::string>& names, const std::string& owner,
                     const char* noun) {
    constexpr std::ptrdiff_t most_listed = 12;
    if (std::ranges::count(names, name) > 0) return;
    const std::string guess = did_you_mean(name, names);
    const std::string some =
        joined({names.begin(), names.begin() + std::min(std::ssize(names), most_listed)});
    throw Error(fmt::format("{} has no {} \"{}\"", owner, noun, name))
        .hint(!guess.empty() ? guess
                             : (names.empty() ? "it has none with a name"
                                              : "it has " + some +
                                                    (std::ssize(names) > most_listed ? " and more" : "")));
}

}  // namespace oscar
