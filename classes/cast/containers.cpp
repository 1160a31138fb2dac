#include "classes/cast/containers.hpp"

#include <unordered_map>

#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/tasks.hpp"
#include "director/unknown_selector.hpp"

namespace oscar::classes {

namespace {

/// The actor's parent and, if that is a part, its owners in turn. Empty for a part or a mounted actor.
std::vector<const Actor*> holders_of(const Actor& actor) {
    std::vector<const Actor*> holders;
    if (actor.is_fixture || actor.parent().is_unresolved()) return holders;
    for (const Actor* above :
         actor.ancestry([&](const Actor* one) { return one != &actor && !one->is_fixture; })) {
        if (above == &actor) continue;
        if (above->is_mount_frame) break;
        holders.push_back(above);
        if (!above->is_fixture) break;
    }
    return holders;
}

/// The matrix's scale factor, or nothing unless it is a rotation with a uniform positive scale.
std::optional<double> uniform_scale(const Mat3& matrix) {
    const double scale = std::cbrt(glm::determinant(matrix));
    const Mat3 error = glm::transpose(matrix) * matrix - Mat3(scale * scale);
    const double size = glm::length(error[0]) + glm::length(error[1]) + glm::length(error[2]);
    if (scale <= 0 || size > 1e-9 * scale * scale) return std::nullopt;
    return std::abs(scale - 1) < 1e-12 ? 1 : scale;
}

}  // namespace

Actor* container_of(const Actor& actor) {
    for (const Actor* above : actor.ancestry()) {
        if (above != &actor && !above->is_mount_frame) return const_cast<Actor*>(above);
    }
    return nullptr;
}

std::vector<Actor*> contents_of(const Actor& container) {
    std::vector<Actor*> all = container.director().kept<Actor>();
    std::erase_if(
        all, [&](const Actor* actor) { return std::ranges::count(holders_of(*actor), &container) == 0; });
    return all;
}

Value pass_down(Actor& container, const Value& message) {
    Director& director = container.director();
    const auto parts = from_value<std::vector<Value>>(resolved(message), "`pass_down:`");
    const auto spelling = parts.empty() ? std::nullopt : Convert<std::string>::from(parts[0]);
    const Message selector = spelling ? Message::from_selector(director.symbols, *spelling) : Message();
    if (!spelling || parts.size() != (takes_argument(selector.suffix) ? 2 : 1))
        throw wrong_type("`pass_down:`",
                         R"(a selector such as "off!", or one and its argument, such as ("color=", "red"))",
                         message);

    std::unordered_map<const Actor*, std::vector<Actor*>> contents;
    for (Actor* actor : director.kept<Actor>()) {
        for (const Actor* holder : holders_of(*actor)) contents[holder].push_back(actor);
    }
    const Message first{selector.name, selector.rest.empty() ? selector.suffix : Suffix::query};
    std::vector<Value> receivers;
    for (std::vector<Actor*> stack{&container}; !stack.empty();) {
        Actor* actor = stack.back();
        stack.pop_back();
        if (actor != &container && understands(*actor, first)) receivers.emplace_back(actor);
        if (!actor->closed()) stack.insert(stack.end(), contents[actor].rbegin(), contents[actor].rend());
    }
    const auto knows = [&](const Class* type) { return type->understands(first); };
    const auto has_own = [&](const Actor* actor) { return understands(*actor, first); };
    if (receivers.empty() && std::ranges::none_of(director.classes(), knows) &&
        std::ranges::none_of(director.kept<Actor>(), has_own))
        throw unknown_selector(container, selector);
    return send_to_each(director.heap, &container, std::move(receivers), selector,
                        parts.size() > 1 ? parts[1] : Value());
}

void move_into(Actor& actor, Actor* parent) {
    if (parent != nullptr && std::ranges::count(parent->ancestry(), &actor) > 0)
        throw Error(actor.description() + " cannot be picked up by itself, or by what it holds");
    const Mat4 frame = parent != nullptr ? parent->world_transform() : Mat4(1);
    if (!std::isnormal(glm::determinant(frame)))
        throw Error(parent->description() + " has a scale of 0, so nothing keeps its place in it");
    const Actor* old = actor.parent().get();
    const Mat4 change = glm::inverse(frame) * (old != nullptr ? old->world_transform() : Mat4(1)) *
                        actor.matrix().value_or(Mat4(1));
    actor.drawn_transform.reset();
    actor.parent.set(Ref<Actor>(parent));
    const std::optional<double> scale = uniform_scale(Mat3(change));
    if (!scale) return actor.matrix.set(translation(Vec3(change[3])) * Mat4(Mat3(change)));
    if (actor.matrix()) actor.matrix.set(std::nullopt);
    actor.position.set(transform_point(change, actor.position() + actor.origin()) - actor.origin());
    const Quat turn = glm::normalize(glm::quat_cast(Mat3(change) / *scale));
    if (turn != Quat(1, 0, 0, 0)) actor.set_quaternion(turn * actor.quaternion());
    if (*scale != 1) actor.scale.set({actor.scale().xyz * *scale});
}

void pick_up(Actor& carrier, Actor* actor) {
    move_into(*actor, &carrier);
    actor->carrier.set(Ref<Actor>(&carrier));
    carrier.has_carried = true;
}

void drop(Actor& carrier, Actor* actor) {
    const std::vector<const Actor*> above = actor->ancestry();
    const auto whole =
        std::find_if(above.begin() + 1, above.end(), [](const Actor* one) { return !one->is_fixture; });
    const auto beyond = whole == above.end() ? whole : whole + 1;
    if (actor->is_fixture || std::find(above.begin() + 1, beyond, &carrier) == beyond)
        throw Error(carrier.description() + " does not hold " + actor->description());
    move_into(*actor, whole != above.end() ? container_of(**whole) : nullptr);
    actor->carrier.set({});
}

void drop_all(Actor& carrier) {
    if (!carrier.has_carried) return;
    for (Actor* actor : carrier.director().kept<Actor>()) {
        if (actor->carrier().get() == &carrier && actor->is_carried()) drop(carrier, actor);
    }
}

}  // namespace oscar::classes
