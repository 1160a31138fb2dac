#include "director/object.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/assert.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "director/bytecode/code.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/parts.hpp"
#include "director/save_instructions.hpp"
#include "director/values/budget.hpp"
#include "parser/parser.hpp"

namespace oscar::inline director {
namespace {

bool is_self_containing(const Value& value, int depth) {
    if (depth > 2 * parser::max_script_nesting) return true;
    if (const auto* forward = value.as<Forward>())
        return is_self_containing(forward->global.value(), depth + 1);
    const auto* list = value.as<List>();
    return list != nullptr && list->traits.has_forward &&
           std::ranges::any_of(list->items,
                               [&](const Value& item) { return is_self_containing(item, depth + 1); });
}

}  // namespace

Object::Object(const Object& original)
    : Cell(original),
      delegate(original.delegate),
      own_methods_(original.own_methods_),
      is_ordinary_(own_methods_.empty()) {
    for (const auto& [name, slot] : original.script_slots_)
        script_slots_.emplace_back(name, std::make_unique<Slot<Value>>(*slot));
    if (original.history_) history_ = std::make_unique<History>(History{original.history_->calls});
}

void Object::record_call(SentMessage sent) {
    if (!history_) history_ = std::make_unique<History>();
    history_->calls.push_back(std::move(sent));
}

void Object::clear_recorded_calls() {
    if (history_) history_->calls.clear();
}

void Object::note_origin(SentMessage sent) {
    if (!history_) history_ = std::make_unique<History>();
    history_->origin = std::move(sent);
}

void SaveInstructions::send(const Object& object, std::string_view selector, const Value& argument) {
    calls.push_back({{}, Message::from_selector(object.director().symbols, selector), argument});
}

void SaveInstructions::send_last(const Object& object, std::string_view selector, const Value& argument) {
    last_calls.push_back({{}, Message::from_selector(object.director().symbols, selector), argument});
}

Slot<Value>& Object::script_slot(int index, Symbol name) {
    if (Slot<Value>* usual = script_slot_at(index, name)) return *usual;
    for (const auto& [other, slot] : script_slots_) {
        if (other == name) return *slot;
    }
    return *script_slots_.emplace_back(name, std::make_unique<Slot<Value>>()).second;
}

std::vector<std::string> Object::own_selectors() const {
    std::vector<std::string> selectors;
    selectors.reserve(own_methods_.size());
    for (const OwnMethod& method : own_methods_)
        selectors.push_back(director_->symbols.name(method.name) + sign_of(method.suffix));
    return selectors;
}

std::string Object::label() const {
    return name_.empty() ? "<" + class_->name() + ">" : name_;
}

std::string Object::description() const {
    return name_.empty() ? "an unnamed " + class_->name() : fmt::format("the {} `{}`", class_->name(), name_);
}

// NOLINTNEXTLINE(readability-make-member-function-const): the visitor may change the values
void Object::for_each_value(const Tracer::Visitor& visit) {
    Tracer tracer(visit);
    trace(tracer);
}

void Object::trace(Tracer& tracer) const {
    OSCAR_ASSERT(director_ == active_execution->director, "the objects of one run never reach another");
    for (const SlotInfo* slot : class_->slots()) {
        if (slot->trace) slot->trace(*this, tracer);
    }
    for (const auto& [name, slot] : script_slots_) slot->trace(tracer);
    for (const OwnMethod& method : own_methods_) tracer.mark(method.body);
    tracer.mark(maker_);
    if (made_parts_) made_parts_->trace(tracer);
    if (!history_) return;
    for (const SentMessage& sent : history_->calls) tracer.mark(sent.argument);
    if (const SentMessage* origin = origin_message()) {
        tracer.mark(origin->receiver);
        tracer.mark(origin->argument);
    }
}

std::size_t Object::extra_bytes() const {
    constexpr std::size_t typical_object = 500;
    return typical_object;
}

void Object::add_own_method(const Message& selector, Block* body) {
    std::erase_if(own_methods_, [&](const OwnMethod& old) {
        return old.name == selector.name && old.suffix == selector.suffix;
    });
    is_ordinary_ = false;
    own_methods_.push_back({selector.name, selector.suffix, body});
}

Block* Object::own_method(Symbol name, Suffix suffix) const {
    for (const OwnMethod& method : own_methods_) {
        if (method.name == name && method.suffix == suffix) return method.body.as<Block>();
    }
    return nullptr;
}

Value resolved(const Value& value) {
    if (const auto* object = value.as<Object>(); object != nullptr && object->is_retired()) {
        const Global& name = object->director().globals[object->name()];
        const Value successor = name.value();
        return name.kind == Global::Kind::variable ? value : successor;
    }
    const auto* forward = value.as<Forward>();
    if (forward == nullptr) return value;
    const Global& global = forward->global;
    const Value current = global.value();
    if (global.kind == Global::Kind::unknown) throw global.unknown().at(forward->span);
    if (forward->spelling() != global.name) {
        throw Error(
            fmt::format("`{}` had not been made when `{}` was read", global.name, forward->spelling()))
            .at(forward->span)
            .hint("make it first, or bind the slot with `~`");
    }
    if (is_self_containing(current, 0))
        throw Error(fmt::format("`{}` is a list that holds itself", global.name)).at(forward->span);
    return current;
}

Object* object_in(const Value& value) {
    const auto* forward = value.as<Forward>();
    return (forward != nullptr ? forward->global.value.unobserved() : value).as<Object>();
}

std::string to_text(const Value& value) {
    switch (value.type()) {
        case Type::boolean: return value.truth() ? "true" : "false";
        case Type::number: return format_number(value.number());
        case Type::text: return std::string(value.as<Text>()->text);
        case Type::block: return "<block>";
        case Type::object: return value.as<Object>()->label();
        case Type::forward: return to_text(resolved(value));
        case Type::list: {
            const std::span<const Value> items = value.as<List>()->items;
            std::string text = "(";
            for (const Value& item : items) {
                text += (&item != items.data() ? ", " : "") + to_text(item);
                check_text_length(static_cast<double>(text.size()));
            }
            return text + (items.size() == 1 ? ",)" : ")");
        }
        default: return "nil";
    }
}

std::string describe(const Value& value) {
    constexpr std::size_t max_shown_items = 6;
    switch (value.type()) {
        case Type::number: return "the number " + to_text(value);
        case Type::text: return fmt::format("the text \"{:.40}\"", to_text(value));
        case Type::block: return "a block";
        case Type::object: return value.as<Object>()->description();
        case Type::forward: return describe(resolved(value));
        case Type::list: {
            const std::size_t size = value.as<List>()->items.size();
            return size > max_shown_items ? "a list of " + counted(size, "value")
                                          : fmt::format("the list {:.80}", to_text(value));
        }
        default: return to_text(value);
    }
}

}  // namespace oscar::inline director
