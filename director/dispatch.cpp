#include "director/dispatch.hpp"

#include <fmt/core.h>

#include "base/assert.hpp"
#include "base/text.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "director/interpreter.hpp"
#include "director/parts.hpp"
#include "director/tasks.hpp"
#include "director/unknown_selector.hpp"

namespace oscar::inline director {
namespace {

constexpr int max_delegates = 200;

Value call_method(Director& director, Block& body, Object& object, Suffix suffix, const Value& argument) {
    return call_later(director.heap, body, &object,
                      takes_argument(suffix) ? std::vector{resolved(argument)} : std::vector<Value>{});
}

Value call_native(Object& object, const MethodInfo& method, const Message& message, const Value& argument) {
    if (!method.is_read_only) SlotBase::note_change();
    if (const Parts* parts = object.made_parts(); parts != nullptr && method.is_read_only) parts->observe();
    Value result;
    try {
        result = method.native(object, argument);
    } catch (Error& error) {
        add_object_context(error, object);
        throw;
    }
    if (method.is_recorded)
        object.record_call(
            {{}, {message.name, message.suffix, {}, object.director().execution.cause}, argument});
    auto* given = result.as<Object>();
    if (method.gives_part && given != nullptr && given != &object && given->origin_message() == nullptr)
        given->note_origin({&object, message, argument});
    return result;
}

bool has_method(const Object& object, const Member* member, Symbol name, Suffix suffix) {
    return object.own_method(name, suffix) != nullptr ||
           (member != nullptr && member->method(suffix) != nullptr);
}

/// Implements paths, `@` and arithmetic for a property that is a pair of methods, `name?` and `name=`.
Value use_accessors(Director& director, Object& object, const Message& message, const Value& argument) {
    const Value current = director.send(&object, Message{message.name, Suffix::query});
    const std::optional<std::vector<int>> indices =
        changes_slot(message.suffix) && !message.rest.empty() ? find_element(current, message) : std::nullopt;
    if (!message.rest.empty() && !indices) return deliver(director, current, message.after_first(), argument);
    if (message.suffix == Suffix::index) return element(current, argument);
    if (message.suffix == Suffix::bind) {
        throw Error(fmt::format("`{}` is worked out by a method, so it cannot be bound",
                                director.symbols.name(message.name)));
    }
    const std::vector<int> path = indices.value_or(std::vector<int>());
    const Value changed = is_arithmetic(message.suffix) ? arithmetic(director.heap, sign_of(message.suffix),
                                                                     element_at(current, path), argument)
                                                        : argument;
    return deliver(director, &object, Message{message.name, Suffix::set},
                   with_element_at(director.heap, current, path, changed));
}

/// The element of the slot that the rest of the path picks, if it is no way to another object.
std::optional<SlotAddress> element_named(Object& object, const SlotInfo& slot, const Message& message,
                                         const Value& given) {
    if (message.component() == whole_slot) return find_element(object, slot, message, given);
    if (!slot.read(object).is(Type::list)) return std::nullopt;
    return SlotAddress{&object, &slot, message.component()};
}

/// What the index at the head of a path gives.
Value indexed(Director& director, const Value& sequence, const Message& message) {
    return resolved(sequence).is(Type::object)
               ? director.send(sequence, Message{.suffix = Suffix::index}, message.indices[0])
               : element(sequence, message.indices[0]);
}

/// Gives nullopt if neither the object nor its class knows the message.
std::optional<Value> try_object(Director& director, Object& object, const Message& message,
                                const Value& argument, const Class* above) {
    const Suffix suffix = message.suffix;
    const Member* member = (above != nullptr ? *above->parent() : object.type()).find(message);
    if (message.rest.empty()) {
        if (Block* own = above == nullptr ? object.own_method(message.name, suffix) : nullptr) {
            return call_method(director, *own, object, suffix, argument);
        }
        if (const MethodInfo* method = member != nullptr ? member->method(suffix) : nullptr) {
            if (method->body != nullptr)
                return call_method(director, *method->body, object, suffix, argument);
            return call_native(object, *method, message, argument);
        }
    }
    // `super` also reaches the class's own slot behind a method of the same name.
    if (above != nullptr && (member == nullptr || member->slot == nullptr)) member = above->find(message);

    const bool acts = suffix == Suffix::command || suffix == Suffix::argument;
    const SlotInfo* slot = member != nullptr ? member->slot : nullptr;
    const bool has_getter = above == nullptr && has_method(object, member, message.name, Suffix::query);
    const bool has_setter = above == nullptr && has_method(object, member, message.name, Suffix::set);
    if (message.rest.empty() && acts) return std::nullopt;
    if (slot != nullptr && (suffix == Suffix::bind || !(changes_slot(suffix) ? has_setter : has_getter))) {
        if (message.rest.empty()) return use_slot({&object, slot}, suffix, argument);
        if (const auto address = acts ? std::nullopt : element_named(object, *slot, message, argument))
            return use_slot(*address, suffix, argument);
        return deliver(director, slot->read(object), message.after_first(), argument);
    }
    if ((slot == nullptr && !has_getter) || (message.rest.empty() && suffix == Suffix::set))
        return std::nullopt;
    return use_accessors(director, object, message, argument);
}

Value deliver_to_list(Director& director, const Value& list, const Message& message, const Value& argument) {
    const std::span<const Value> items = list.as<List>()->items;
    const bool is_query = message.suffix == Suffix::query;
    if (message.name == symbol::main_slot && message.suffix == Suffix::index) return element(list, argument);
    if (message.name == symbol::count && is_query) return static_cast<double>(items.size());
    const bool of_numbers = !items.empty() && items[0].is_number();
    if (message.name >= symbol::x && message.name <= symbol::z && of_numbers) {
        if (is_query) return element(list, static_cast<double>(message.name - symbol::x));
        throw Error("a list cannot be changed").hint("make a new one, as in `v = (1, v.y, v.z);`");
    }
    if (of_numbers) {
        throw Error(
            fmt::format("{} has no selector `{}`", describe(list), message.spelling(director.symbols)))
            .hint("a list of numbers has `.x`, `.y`, `.z` and `.count`");
    }
    return send_to_each(director.heap, list, {items.begin(), items.end()}, message, argument);
}

}  // namespace

Value deliver(Director& director, const Value& receiver, const Message& message, const Value& argument,
              const Class* above) {
    if (message.cause != unknown_cause) director.execution.cause = message.cause;
    if (message.name == symbol::element) {
        const Value item = indexed(director, receiver, message);
        if (message.rest.empty() && message.suffix == Suffix::query) return item;
        return deliver(director, item, message.after_first(), argument);
    }
    if (receiver.is(Type::list)) return deliver_to_list(director, receiver, message, argument);
    auto* const first = resolved(receiver).as<Object>();
    if (first == nullptr) {
        throw Error(
            fmt::format("cannot send `{}` to {}", message.spelling(director.symbols), describe(receiver)))
            .hint(director.globals[director.symbols.name(message.name)].is_known()
                      ? "a `;` may be missing before this"
                      : "only objects, and lists of them, take messages")
            .hint(message.name == symbol::main_slot && changes_slot(message.suffix)
                      ? "an element can be set in an object's slot, as in `curve.points[1] = p`, but not in "
                        "a variable"
                      : "");
    }
    OSCAR_ASSERT(&first->director() == &director, "the objects of one run never reach another");
    Object* object = first;
    for (int hops = 0; object != nullptr && hops < max_delegates; ++hops) {
        if (object->is_deleted()) throw Error(object->description() + " has been deleted");
        if (const auto result =
                try_object(director, *object, message, argument, hops == 0 ? above : nullptr)) {
            return *result;
        }
        if (object->members() != nullptr) {
            return send_to_each(director.heap, object, items_of(object, ""), message, argument);
        }
        object = resolved(object->delegate()).as<Object>();
    }
    // A VECTOR stands for its value here too.
    if (message.name >= symbol::x && message.name <= symbol::z && first->underlying_value().is(Type::list)) {
        return deliver(director, first, {symbol::main_slot, message.suffix, {message.name}}, argument);
    }
    throw unknown_selector(*first, message);
}

bool understands(const Object& object, const Message& message) {
    return object.own_method(message.name, message.suffix) != nullptr || object.type().understands(message);
}

SlotAddress find_slot(Object& object, const Message& message, const Value& given) {
    const Member* member = object.type().find(message);
    Object* delegate_object = member == nullptr ? resolved(object.delegate()).as<Object>() : nullptr;
    if (delegate_object != nullptr && !delegate_object->is_deleted() &&
        delegate_object->type().find(message) != nullptr)
        return find_slot(*delegate_object, message, given);
    if (member == nullptr || member->slot == nullptr)
        throw unknown_selector(object, message.with(Suffix::set));
    if (message.rest.empty()) return {&object, member->slot};
    if (const auto address = element_named(object, *member->slot, message, given)) return *address;
    Value inner = member->slot->read(object);
    Message rest = message.after_first();
    for (; rest.name == symbol::element; rest = rest.after_first())
        inner = indexed(object.director(), inner, rest);
    return find_slot(*from_value<Object*>(inner, "this path"), rest, given);
}

std::vector<Value> items_of(const Value& sequence, std::string_view what) {
    const Value value = plain_value(sequence);
    if (const auto* list = value.as<List>()) return {list->items.begin(), list->items.end()};
    const auto* object = value.as<Object>();
    if (object == nullptr || object->members() == nullptr) throw wrong_type(what, "a list", value);
    std::vector<Value> living;
    for (const Value& member : *object->members()) {
        const Value item = resolved(member);
        if (!item.is(Type::object) || !item.as<Object>()->is_deleted()) living.push_back(item);
    }
    return living;
}

}  // namespace oscar::inline director
