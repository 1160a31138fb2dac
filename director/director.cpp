#include "director/director.hpp"

#include <fmt/core.h>

#include "base/assert.hpp"
#include "base/notices.hpp"
#include "director/causes.hpp"
#include "director/class.hpp"
#include "director/convert.hpp"
#include "director/copier.hpp"
#include "director/dispatch.hpp"
#include "director/interpreter.hpp"
#include "director/output.hpp"
#include "director/parts.hpp"
#include "director/schedule.hpp"
#include "director/slots/binding_engine.hpp"
#include "director/values/budget.hpp"

namespace oscar::inline director {

void Director::Active::enter() {
    const void* const this_thread = static_cast<const void*>(&active_execution);
    earlier_thread_ = director_.thread_.exchange(this_thread);
    OSCAR_ASSERT(earlier_thread_ == nullptr || earlier_thread_ == this_thread,
                 "one thread at a time runs a director");
    active_execution = &director_.execution;
    files_.emplace(director_.files_);
}

void Director::Active::leave() {
    OSCAR_ASSERT(active_execution == &director_.execution,
                 "the scopes of directors end in the reverse order, on the thread where they began");
    active_execution = outer_;
    director_.thread_ = earlier_thread_;
}

Director::Director(Output& printed, Notices& warnings, Options chosen)
    : bindings_(std::make_unique<BindingEngine>(execution)),
      options(std::move(chosen)),
      notices(warnings),
      run_command(run_shell),
      output_(printed),
      causes_(std::make_unique<Causes>(execution)),
      interpreter_(std::make_unique<Interpreter>(*this)),
      schedule_(std::make_unique<Schedule>(*this)),
      part_builder_(std::make_unique<PartBuilder>(*this)) {
    execution.bindings = bindings_.get();
    const Active active(*this);
    renew_steps();
}

Director::~Director() {
    OSCAR_ASSERT(thread_ == nullptr, "a director is not destroyed while it is active");
    while_destroyed_.emplace(*this);
}

Director& Director::current() {
    OSCAR_ASSERT(active_execution->director != nullptr, "objects are used only inside a Director::Active");
    return *active_execution->director;
}

std::size_t Director::next_type_number() {
    static std::atomic<std::size_t> types = 0;
    return types++;
}

Value Director::send(const Value& receiver, const Message& message, const Value& argument) {
    const Active active(*this);
    const Heap::Root receiver_root(heap, receiver);
    const Heap::Root argument_root(heap, argument);
    return interpreter_->finish(deliver(*this, receiver, message, argument));
}

Value Director::send(const Value& receiver, std::string_view selector, const Value& argument) {
    return send(receiver, Message::from_selector(symbols, selector), argument);
}

Class& Director::define_class(const std::string& name, const Class* parent, std::string help,
                              Global::Kind kind) {
    auto* made = heap.make<Class>(name, parent, std::move(help));
    made->director_ = this;
    made->class_ = classes_.size() > 1 ? classes_[1] : nullptr;
    made->made_at_ = current_span();
    globals.define(globals[name], kind, made, made->made_at_);
    classes_.push_back(made);
    // OBJECT and CLASS come first, before there is a CLASS for them to be of.
    if (classes_.size() == 2) classes_[0]->class_ = made->class_ = made;
    return *made;
}

Class* Director::find_class(std::string_view name) const {
    const auto found = std::find_if(classes_.begin(), classes_.end(),
                                    [&](const Class* type) { return type->name() == name; });
    return found != classes_.end() ? *found : nullptr;
}

Object& Director::make_built_in(const char* class_name) {
    return make(*find_class(class_name));
}

Object& Director::make(Object& model, const std::string& name) {
    Object& object = allocate(model, name);
    if (copier != nullptr && dynamic_cast<Class*>(&model) == nullptr) copier->add(model, object);
    finish_making(object);
    return object;
}

void Director::finish_making(Object& object) {
    if (copier != nullptr) copier->relink(object);
    object.on_made();
    if (!object.name_.empty()) named_objects_changed_.modify([](bool) {});
}

Object& Director::allocate(Object& model, const std::string& name) {
    OSCAR_ASSERT(&model.director() == this, "the objects of one run never reach another");
    OSCAR_ASSERT(&current() == this, "objects are made only while their director is active");
    const auto* model_class = dynamic_cast<const Class*>(&model);
    const Class& type = model_class != nullptr ? *model_class : model.type();
    // An unnamed object of a class that is not kept, such as a TOUCH, is just a value: a binding may make it.
    if (type.traits.kept || !name.empty()) SlotBase::forbid_in_binding("make an object");
    if (type.traits.make == nullptr) {
        const Class& base = type.built_in_base();
        throw Error(fmt::format("{} has no objects of its own; {} classes build on it", base.name(),
                                &base == &type ? "other" : "only built-in"));
    }
    Object* object = model_class != nullptr ? type.traits.make(heap) : type.traits.copy(heap, model);
    if (model_class == nullptr) causes_->idle_watch.saw_use(model);
    object->director_ = this;
    object->class_ = &type;
    object->name_ = name;
    object->made_at_ = current_span();
    // How often a binding is worked out depends on who looks, which must not renumber the script's objects.
    const bool is_mere_value = !type.traits.kept && name.empty() && SlotBase::binding_is_running();
    object->serial_ =
        is_mere_value || is_looking_aside || Trial::is_running() ? next_bound_serial_++ : next_serial_++;
    if (!name.empty()) {
        Global& global = globals[name];
        auto* holder = global.kind == Global::Kind::object ? global.value().as<Object>() : nullptr;
        if (holder != nullptr && holder != &model && may_replace && may_replace(*holder)) retire(*holder);
        globals.define(global, Global::Kind::object, object, object->made_at_);
    }
    if (type.traits.kept) {
        invalidate_lists_with(*object);
        kept_.modify([&](Kept& all) { all.emplace(object->serial_, object); });
    }
    return *object;
}

void Director::remove(Object& object) {
    OSCAR_ASSERT(&object.director() == this, "the objects of one run never reach another");
    SlotBase::forbid_in_binding("delete an object");
    if (object.made_parts_) part_builder_->dismiss(object);
    object.on_deleted();
    if (object.made_parts_) part_builder_->remove_tied(object);
    for (const SlotInfo* slot : object.type().slots()) {
        // The other slots belong to the backing object.
        if (slot->trace || slot->script_index >= 0) slot->storage(object).drop_rules();
    }
    ++deletions_;
    object.deleted_.set(true);
    object.is_ordinary_ = false;
    release(object);
    if (object.name_.empty()) return;
    Global& global = globals[object.name_];
    global.kind = Global::Kind::deleted;
    global.value.modify([](const Value&) {});  // it keeps the object, for forwards that named it
    named_objects_changed_.modify([](bool) {});
}

void Director::retire(Object& object) {
    SlotBase::forbid_in_binding("delete an object");
    object.is_retired_ = !object.name_.empty();
    remove(object);
}

std::vector<Object*> Director::live_objects(const Class& type) const {
    named_objects_changed_.observe();
    std::vector<Object*> found;
    heap.for_each_cell([&](Cell& cell) {
        auto* object = dynamic_cast<Object*>(&cell);
        // Classes have no serial.
        if (object != nullptr && object->serial_ != 0 && !object->is_deleted() &&
            object->type().derives_from(type))
            found.push_back(object);
    });
    std::reverse(found.begin(), found.end());
    spend_steps(static_cast<std::int64_t>(heap.cell_count()));
    return found;
}

std::string Director::resolve_file(const std::string& name, const SourceSpan& literal) const {
    if (name == "-") return name;  // standard input
    std::string path = current_span().resolve(name);
    if (on_file_named) on_file_named(literal, path);
    return path;
}

void Director::release(const Object& object) {
    const auto entry = kept_().find(object.serial());
    if (entry == kept_().end()) return;
    invalidate_lists_with(*entry->second);
    kept_.modify([&](Kept& all) { all.erase(object.serial()); });
}

const std::vector<void*>& Director::kept_matching(std::size_t type, void* (*match)(Object*)) const {
    const Kept& all = kept_();
    const auto [entry, is_new] = kept_by_type_.try_emplace(type, KeptOfType{match, {}});
    if (!is_new) return entry->second.objects;
    for (const auto& [serial, object] : all) {
        if (void* found = match(object)) entry->second.objects.push_back(found);
    }
    return entry->second.objects;
}

/// Drops only the cached lists that match `object`, or each new cue would mean a new search for cameras.
void Director::invalidate_lists_with(Object& object) {
    std::erase_if(kept_by_type_, [&](const auto& list) { return list.second.match(&object) != nullptr; });
}

SourceSpan Director::current_span() const {
    return interpreter_->current_span();
}

void Director::warn(Diagnostic warning, const SourceSpan& span) const {
    notices.warn(std::move(warning).at(span));
}

void Director::build_stale_parts() {
    if (execution.has_stale_parts) part_builder_->build_stale();
}

void Director::renew_steps() {
    execution.steps.allow(options.max_steps.value_or(StepBudget::unlimited));
}

void Director::collect_garbage_if_due() {
    // Any read of a slot can run a binding, and native code does not root its values for that.
    if (heap.wants_collection() && !SlotBase::binding_is_running()) collect_garbage();
}

void Director::collect_garbage() {
    const Active active(*this);
    OSCAR_ASSERT(!SlotBase::binding_is_running() && !bindings_->is_busy(),
                 "garbage is collected between instructions, never inside a read or a write of a slot");
    heap.collect([this](Tracer& tracer) {
        globals.trace(tracer);
        tracer.mark(classes_);
        for (const auto& [serial, object] : kept_()) tracer.mark(object);
        interpreter_->trace(tracer);
        schedule_->trace(tracer);
        part_builder_->trace(tracer);
        causes_->idle_watch.trace(tracer);
    });
}

}  // namespace oscar::inline director
