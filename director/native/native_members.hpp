#pragma once

// The wrappers that ClassBuilder puts round C++ members. They take pointers to members of Object, not of the
// class itself, so each is compiled once for a type, not once for every class that has a slot of that type.

#include <tuple>

#include "director/class.hpp"
#include "director/director.hpp"
#include "director/references.hpp"

namespace oscar::inline director::native_members {

/// "`radius=`" for `radius`, as errors name it.
std::string quoted_setter(const char* name);
/// "`key:`" for "key: (elapsed, value)".
std::string quoted_selector(std::string_view signature);
/// The items of a method's argument, which must be a list of `count`.
const Value* unpack(const Value& argument, std::size_t count, const char* signature);

template <class Home>
SlotInfo slot_info_at(const char* name, Home Object::* storage) {
    return {.name = name,
            .storage = [storage](Object& object) -> SlotBase& { return object.*storage; },
            .trace = [storage](const Object& object, Tracer& tracer) { (object.*storage).trace(tracer); }};
}

template <class V>
void set_type(SlotInfo& slot) {
    slot.type = Convert<V>::type();
    slot.normalise = [what = quoted_setter(slot.name.c_str())](Heap& heap, const Value& value) {
        return to_value(heap, from_value<V>(value, what));
    };
}

template <class Item>
SlotInfo::Items items_in(const char* name, Slot<std::vector<Item>> Object::* member) {
    return {.count = [member](Object& object) { return (object.*member)().size(); },
            .read =
                [member](Object& object, std::size_t i) {
                    return to_value<Item>(object.director().heap, (object.*member)()[i]);
                },
            .write =
                [member, what = "an element of " + quoted_setter(name)](Object& object, std::size_t i,
                                                                        const Value& value) {
                    const Item item = from_value<Item>(value, what);
                    (object.*member).modify([&](std::vector<Item>& all) { all[i] = item; });
                }};
}

template <class V>
SlotInfo plain_slot(const char* name, Slot<V> Object::* member) {
    SlotInfo slot = slot_info_at(name, member);
    set_type<V>(slot);
    slot.read = [member](Object& object) { return to_value(object.director().heap, (object.*member)()); };
    slot.write = [member, what = quoted_setter(name)](Object& object, const Value& value) {
        (object.*member).set(from_value<V>(value, what));
    };
    if constexpr (requires { items_in(name, member); })
        slot.items = std::make_shared<SlotInfo::Items>(items_in(name, member));
    return slot;
}

template <class V>
void set_setter(SlotInfo& slot, void (Object::*set)(V)) {
    using Plain = std::remove_cvref_t<V>;
    set_type<Plain>(slot);
    slot.has_setter = true;
    slot.write = [set, what = quoted_setter(slot.name.c_str())](Object& object, const Value& value) {
        (object.*set)(from_value<Plain>(value, what));
    };
}

template <class Receiver, class Get>
void set_getter(SlotInfo& slot, Get get) {
    slot.read = [get](Object& object) {
        if constexpr (std::is_member_pointer_v<Get>) {
            return to_value(object.director().heap, (object.*get)());
        } else {
            return to_value(object.director().heap, get(static_cast<Receiver&>(object)));
        }
    };
}

template <class Receiver, class... Arguments, class Function, std::size_t... Index>
Value call(Function function, Receiver& receiver, [[maybe_unused]] const Value* given,
           [[maybe_unused]] std::string_view what, std::index_sequence<Index...> /*indices*/) {
    // Braces convert the arguments from left to right.
    [[maybe_unused]] std::tuple<Arguments...> arguments{from_value<Arguments>(given[Index], what)...};
    const auto invoke = [&]() -> decltype(auto) {
        return std::invoke(function, receiver, std::get<Index>(arguments)...);
    };
    if constexpr (std::is_void_v<decltype(invoke())>) {
        invoke();
        return Value(&receiver);
    } else {
        return to_value(receiver.director().heap, invoke());
    }
}

template <class Receiver, class... Arguments, class Function>
decltype(MethodInfo::native) method(const char* signature, Function function) {
    return [=, what = quoted_selector(signature)](Object& object, const Value& argument) {
        constexpr std::size_t count = sizeof...(Arguments);
        return call<Receiver, Arguments...>(function, static_cast<Receiver&>(object),
                                            count > 1 ? unpack(argument, count, signature) : &argument, what,
                                            std::make_index_sequence<count>());
    };
}

// The commonest slot types are instantiated only in native_members.cpp.
#define OSCAR_COMMON_SLOT_TYPES(each)                                                              \
    each(bool) each(double) each(int) each(std::optional<double>) each(std::optional<int>)         \
        each(std::optional<Range>) each(std::optional<Vec3>) each(std::optional<LocatedText>)      \
            each(std::string) each(std::vector<double>) each(std::vector<std::string>) each(Value) \
                each(Vec3)
#define OSCAR_COMPILED_ELSEWHERE(V) extern template SlotInfo plain_slot(const char*, Slot<V> Object::*);
OSCAR_COMMON_SLOT_TYPES(OSCAR_COMPILED_ELSEWHERE)

}  // namespace oscar::inline director::native_members
