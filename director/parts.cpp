#include "director/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

#include "base/scoped_value.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/interpreter.hpp"
#include "director/schedule.hpp"

namespace oscar::inline director {

namespace {

/// The objects that are in the middle of a row of setters, whose slots may not fit together yet.
std::set<std::uint64_t> serials_being_set(const Director& director) {
    std::set<std::uint64_t> serials;
    for (const Value& receiver : director.interpreter().receivers_being_set()) {
        const auto* list = receiver.as<List>();
        for (const Value& one : list != nullptr ? list->items : std::span(&receiver, 1)) {
            if (const auto* object = one.as<Object>()) serials.insert(object->serial());
        }
    }
    return serials;
}

/// Visits the objects that a value holds, and those that a block in it has as `self` or in a variable.
void for_each_link(const Value& value, const std::function<void(const Object*)>& visit) {
    if (const Object* object = object_in(value)) visit(object);
    if (const auto* list = value.as<List>(); list != nullptr && list->traits.has_links) {
        for (const Value& item : list->items) for_each_link(item, visit);
    }
    if (const auto* block = value.as<Block>()) {
        for_each_link(block->self, visit);
        for (const Box* box : block->captures) visit(box->value.unobserved().as<Object>());
    }
}

}  // namespace

Parts::Parts(Object& owner)
    : owner_(owner), inputs_([&owner] {
          if (!Trial::is_running()) owner.director().part_builder().note_stale(owner);
      }) {}

Parts& Parts::of(Object& owner) {
    if (!owner.made_parts_) owner.made_parts_ = std::make_shared<Parts>(owner);
    return *owner.made_parts_;
}

void Parts::add(Object& part) {
    std::vector<Object*>& list = is_building_ ? built_ : fixed_;
    // An `init` that waits may go on making and deleting objects for a whole scene.
    if (list.size() == list.capacity()) {
        std::erase_if(list, [](const Object* old) { return old->deleted_.unobserved(); });
        list.reserve(2 * list.size());
    }
    list.push_back(&part);
    part.maker_ = &owner_;
    part.is_rebuilt_ = is_building_;
}

std::vector<Object*> Parts::all_fixed() const {
    std::vector<Object*> all;
    const auto add_from = [&](const Parts& parts) {
        std::ranges::copy_if(parts.fixed_, std::back_inserter(all),
                             [](const Object* part) { return !part->is_deleted(); });
    };
    add_from(*this);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (const Parts* inner = all[i]->made_parts()) add_from(*inner);
    }
    std::ranges::sort(all, {}, &Object::serial);
    return all;
}

void Parts::for_each(const std::function<void(Object&)>& visit) const {
    std::vector<const Parts*> left;
    for (const Parts* parts = this; true; parts = left.back(), left.pop_back()) {
        for (const std::vector<Object*>* list : {&parts->fixed_, &parts->built_}) {
            for (Object* part : *list) {
                visit(*part);
                if (part->made_parts() != nullptr) left.push_back(part->made_parts());
            }
        }
        if (left.empty()) return;
    }
}

std::vector<Object*> Parts::all_built() const {
    std::vector<Object*> all = built_;
    for (const Object* part : built_) {
        if (const Parts* inner = part->made_parts())
            inner->for_each([&](Object& one) { all.push_back(&one); });
    }
    std::ranges::sort(all, {}, &Object::serial);
    return all;
}

std::uint64_t Parts::checksum() const {
    std::uint64_t sum = 0;
    for (Object* part : all_built()) {
        sum += part->deleted_.unobserved() ? 1 : 0;
        for (const SlotInfo* slot : part->type().slots()) {
            const Cause cause = slot->storage(*part).cause();
            sum = sum * 31 + (cause > by_correction ? cause : 0);
        }
    }
    return sum;
}

void Parts::observe() const {
    builds_.observe();
    if (awaited_name_) throw Error(*awaited_name_);
}

bool Parts::differ_from_a_new_build() const {
    return is_random_ || checksum() != checksum_;
}

void Parts::trace(Tracer& tracer) const {
    tracer.mark(fixed_);
    tracer.mark(built_);
}

const Object* owner_of(const Object& part) {
    const SentMessage* origin = part.origin_message();
    return part.maker() != nullptr || origin == nullptr ? part.maker() : origin->receiver.as<Object>();
}

const Object* rebuilder_of(const Object& part) {
    const Object* found = nullptr;
    for (const Object* one = &part; one != nullptr; one = owner_of(*one)) {
        if (one->is_rebuilt()) found = one->maker();
    }
    return found;
}

Object* PartBuilder::current_owner() const {
    Object* initialised = director_.interpreter().initialised_object();
    // What a binding makes is a mere value, and no part of the object that is being built meanwhile.
    return initialised != nullptr || SlotBase::binding_is_running() ? initialised : building_;
}

void PartBuilder::request(Object& owner) {
    const bool has_block = !owner.type().traits.parts_blocks.empty() || owners_.contains(owner.serial());
    if (!has_block || owner.is_deleted()) return;
    SlotBase::forbid_in_binding("make an object that has `parts`");
    owners_[owner.serial()] = &owner;
    Parts::of(owner).is_due_ = true;
    note_stale(owner);
}

void PartBuilder::note_stale(Object& owner) {
    stale_[owner.serial()] = &owner;
    director_.execution.has_stale_parts = true;
}

void PartBuilder::build_stale() {
    constexpr int max_builds = 100;
    if (SlotBase::binding_is_running() || Trial::is_running()) return;
    if (building_ != nullptr && stale_.lower_bound(first_new_serial_) == stale_.end()) return;
    const std::set<std::uint64_t> held = serials_being_set(director_);
    // Inside a block only its own new objects are built, or each stale object would nest one deeper.
    const auto find_next = [&] {
        return std::find_if(stale_.lower_bound(first_new_serial_), stale_.end(),
                            [&](const auto& entry) { return !held.contains(entry.first); });
    };
    std::map<std::uint64_t, int> builds;
    for (auto next = find_next(); next != stale_.end(); next = find_next()) {
        Object& owner = *stale_.extract(next).mapped();
        Parts& parts = *owner.made_parts_;
        if (owner.is_deleted() || (!std::exchange(parts.is_due_, false) && !parts.inputs_.has_changed()))
            continue;
        if (++builds[owner.serial()] > max_builds) {
            throw Error("the `parts` of " + owner.description() + " are built again and again")
                .hint("they and those of another object may each set what the other reads");
        }
        build(owner);
    }
    director_.execution.has_stale_parts = !stale_.empty();
}

void PartBuilder::build(Object& owner) {
    constexpr int max_depth = 100;
    const ScopedValue deeper(depth_, depth_ + 1);
    if (depth_ > max_depth) {
        throw Error(fmt::format("parts are nested more than {} deep", max_depth))
            .hint("the `parts` of a class may be making objects of that class without end");
    }
    const Heap::Root root(director_.heap, &owner);
    Parts& parts = *owner.made_parts_;
    const ScopedValue building(building_, &owner);
    const ScopedValue from(first_new_serial_, director_.next_serial());
    const ScopedValue adding(parts.is_building_, true);
    const auto drawn_before = director_.random.state;
    parts.inputs_.run([&] {
        remove_built(parts);
        parts.builds_.modify([](bool) {});
        run_blocks(owner);
        // Moving a part must not undo itself. A bound slot, though, passes on the changes of others.
        for (Object* part : parts.all_built()) {
            parts.inputs_.saw_write(part->deleted_);
            for (const SlotInfo* slot : part->type().slots()) {
                const SlotBase& storage = slot->storage(*part);
                if (storage.is_watched() && !storage.is_bound()) parts.inputs_.saw_write(storage);
            }
        }
    });
    parts.checksum_ = parts.checksum();
    parts.is_random_ = director_.random.state != drawn_before;
}

void PartBuilder::run_blocks(Object& owner) {
    owner.made_parts_->awaited_name_.reset();
    missing_name = nullptr;
    try {
        // By index, since a block may define its class anew.
        // NOLINTNEXTLINE(modernize-loop-convert)
        for (std::size_t i = 0; i < owner.type().traits.parts_blocks.size(); ++i)
            director_.interpreter().call(*owner.type().traits.parts_blocks[i], &owner, {});
    } catch (Error& error) {
        error.add_context("while building the parts of " + owner.description());
        if (error.kind != Error::Kind::unknown_name || missing_name == nullptr ||
            director_.schedule().is_running())
            throw;
        missing_name->value.observe();
        owner.made_parts_->awaited_name_ = error;
    }
}

void PartBuilder::require_all_built() const {
    for (const auto& [serial, owner] : owners_) owner->made_parts_->observe();
}

void PartBuilder::remove_built(Parts& parts) {
    // Deleting reads much that the block does not depend on.
    const ScopedValue<std::vector<DependencyNode*>*> unrecorded(director_.execution.binding_reads, nullptr);
    const Heap::Pause pause(director_.heap);
    const std::vector<Object*> all = parts.all_built();
    parts.built_.clear();
    for (Object* part : std::views::reverse(all)) {
        // A search for an actor's children looks at every actor, and two blocks would set each other off.
        InputRecorder::drop_everywhere(part->deleted_);
        if (!part->is_deleted()) director_.retire(*part);
    }
}

void PartBuilder::dismiss(Object& owner) {
    if (owners_.erase(owner.serial()) == 0) return;
    owner.made_parts_->inputs_.forget_inputs();
    stale_.erase(owner.serial());
    remove_built(*owner.made_parts_);
}

void PartBuilder::remove_tied(Object& owner) {
    const Heap::Pause pause(director_.heap);
    std::unordered_map<const Object*, std::vector<Object*>> referrers;
    for (Object* part : owner.made_parts_->fixed_) {
        if (part->is_deleted() || part->outlives_maker()) continue;
        part->for_each_value([&](const Value& value) {
            for_each_link(value, [&](const Object* linked) { referrers[linked].push_back(part); });
        });
    }
    std::map<std::uint64_t, Object*> tied;
    for (std::vector<const Object*> left{&owner}; !left.empty();) {
        const Object* gone = left.back();
        left.pop_back();
        for (Object* part : referrers[gone]) {
            if (tied.emplace(part->serial(), part).second) left.push_back(part);
        }
    }
    for (const auto& [serial, part] : tied) {
        if (part->type().traits.kept) orphans_.push_back(part);
    }
    // By a loop, since parts may have parts to a greater depth than the native stack allows.
    if (is_removing_) return;
    const ScopedValue removing(is_removing_, true);
    while (!orphans_.empty()) {
        Object* part = orphans_.back();
        orphans_.pop_back();
        if (!part->is_deleted()) director_.remove(*part);
    }
}

void PartBuilder::trace(Tracer& tracer) const {
    tracer.mark(orphans_);
    for (const auto* list : {&owners_, &stale_}) {
        for (const auto& [serial, owner] : *list) tracer.mark(owner);
    }
}

}  // namespace oscar::inline director
