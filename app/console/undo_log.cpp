#include "app/console/undo_log.hpp"

#include <algorithm>

#include "classes/data/variable.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "parser/lexical.hpp"

namespace oscar::app {

namespace {

constexpr std::size_t max_records = 256;

/// A hidden global that serves as a garbage-collection root. No script can spell its name.
Slot<Value>& undo_root(std::size_t number) {
    return Director::current().globals["<undo " + std::to_string(number % max_records) + ">"].value;
}

/// The slots that a statement to a named object sets explicitly.
std::vector<SlotAddress> slots_set_by(const parser::Node& statement) {
    Director& director = Director::current();
    std::vector<SlotAddress> slots;
    std::string start;
    const parser::Node* name =
        statement.kind == parser::Syntax::send ? statement.children.data() : &statement;
    // An element goes back with the whole of its slot, so a path counts up to its first index.
    bool has_index = false;
    for (; name->kind == parser::Syntax::member || name->kind == parser::Syntax::index;
         name = name->children.data()) {
        has_index = has_index || name->kind == parser::Syntax::index;
        start = name->kind == parser::Syntax::index ? "" : (*name)[1].text + "." + start;
    }
    const bool is_known = statement.kind == parser::Syntax::send && name->kind == parser::Syntax::name &&
                          director.globals[name->text].is_known();
    auto* object = is_known ? director.globals[name->text].value().as<Object>() : nullptr;
    // A variable is in no shot, and may be set thousands of times a second.
    if (object == nullptr || dynamic_cast<classes::Variable*>(object) != nullptr) return slots;
    for (std::size_t i = 1; i < statement.children.size() && !parser::makes_object(statement[i]); ++i) {
        std::string path = start;
        for (const parser::Node& part : statement[i][0].children) {
            if (has_index || part.kind == parser::Syntax::subscript) break;
            path += part.text + ".";
        }
        if (!path.empty() && changes_slot(suffix_of(statement[i].text[0])))
            slots.push_back(find_slot(
                *object,
                Message::from_path(director.symbols, path.substr(0, path.size() - 1), Suffix::query)));
    }
    return slots;
}

}  // namespace

void UndoLog::open(const Entry& entry) {
    Director& director = Director::current();
    if (records_.size() == max_records) records_.pop_front();
    Record& record = records_.emplace_back(Record{
        {entry.source, entry.node.span}, director.next_serial(), UINT64_MAX, director.schedule().tick()});
    std::vector<Value> kept;
    try {
        for (const SlotAddress& address : slots_set_by(entry.node)) {
            kept.push_back(address.slot->read(*address.object));
            record.changed_slots.push_back({address.object, address.slot});
        }
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;  // else running it will say what is wrong
    }
    for (const ChangedSlot& changed_slot : record.changed_slots) kept.emplace_back(changed_slot.object);
    record.root_index = opened_;
    if (!kept.empty()) undo_root(opened_++).set(director.heap.list(std::move(kept)));
}

void UndoLog::close() {
    Record& record = records_.back();
    record.end_serial = Director::current().next_serial();
    if (record.changed_slots.empty() && record.end_serial == record.first_serial) records_.pop_back();
}

void UndoLog::prune() {
    const Director& director = Director::current();
    const Schedule& schedule = director.schedule();
    if (director_ != &director || run_ != schedule.run_number()) records_.clear();
    director_ = &director;
    run_ = schedule.run_number();
    const int ticks_per_frame =
        classes::Scene::running() != nullptr ? classes::Scene::running()->ticks_per_frame() : 1;
    while (!records_.empty() && records_.front().tick + ticks_per_frame < schedule.tick())
        records_.pop_front();
}

std::optional<SourceSpan> UndoLog::undo(const Location& suspect) {
    Director& director = Director::current();
    if (records_.empty() || director_ != &director || run_ != director.schedule().run_number())
        return std::nullopt;
    auto chosen = std::find_if(records_.rbegin(), records_.rend(), [&](const Record& one) {
        return one.span.locate().excerpt == suspect.excerpt;
    });
    if (chosen == records_.rend()) chosen = records_.rbegin();
    const Record record = std::move(*chosen);
    records_.erase(std::next(chosen).base());
    const Heap::Pause pause(director.heap);
    for (std::size_t i = record.changed_slots.size(); i-- > 0;) {
        const auto& [object, slot] = record.changed_slots[i];
        try {
            if (!object->is_deleted())
                slot->write(*object, undo_root(record.root_index)().as<List>()->items[i]);
        } catch (const Error& error) {
            if (error.kind == Error::Kind::interrupted)
                throw;  // else the slot cannot be set now, and so was not
        }
    }
    if (std::min(record.end_serial, director.next_serial()) == record.first_serial) return record.span;
    for (Object* made : director.live_objects(*director.find_class(Object::class_name))) {
        const bool was_made_by_it = made->serial() >= record.first_serial &&
                                    made->serial() < record.end_serial && made->is_script_made;
        if (was_made_by_it && !made->is_deleted()) director.remove(*made);
    }
    return record.span;
}

}  // namespace oscar::app
