#include "classes/cues/animation.hpp"

#include "classes/cast/actor.hpp"
#include "director/dispatch.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {
namespace {

/// Linear interpolation. Nothing unless both values are numbers, or lists of the same shape.
std::optional<Value> blend_numbers(Heap& heap, const Value& from, const Value& to, double fraction) {
    if (from.is_number() && to.is_number()) return std::lerp(from.number(), to.number(), fraction);
    const auto* a = from.as<List>();
    const auto* b = to.as<List>();
    if (a == nullptr || b == nullptr) return std::nullopt;
    if (a->items.size() != b->items.size()) {
        throw Error("cannot go from " + describe(from) + " to " + describe(to) + ": they differ in length");
    }
    std::vector<Value> items;
    for (std::size_t i = 0; i < a->items.size(); ++i) {
        const auto item = blend_numbers(heap, a->items[i], b->items[i], fraction);
        if (!item) return std::nullopt;
        items.push_back(*item);
    }
    return heap.list(std::move(items));
}

Value clamped(Heap& heap, const Value& value, const Limits& limits) {
    const double margin = limits.is_open ? 1e-6 * std::min(limits.high - limits.low, 1.0) : 0;
    if (value.is_number()) {
        const bool is_inside = value.number() > limits.low && value.number() < limits.high;
        return is_inside ? value : std::clamp(value.number(), limits.low + margin, limits.high - margin);
    }
    if (!value.is(Type::list)) return value;
    std::vector<Value> items = items_of(value, "");
    for (Value& item : items) item = clamped(heap, item, limits);
    return heap.list(std::move(items));
}

}  // namespace

Animation::Channel::Channel(Object& target_object, Message path, const Animation& cue)
    : object(&target_object), path_(std::move(path)) {
    const Member* member = object->type().find(path_.name);
    if (member != nullptr && member->slot == nullptr && understands(*object, path_.with(Suffix::set))) return;
    const std::vector<Value> values = path_.indices.empty() ? std::vector<Value>() : cue.destinations();
    const SlotAddress found = find_slot(*object, path_, values.empty() ? Value() : values.back());
    info_ = found.slot;
    component_ = found.component;
    inner_ = found.inner;
    if (is_by_address()) object = found.object;
}

Value Animation::Channel::read() const {
    return is_by_address() ? address().read() : object->director().send(object, path_.with(Suffix::query));
}

void Animation::Channel::write(const Value& value) const {
    if (object->is_deleted()) return;
    is_by_address() ? use_slot(address(), Suffix::set, value)
                    : object->director().send(object, path_.with(Suffix::set), value);
}

void Animation::Channel::write_blended(const Value& value) const {
    std::optional<Limits> limits;
    if (info_ != nullptr) limits = info_->blend == Blend::color ? zero_to_one : info_->limits;
    const bool is_whole_number =
        info_ != nullptr && value.is_number() && info_->type.starts_with(Convert<int>::type());
    const Value allowed = limits ? clamped(object->director().heap, value, *limits) : value;
    write(is_whole_number ? std::round(allowed.number()) : allowed);
}

Value Animation::Channel::normalised(const Value& value) const {
    if (info_ == nullptr) return plain_value(value);
    if (info_->limits) info_->limits->check(value, "`" + info_->name + "=`");
    Heap& heap = object->director().heap;
    if (!is_component()) return info_->normalise(heap, value);
    if (!is_by_address()) return from_value<double>(value, "a component");
    if (!plain_value(value).is(Type::text)) return plain_value(value);
    // Only the slot knows what a word means, such as the name of a colour.
    const std::vector<int> indices = indices_of(component_, inner_);
    return element_at(info_->normalise(heap, with_element_at(heap, info_->read(*object), indices, value)),
                      indices);
}

void Animation::Channel::expect_value(const Value& value) const {
    if (auto* observer = dynamic_cast<DestinationObserver*>(object);
        observer != nullptr && info_ != nullptr && !is_by_address())
        observer->expect_value(info_->name, value);
    Actor* actor = Convert<Actor*>::from(object).value_or(nullptr);
    if (actor == nullptr || object->director().symbols.name(path_.name) != "position") return;
    std::optional<Vec3> position = is_component() ? actor->position() : Convert<Vec3>::from(value);
    if (is_component())
        (*position)[component_] = Convert<double>::from(value).value_or((*position)[component_]);
    if (position) actor->destinations.push_back(*position);
}

Quat Animation::Channel::rotation_of(const Value& value) const {
    return info_->blend == Blend::angles ? rotation_from_angles(from_value<Vec3>(value, ""))
                                         : from_value<Quat>(value, "");
}

std::optional<double> Animation::Channel::angle_between(const Value& from, const Value& to) const {
    if (info_ == nullptr || is_component()) return std::nullopt;
    if (info_->blend == Blend::angles) {
        // A change of one angle alone is a turn about one axis already, and may be more than half a turn.
        const glm::bvec3 changes = glm::notEqual(from_value<Vec3>(from, ""), from_value<Vec3>(to, ""));
        if (static_cast<int>(changes.x) + static_cast<int>(changes.y) + static_cast<int>(changes.z) < 2)
            return std::nullopt;
    } else if (info_->blend != Blend::quaternion) {
        return std::nullopt;
    }
    return radians_between(rotation_of(from), rotation_of(to));
}

Value Animation::Channel::blend(const Value& from, const Value& to, double fraction) const {
    if (fraction == 0) return from;
    if (fraction == 1) return to;
    Heap& heap = object->director().heap;
    if (!angle_between(from, to)) return blend_numbers(heap, from, to, fraction).value_or(from);
    const Quat rotation = slerp(rotation_of(from), rotation_of(to), fraction);
    return info_->blend == Blend::angles ? to_value(heap, angles_of(rotation)) : to_value(heap, rotation);
}

std::vector<Animation::Channel> Animation::channels() const {
    if (!target.is_set()) throw Error(description() + " has no `target=`").at(made_at());
    std::vector<Channel> found;
    for (Object* object : target().get()) {
        try {
            found.emplace_back(*object, Message::from_path(director().symbols, slot().text, Suffix::set),
                               *this);
        } catch (Error& error) {
            error.locate_if_unknown((slot.is_set() ? slot().span : made_at()).locate());
            if (!slot.is_set()) error.hints = {"say which slot to change, as in `slot= \"position\"`"};
            throw;
        }
    }
    return found;
}

void Animation::prepare() {
    Cue::prepare();
    try {
        // A wrong slot is reported now, not when the cue's time comes.
        for (const Channel& channel : channels()) {
            for (const Value& value : destinations()) channel.expect_value(value);
        }
    } catch (const Error& error) {
        if (error.kind != Error::Kind::unknown_name && target.is_set()) throw;
    }
}

void declare_animation(Director& director) {
    ClassBuilder<Animation>(director, "CUE", "What MOVE and KEYFRAMES share. Rotations are blended by slerp.")
        .slot("target", &Animation::target, "What it changes.")
        .slot("slot", &Animation::slot,
              "A slot's name, or a path such as \"position.y\" or \"points[2]\". Unless set, the main slot.");
}

}  // namespace oscar::classes
