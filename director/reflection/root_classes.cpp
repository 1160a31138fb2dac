#include "director/reflection/root_classes.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "director/causes.hpp"
#include "director/copier.hpp"
#include "director/dispatch.hpp"
#include "director/native/class_builder.hpp"
#include "director/output.hpp"
#include "director/parts.hpp"
#include "director/reflection/explanation.hpp"
#include "director/reflection/reference_manual.hpp"
#include "director/schedule.hpp"
#include "director/tasks.hpp"
#include "parser/parser.hpp"

namespace oscar::inline director {
namespace {

Value make_and_initialise(Object& model, const std::string& name) {
    Director& director = model.director();
    const bool is_copy = dynamic_cast<Class*>(&model) == nullptr;
    Object& made = is_copy ? Copier::copy(model, name) : director.make(model, name);
    made.is_script_made = true;
    director.causes().idle_watch.saw_made(made);
    if (Object* owner = director.part_builder().current_owner()) Parts::of(*owner).add(made);
    const Class::Traits& traits = made.type().traits;
    if (is_copy || (traits.initialisers.empty() && traits.parts_blocks.empty())) return &made;
    const Value task =
        run_in_turn(director.heap, {traits.initialisers.begin(), traits.initialisers.end()}, &made);
    if (traits.parts_blocks.empty()) return task;
    return followed_by(director.heap, task, &made, [&made](const Value&) {
        made.director().part_builder().request(made);
        return Value(&made);
    });
}

void rebuild(Object& object) {
    if (object.type().traits.parts_blocks.empty())
        throw Error(object.description() + " has no `parts` to build")
            .hint("a class of a script can have them");
    if (object.director().part_builder().current_owner() == &object)
        throw Error("`rebuild!` cannot be sent while the object is being built");
    object.director().part_builder().request(object);
}

void own(Object& object, const std::vector<Object*>& parts) {
    for (Object* part : parts) {
        const Object* top = &object;
        while (owner_of(*top) != nullptr) top = owner_of(*top);
        if (part == top || owner_of(*part) != nullptr || part->is_part() ||
            dynamic_cast<Class*>(part) != nullptr)
            throw Error(part->description() + " cannot become a part of " + object.description());
        Parts::of(object).add(*part);
    }
}

std::string checked_name(const std::string& name) {
    if (parser::is_name(name) && name != "self" && name != "super") return name;
    throw Error(fmt::format("\"{:.40}\" cannot be a name", name))
        .hint("a name holds letters, digits and `_`, starts with no digit, and is no keyword");
}

Value make_named(Object& model, const std::string& name) {
    return make_and_initialise(model, checked_name(name));
}

Object* restore(Class& type, const std::optional<std::string>& name) {
    Object& made = type.director().make(type, name ? checked_name(*name) : "");
    made.is_script_made = true;
    if (dynamic_cast<Awaitable*>(&made) != nullptr) type.director().release(made);
    return &made;
}

Value make_unnamed(Object& model) {
    return make_and_initialise(model, "");
}

std::optional<std::string> name_of(Object& object) {
    return object.name().empty() ? std::nullopt : std::optional(object.name());
}

Value superclass_of(const Class& type) {
    return const_cast<Class*>(type.parent());
}

Value class_of(Object& object) {
    return const_cast<Class*>(&object.type());
}

bool is_a(const Object& object, Class* type) {
    return object.type().derives_from(*type);
}

bool knows_selector(const Object& object, const std::string& selector) {
    return understands(object, Message::from_selector(object.director().symbols, selector));
}

void remove(Object& object) {
    if (dynamic_cast<Class*>(&object) != nullptr) throw Error("a class cannot be deleted");
    object.director().remove(object);
}

void retire(Object& object) {
    if (dynamic_cast<Class*>(&object) != nullptr) throw Error("a class is replaced by defining it anew");
    object.director().retire(object);
}

void print_description(Object& object) {
    const auto* type = dynamic_cast<Class*>(&object);
    object.director().output().print(type != nullptr ? help_for_class(*type) : show_slots(object));
}

void add_method(Object& object, const std::string& selector, const Value& body) {
    const Message message = Message::from_selector(object.director().symbols, selector);
    auto* block = resolved(body).as<Block>();
    if (block == nullptr) throw wrong_type("`method:`", "a block", body);
    const std::size_t wanted = takes_argument(message.suffix) ? 1 : 0;
    if (block->code->parameters != wanted) {
        throw Error(fmt::format("the block for `{}` must take {}", selector, counted(wanted, "argument")));
    }
    object.add_own_method(message, block);
}

Message path_to(const Object& object, const Value& slot, const char* selector) {
    const auto* bare_word = slot.as<Forward>();
    const std::string path =
        bare_word != nullptr ? bare_word->spelling() : from_value<std::string>(slot, selector);
    return Message::from_path(object.director().symbols, path, Suffix::bind);
}

std::string why(const Object& object, const Value& slot) {
    return explain(find_slot(const_cast<Object&>(object), path_to(object, slot, "`why:`")));
}

void unbind(Object& object, const Value& slot) {
    const Message message = path_to(object, slot, "`unbind:`");
    if (object.members() != nullptr && !understands(object, message)) {
        return for_each_inside(
            &object, [&](const Value& member) { unbind(*from_value<Object*>(member, "`unbind:`"), slot); });
    }
    const SlotAddress address = find_slot(object, message);
    address.slot->storage(*address.object).unbind(address.component, address.inner);
}

}  // namespace

void declare_root_classes(Director& director) {
    ClassBuilder<Object>(director, nullptr, "What every object can do.")
        .slot("delegate", &Object::delegate, "An object that gets the messages this one does not know.")
        .method("new: name", &make_named,
                "Makes an object with a global name. Sent to an object, it copies it, with its parts.")
        .method("new!", &make_unnamed, "Makes an object with no name. Sent to an object, it copies it.")
        .method("rebuild!", &rebuild,
                "Runs its class's `parts` again, though nothing that they read has changed.")
        .method("own: parts", &own,
                "Takes objects as its parts, as if its `init` had made them. Its copies get copies of them.")
        .method("name?", &name_of, "Its name, or nil.")
        .method("class?", &class_of, "Its class.")
        .method("delete!", &remove, "Takes it out of every scene and list, and frees its name.")
        .method("retire!", &retire,
                "Deletes it, and lets the next object of its name take its place wherever it is referred to.")
        .method("is_a: class", &is_a, "Whether it is of a class, or of one of its subclasses.")
        .method("understands: selector", &knows_selector,
                "Whether it or its class has a selector such as \"tick!\".")
        .method("describe!", &print_description, "Prints its slots, or for a class its reference.")
        .method("method: (selector, block)", &add_method, "Gives this one object a method.")
        .method("unbind: slot", &unbind, "Ends a `~` binding. The slot keeps its value.")
        .method("why: slot", &why,
                "Text that says why a slot has its value, and so on for what that follows.");
    ClassBuilder<Class>(director, "OBJECT", "The class of classes.")
        .method("superclass?", &superclass_of, "The class that it builds on; nil for OBJECT.")
        .method("restore: name", &restore,
                "For saved scripts: as `new:`, but with no defaults, no `init`, and no warning if it is "
                "never used. "
                "The name may be nil.")
        .method("selectors?", &Class::selectors, "The selectors of its objects, as text.");
}

}  // namespace oscar::inline director
