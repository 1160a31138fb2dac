#include "director/copier.hpp"

#include <algorithm>

#include "base/scoped_value.hpp"
#include "director/director.hpp"
#include "director/operators.hpp"
#include "director/parts.hpp"
#include "director/slot_access.hpp"
#include "director/slots/binding_engine.hpp"
#include "parser/lexical.hpp"

namespace oscar::inline director {
namespace {

bool says_self(const Code& code) {
    return !code.name_for_self.empty() ||
           parser::mentions_name(SourceSpan{code.source, code.text}.spelling(), "self");
}

/// The same code, but with `self` wherever it read the global.
Code* with_self_for(Director& director, const Code& code, const Global& global) {
    Code* changed = director.heap.make<Code>(code);
    changed->name_for_self = global.name;
    for (Instruction& instruction : changed->instructions) {
        if (instruction.op == Op::get_global && &director.globals[instruction.b] == &global)
            instruction = {.op = Op::move, .a = instruction.a, .b = 0};
    }
    for (Code*& inner : changed->blocks) inner = with_self_for(director, *inner, global);
    return changed;
}

}  // namespace

Object& Copier::copy(Object& original, const std::string& name) {
    const Heap::Pause pause(original.director().heap);
    return Copier(original).run(name);
}

Object& Copier::run(const std::string& name) {
    const std::vector<Object*> parts =
        root_.made_parts() != nullptr ? root_.made_parts()->all_fixed() : std::vector<Object*>();
    add(root_, director_.allocate(root_, name));
    for (Object* part : parts) add(*part, director_.allocate(*part, ""));
    const std::size_t own_count = pairs_.size();
    {
        // Some make more copies now, such as an actor of its body.
        const ScopedValue at_work(director_.copier, this);
        for (std::size_t i = 0; i < own_count; ++i) director_.finish_making(*pairs_[i].second);
    }
    are_all_made_ = true;
    for (const auto& [original, made] : pairs_) relink(*made);
    for (std::size_t i = 1; i < own_count; ++i) {
        const auto [part, made] = pairs_[i];
        made->is_script_made = true;
        made->made_at_ = part->made_at_;
        const auto owner = copies_.find(part->maker());
        Parts::of(owner != copies_.end() ? *owner->second : *pairs_[0].second).add(*made);
        if (!director_.is_kept(*part)) director_.release(*made);
    }
    // What a binding or a trial copies is a mere value, and can be neither bound nor changed.
    if (SlotBase::binding_is_running() || Trial::is_running()) return *pairs_[0].second;
    for (std::size_t i = 0; i < pairs_.size(); ++i)
        copy_bindings(*pairs_[i].first, *pairs_[i].second, i > 0 && i < own_count);
    for (std::size_t i = 0; i < own_count; ++i) {
        pairs_[i].second->on_copied(*pairs_[i].first, i > 0, *this);
        director_.part_builder().request(*pairs_[i].second);
    }
    return *pairs_[0].second;
}

void Copier::add(Object& original, Object& made) {
    if (!copies_.emplace(&original, &made).second) return;
    pairs_.emplace_back(&original, &made);
    made_.insert(&made);
}

Value Copier::for_copy(const Value& value) {
    const Value result = relinked(value);
    fill_boxes();
    return result;
}

void Copier::relink(Object& made) {
    if (pairs_.size() == 1 && !are_all_made_) return;  // as for most copies, there is nothing to lead to
    // An object that names itself, as the leader of its kind, is still the one that its copies name.
    const Object* unchanged = &made == pairs_[0].second ? &root_ : nullptr;
    made.for_each_value([&](Value& value) { value = relinked(value, unchanged); });
    fill_boxes();
}

bool Copier::captures_original(const Block& block) const {
    return std::ranges::any_of(block.captures,
                               [&](const Box* box) { return is_original(box->value.unobserved()); });
}

Value Copier::relinked(const Value& value, const Object* unchanged) {
    if (const auto found = copies_.find(object_in(value)); found != copies_.end())
        return found->first != unchanged ? Value(found->second) : value;
    // Blocks wait for the last copy, since they are made only once.
    if (auto* block = value.as<Block>(); block != nullptr && are_all_made_)
        return is_original(block->self) || captures_original(*block) ? Value(relinked(*block)) : value;
    const auto* list = value.as<List>();
    if (list == nullptr || !list->traits.has_links) return value;
    std::vector<Value> items(list->items.size());
    std::ranges::transform(list->items, items.begin(),
                           [&](const Value& item) { return relinked(item, unchanged); });
    const bool is_same = std::ranges::equal(items, list->items, {}, &Value::cell, &Value::cell);
    return is_same ? value : director_.heap.list(std::move(items));
}

Block* Copier::relinked(Block& block) {
    Block*& made = blocks_[&block];
    if (made != nullptr) return made;
    made = director_.heap.make<Block>(block);
    made->self = relinked(block.self);
    made->maker = relinked(block.maker);
    for (Box*& box : made->captures) {
        // The variables of an object's own code are its own. Those of other code stay shared.
        if (!is_original(block.self) && !is_original(box->value.unobserved())) continue;
        Box*& own = boxes_[box];
        if (own == nullptr) empty_boxes_.emplace_back(box, own = director_.heap.make<Box>(Value()));
        box = own;
    }
    return made;
}

/// Later, and by a loop, since blocks may hold each other in long chains.
void Copier::fill_boxes() {
    while (!empty_boxes_.empty()) {
        const auto [original, made] = empty_boxes_.back();
        empty_boxes_.pop_back();
        made->value.initialise(relinked(original->value.unobserved()));
    }
}

const Global* Copier::name_of_original_in(const Code& code) const {
    for (const Instruction& instruction : code.instructions) {
        if (instruction.op != Op::get_global) continue;
        const Global& global = director_.globals[instruction.b];
        if (is_original(global.value.unobserved())) return &global;
    }
    for (const Code* inner : code.blocks) {
        if (const Global* found = name_of_original_in(*inner)) return found;
    }
    return nullptr;
}

Block* Copier::expression_for_copy(Block& expression, Object& bound, bool is_wanted) {
    const Value self = expression.self.is_nil() ? Value(&bound) : expression.self;
    const bool uses_self = says_self(*expression.code);
    // In a class's code a name means one object, whichever runs it.
    const Global* named = expression.home_class == nullptr && expression.maker.is_nil()
                              ? name_of_original_in(*expression.code)
                              : nullptr;
    if (named != nullptr && uses_self && named->value.unobserved() != self) named = nullptr;
    if (!is_wanted && !is_original(expression.maker) && !(uses_self && is_original(self)) &&
        !captures_original(expression) && named == nullptr)
        return nullptr;
    Block* made = relinked(expression);
    fill_boxes();
    if (named != nullptr) {
        made->code = with_self_for(director_, *expression.code, *named);
        made->self = relinked(named->value.unobserved());
    }
    return made;
}

void Copier::copy_bindings(Object& original, Object& made, bool is_part) {
    for (const SlotInfo* slot : original.type().slots()) {
        const SlotBase& storage = slot->storage(original);
        if (!storage.is_watched() || !bound_slots_.insert(&storage).second) continue;
        // A binding that waits for a name has left no value to copy.
        const bool has_value = std::ranges::none_of(storage.dependency_node()->bindings,
                                                    [](const auto& binding) { return binding->failed; });
        bool is_bound = false;
        for (const Rule& rule : storage.rules_of_scripts()) {
            Block* expression =
                expression_for_copy(*rule.keep_alive.as<Block>(), original, is_part || !has_value);
            if (expression == nullptr) continue;
            const Member* member = made.type().find(director_.symbols.intern(std::string(rule.slot)));
            const SlotInfo* bound = member != nullptr && member->slot != nullptr ? member->slot : slot;
            slot->storage(made).bind(
                rule_for({&made, bound, rule.component, rule.inner}, *expression, rule.split_steps));
            is_bound = true;
        }
        // A value that was set on a bound slot holds until an input changes.
        if (!is_bound || !has_value || storage.cause() <= by_correction) continue;
        const Value value = for_copy(slot->read(original));
        if (!equal(value, slot->read(made))) slot->write(made, value);
    }
}

}  // namespace oscar::inline director
