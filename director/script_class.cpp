#include "director/script_class.hpp"

#include <fmt/core.h>

#include "base/notices.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/parts.hpp"
#include "director/tasks.hpp"

namespace oscar::inline director {
namespace {

/// Puts a class together from its superclass and its definition, and then its subclasses.
void build(Director& director, Class& type, const Class& parent) {
    type.inherit(parent);
    const ClassDefinition& definition = *type.definition;
    // Slots first, so that a method of the same name stands in front of its slot.
    for (const ClassDefinition::Item& slot : definition.slots) {
        const Symbol name = director.symbols.intern(slot.selector);
        const Member* inherited = type.find(name);
        if (inherited == nullptr || inherited->slot == nullptr)
            type.add_script_slot(name, slot.selector, slot.help);
        slot.block->home_class = &type;
        slot.block->is_initialiser = true;
        type.traits.initialisers.push_back(slot.block);
        type.traits.defaults[slot.selector] = {slot.detail, slot.block};
    }
    for (const ClassDefinition::Item& method : definition.methods) {
        method.block->home_class = &type;
        type.add_method(Message::from_selector(director.symbols, method.selector),
                        {.selector = method.selector,
                         .parameters = method.detail,
                         .help = method.help,
                         .body = method.block});
    }
    if (definition.init != nullptr) {
        definition.init->home_class = &type;
        definition.init->is_initialiser = true;
        type.traits.initialisers.push_back(definition.init);
    }
    if (definition.parts != nullptr) {
        definition.parts->home_class = &type;
        type.traits.parts_blocks.push_back(definition.parts);
    }
    for (Class* other : director.classes()) {
        if (other->parent() == &type) build(director, *other, type);
    }
}

void check_superclass(const Class& type, const Class& parent, const std::vector<Object*>& instances) {
    if (parent.derives_from(type)) throw Error(fmt::format("{} cannot build on itself", type.name()));
    if (instances.empty() || &parent.built_in_base() == &type.built_in_base()) return;
    throw Error(fmt::format("{} cannot change from building on {} to {} while {} lives", type.name(),
                            type.built_in_base().name(), parent.built_in_base().name(),
                            instances[0]->description()))
        .hint("`delete!` its objects first");
}

Value redefine(Director& director, Class& type, const Class& parent, ClassDefinition definition) {
    director.collect_garbage();  // so that no default is worked out for an object that is gone
    const std::vector<Object*> instances = director.live_objects(type);
    check_superclass(type, parent, instances);
    type.definition = std::make_shared<ClassDefinition>(std::move(definition));
    build(director, type, parent);

    std::vector<std::pair<Block*, Value>> defaults;
    for (Object* object : instances) {
        for (const SlotInfo* slot : object->type().slots()) {
            if (slot->script_index < 0 || slot->storage(*object).is_set()) continue;
            defaults.emplace_back(object->type().traits.defaults.at(slot->name).block, object);
        }
    }
    const Value living = director.heap.list({instances.begin(), instances.end()});
    return followed_by(director.heap, run_each(director.heap, defaults), living,
                       [&director, instances](const Value&) {
                           for (Object* object : instances) director.part_builder().request(*object);
                           return Value();
                       });
}

}  // namespace

Value define_script_class(Director& director, const std::string& name, const std::string& help,
                          const Class& parent, ClassDefinition definition) {
    SlotBase::forbid_in_binding("define a class");
    SlotBase::note_change();
    const std::string summary = help.empty() ? "A class written in a script." : help;
    auto* old = dynamic_cast<Class*>(director.globals[name].value().as<Object>());
    if (old == nullptr || !old->definition || old->name() != name) {
        Class& type = director.define_class(name, &parent, summary, Global::Kind::object);
        type.definition = std::make_shared<ClassDefinition>(std::move(definition));
        build(director, type, parent);
        return {};
    }
    const Value task = redefine(director, *old, parent, std::move(definition));
    old->help = summary;
    // Including a file twice deserves no note, and nor does trying again at the prompt.
    const Location first = old->made_at().locate();
    if (!director.is_interactive() && first.label() != director.current_span().locate().label()) {
        director.notices.note(
            Diagnostic(fmt::format("{} is defined anew, and its objects change with it", name))
                .at(director.current_span())
                .hint("it was first defined at " + first.label()));
    }

    return task;
}

}  // namespace oscar::inline director
