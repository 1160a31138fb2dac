#pragma once

// Binds C++ classes to scripts. Each call declares a slot or a method once: its selector, its help, and its
// C++ member, which gives the type and the default. See docs/architecture.md.

#include "director/native/native_members.hpp"

namespace oscar::inline director {

/// The optional parts of a `SlotInfo`.
struct SlotOptions {
    const char* unit = "";
    std::optional<Limits> limits;
    Blend blend = Blend::linear;
    bool is_lazy = false;  ///< See SlotInfo.
};

inline constexpr Limits positive{0, infinity, true};
inline constexpr Limits not_negative{0, infinity};
inline constexpr Limits zero_to_one{0, 1};

/// The part of ClassBuilder that is the same for every class.
class ClassBuilderBase {
protected:
    ClassBuilderBase(Director& director, const char* name, const char* parent, const char* help);

    void add_slot(SlotInfo&& slot, const char* help, const SlotOptions& options);
    /// `signature` is a selector, then any names for its arguments: "key: (elapsed, value)".
    void add_method(std::string_view signature, const char* help, bool is_const,
                    decltype(MethodInfo::native)&& native);
    void add_alias(const char* alias, const char* name);
    void forward_members(const char* class_name, std::initializer_list<const char*> names);

    Director& director_;
    Class& class_;
    MethodInfo* last_method_ = nullptr;
};

template <class T>
class ClassBuilder : ClassBuilderBase {
public:
    ClassBuilder(Director& director, const char* parent, const char* help, const char* name = T::class_name)
        : ClassBuilderBase(director, name, parent, help) {
        if constexpr (!std::is_abstract_v<T> && std::is_default_constructible_v<T>) {
            class_.traits.make = [](Heap& heap) -> Object* { return heap.make<T>(); };
            class_.traits.copy = [](Heap& heap, const Object& original) -> Object* {
                return heap.make<T>(static_cast<const T&>(original));
            };
        } else {
            class_.traits.make = nullptr;
        }
    }

    /// A slot that is a member and nothing more.
    template <class V, class Owner>
    ClassBuilder& slot(const char* name, Slot<V> Owner::* member, const char* help,
                       const SlotOptions& options = {}) {
        add_slot(native_members::plain_slot(name, of_object(member)), help, options);
        return *this;
    }

    /// A slot that is read by `get` (a function, or the member itself) and written by `set`. Its bindings
    /// live on `storage`.
    template <class Home, class Get, class Owner, class V>
    ClassBuilder& slot(const char* name, Home storage, Get get, void (Owner::*set)(V), const char* help,
                       const SlotOptions& options = {}) {
        SlotInfo info = native_members::slot_info_at(name, of_object(storage));
        native_members::set_setter(info, of_object(set));
        if constexpr (std::is_member_pointer_v<Get>) {
            native_members::set_getter<Object>(info, of_object(get));
        } else {
            native_members::set_getter<T>(info, get);
        }
        add_slot(std::move(info), help, options);
        return *this;
    }

    /// A method or a query. One that returns nothing gives its receiver; several arguments come as a list.
    template <class R, class Owner, class... Arguments>
    ClassBuilder& method(const char* signature, R (Owner::*function)(Arguments...), const char* help) {
        return wrap<Object, Arguments...>(signature, of_object(function), help);
    }
    template <class R, class Owner, class... Arguments>
    ClassBuilder& method(const char* signature, R (Owner::*function)(Arguments...) const, const char* help) {
        return wrap<Object, Arguments...>(signature, of_object(function), help);
    }
    template <class R, class Owner, class... Arguments>
    ClassBuilder& method(const char* signature, R (*function)(Owner&, Arguments...), const char* help) {
        return wrap<T, Arguments...>(signature, function, help);
    }

    /// Marks the last method as doing more than set slots, so that a saved script sends it again.
    ClassBuilder& recorded() {
        last_method_->is_recorded = true;
        return *this;
    }

    /// Marks the last method as giving an object that is a part of its receiver.
    ClassBuilder& gives_part() {
        last_method_->gives_part = true;
        return *this;
    }

    ClassBuilder& alias(const char* second_name, const char* name) {
        add_alias(second_name, name);
        return *this;
    }
    /// Forwards these slots and methods of `class_name` to each object's `backing_object`.
    ClassBuilder& from_backing_object(const char* class_name, std::initializer_list<const char*> names) {
        forward_members(class_name, names);
        return *this;
    }

    /// The slot that the empty name stands for.
    ClassBuilder& main_slot(const char* name) {
        class_.traits.main_slot = director_.symbols.intern(name);
        return *this;
    }
    /// Its objects live until `delete!`, and are listed by Director::kept.
    ClassBuilder& kept() {
        class_.traits.kept = true;
        return *this;
    }
    Class& built() { return class_; }

private:
    /// The cast is safe, since the result is only ever applied to a T.
    template <class Member, class Owner>
    static Member Object::* of_object(Member Owner::* member) {
        return static_cast<Member Object::*>(static_cast<Member T::*>(member));
    }

    template <class Receiver, class... Arguments, class Function>
    ClassBuilder& wrap(const char* signature, Function function, const char* help) {
        add_method(signature, help,
                   std::is_invocable_v<Function, const T&, std::remove_cvref_t<Arguments>...>,
                   native_members::method<Receiver, std::remove_cvref_t<Arguments>...>(signature, function));
        return *this;
    }
};

}  // namespace oscar::inline director
