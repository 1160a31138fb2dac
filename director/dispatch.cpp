#include "director/dispatch.hpp"

#include <fmt/core.h>

#include "base/assert.hpp"
#include "base/text.hpp"
#include "director/causes.hpp"
#include "director/client_code.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "director/interpreter.hpp"
#include "director/schedule.hpp"
#include "director/tasks.hpp"
#include "director/unknown_selector.hpp"

namespace oscar::inline director {
namespace {

constexpr int max_delegates = 200;

/// In a scene, the line that fails may serve a thousand objects, so a refused value says whose it was.
auto with_object_context(const Object& object, const auto& work) {
    try {
        return work();
    } catch (Error& error) {
        if (object.director().schedule().is_running() && !error.location.known() &&
            error.kind == Error::Kind::plain)
            error.add_context("in a message to " + object.description());
        throw;
    }
}

void check_limits(const SlotInfo& slot, const Value& value) {
    if (slot.limits) slot.limits->check(value, "`" + slot.name + "=`");
}

void write_slot(const SlotAddress& address, const Value& value) {
    const SlotInfo& slot = *address.slot;
    Object& object = *address.object;
    check_limits(slot, value);
    if (slot.has_setter) SlotBase::note_change();  // it may fail half-way
    if (address.component == whole_slot) return slot.write(object, value);
    const Value whole = with_element(object.director().heap, slot.read(object), address.component, value);
    const SlotBase::ComponentWrite scope(&slot.storage(object), address.component);
    slot.write(object, whole);
}

/// With `of_whole`, the expression gives the whole vector, although the address is one component.
Rule rule_for(const SlotAddress& address, Block& expression, bool of_whole = false) {
    Object* object = address.object;
    const auto located = [block = &expression, address](auto work) {
        try {
            return work();
        } catch (Error& error) {
            const Location where = SourceSpan{block->code->source, block->code->spans.back()}.locate();
            error.locate_if_unknown(where);
            error.add_context(fmt::format("in the binding of `{}` of {}", address.slot->name,
                                          address.object->description()));
            throw;
        }
    };
    const Value self = expression.self.is_nil() ? object : expression.self;
    const auto split = [address, block = &expression] {
        std::vector<Rule> parts(items_of(address.slot->read(*address.object), "a component").size());
        for (int i = 0; i < std::ssize(parts); ++i)
            parts[i] = rule_for({address.object, address.slot, i}, *block, true);
        return parts;
    };
    return {
        .compute =
            [=, block = &expression] {
                return located([&] { return object->director().interpreter().call(*block, self, {}); });
            },
        .store =
            [=, code = expression.code](const Value& value) {
                if (code->is_disabled) return;
                try {
                    located([&] {
                        if (!of_whole) return write_slot(address, value);
                        write_slot(address, element(address.slot->normalise(object->director().heap, value),
                                                    static_cast<double>(address.component)));
                    });
                } catch (const Error& error) {
                    if (object->director().interpreter().client() != 0 ||
                        !report_to_client(object->director(), SourceSpan{code->source}.client(), error))
                        throw;
                    code->is_disabled = true;
                }
            },
        .keep_alive = &expression,
        .slot = address.slot->name,
        .component = address.component,
        .split = address.component == whole_slot ? split : decltype(Rule::split)(),
        .is_split_off = of_whole,
        .eager = address.slot->has_setter && !address.slot->is_lazy,
    };
}

Value use_slot(Director& director, const SlotAddress& address, Suffix suffix, const Value& argument) {
    const auto read = [&] {
        const Value whole = address.slot->read(*address.object);
        return address.component == whole_slot ? whole
                                               : element(whole, static_cast<double>(address.component));
    };
    IdleWatch& idle = director.causes().idle_watch;
    if (changes_slot(suffix)) {
        idle.saw_write(*address.object, *address.slot, argument);
    } else {
        idle.saw_use(*address.object, address.slot);
    }
    if (suffix == Suffix::query) return read();
    if (suffix == Suffix::index) return element(read(), argument);
    if (suffix == Suffix::bind) {
        SlotBase& storage = address.slot->storage(*address.object);
        Rule rule = rule_for(address, *argument.as<Block>());
        if (director.on_rule) director.on_rule(*address.object, storage, rule);
        storage.bind(std::move(rule));
        return address.object;
    }
    if (address.slot->storage(*address.object).is_bound(address.component)) {
        director.schedule().saw_write_to_bound_slot(*address.object, address.slot->name);
    }
    with_object_context(*address.object, [&] {
        write_slot(address, suffix == Suffix::set
                                ? argument
                                : arithmetic(director.heap, sign_of(suffix), read(), argument));
    });
    return address.object;
}

Message after_first(const Message& message) {
    return {message.rest[0], message.suffix, {message.rest.begin() + 1, message.rest.end()}};
}

Value call_method(Director& director, Block& body, Object& object, Suffix suffix, const Value& argument) {
    return call_later(director.heap, body, &object,
                      takes_argument(suffix) ? std::vector{resolved(argument)} : std::vector<Value>{});
}

Value call_native(Object& object, const MethodInfo& method, const Message& message, const Value& argument) {
    if (!method.is_read_only) SlotBase::note_change();
    const Value result = with_object_context(object, [&] { return method.native(object, argument); });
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
    const bool on_component = message.component() != whole_slot && current.is(Type::list);
    if (!message.rest.empty() && !(on_component && changes_slot(message.suffix))) {
        return deliver(director, current, after_first(message), argument);
    }
    if (message.suffix == Suffix::index) return element(current, argument);
    if (message.suffix == Suffix::bind) {
        throw Error(fmt::format("`{}` is worked out by a method, so it cannot be bound",
                                director.symbols.name(message.name)));
    }
    Value changed = argument;
    if (is_arithmetic(message.suffix)) {
        const Value old = on_component ? element(current, static_cast<double>(message.component())) : current;
        changed = arithmetic(director.heap, sign_of(message.suffix), old, argument);
    }
    if (on_component) changed = with_element(director.heap, current, message.component(), changed);
    return deliver(director, &object, Message{message.name, Suffix::set}, changed);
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
        if (message.rest.empty()) return use_slot(director, {&object, slot}, suffix, argument);
        const Value inner = slot->read(object);
        if (message.component() == whole_slot || !inner.is(Type::list) || acts) {
            return deliver(director, inner, after_first(message), argument);
        }
        return use_slot(director, {&object, slot, message.component()}, suffix, argument);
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
    if (receiver.is(Type::list)) return deliver_to_list(director, receiver, message, argument);
    auto* const first = resolved(receiver).as<Object>();
    if (first == nullptr) {
        throw Error(
            fmt::format("cannot send `{}` to {}", message.spelling(director.symbols), describe(receiver)))
            .hint(director.globals[director.symbols.name(message.name)].is_known()
                      ? "a `;` may be missing before this"
                      : "only objects, and lists of them, take messages");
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

SlotAddress find_slot(Object& object, const Message& message) {
    const Member* member = object.type().find(message);
    Object* delegate_object = member == nullptr ? resolved(object.delegate()).as<Object>() : nullptr;
    if (delegate_object != nullptr && !delegate_object->is_deleted() &&
        delegate_object->type().find(message) != nullptr)
        return find_slot(*delegate_object, message);
    if (member == nullptr || member->slot == nullptr)
        throw unknown_selector(object, message.with(Suffix::set));
    if (message.rest.empty()) return {&object, member->slot};
    const Value inner = member->slot->read(object);
    if (inner.is(Type::list) && message.component() != whole_slot)
        return {&object, member->slot, message.component()};
    return find_slot(*from_value<Object*>(inner, "this path"), after_first(message));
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
