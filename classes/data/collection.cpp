#include <unordered_map>

#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/native/class_builder.hpp"
#include "director/values/value_hash.hpp"

namespace oscar::classes {
namespace {

/// An ordered list of values with amortised constant-time adding, removing and counting.
class MemberList {
public:
    MemberList() = default;
    explicit MemberList(std::vector<Value> members) : all_(std::move(members)) {}
    /// It has no caches, so a Copier can change its members.
    MemberList(const MemberList& other) : all_(other.all()) {}
    MemberList(MemberList&&) = default;
    MemberList& operator=(MemberList&&) = default;
    bool operator==(const MemberList& other) const { return all() == other.all(); }

    const std::vector<Value>& all() const {
        if (!removed_.empty()) sweep();
        return all_;
    }
    void add(const Value& member) {
        all_.push_back(member);
        if (!is_plain(member)) count_cache_.reset();
        if (count_cache_) {
            ++count_cache_->copies[member];
            ++count_cache_->count;
        }
    }
    void remove(const Value& member) {
        removed_[member] = all_.size();
        if (const auto entry = count_cache_ ? count_cache_->copies.extract(member) : Counts::node_type())
            count_cache_->count -= entry.mapped();
        if (removed_.size() > all_.size() / 2) sweep();
    }
    /// The count, or nothing if a member is deleted or was named before it was made. Nothing also in a
    /// binding, which must visit each member to record its inputs.
    std::optional<std::size_t> plain_count(std::uint64_t deletions) const {
        if (SlotBase::are_reads_noted()) return std::nullopt;
        if (count_cache_ && count_cache_->deletions == deletions) return count_cache_->count;
        count_cache_.reset();
        if (!std::ranges::all_of(all(), is_plain)) return std::nullopt;
        count_cache_ = {deletions, all_.size()};
        for (const Value& member : all_) ++count_cache_->copies[member];
        return count_cache_->count;
    }
    void trace(Tracer& tracer) const {
        tracer.mark(all_);
        for (const auto& [member, prefix_length] : removed_) tracer.mark(member.cell());
        if (!count_cache_) return;
        for (const auto& [member, copies] : count_cache_->copies) tracer.mark(member.cell());
    }

private:
    using Counts = std::unordered_map<Value, std::size_t, ValueHash>;
    struct CountCache {
        std::uint64_t deletions;
        std::size_t count;
        Counts copies;
    };

    static bool is_plain(const Value& member) {
        return !member.is(Type::forward) && !(member.is(Type::object) && member.as<Object>()->is_deleted());
    }
    void sweep() const {
        std::vector<Value> rest;
        for (std::size_t i = 0; i < all_.size(); ++i) {
            const auto is_removed = [&](const Value& member) {
                const auto found = removed_.find(member);
                return found != removed_.end() && i < found->second;
            };
            const Value member = resolved(all_[i]);
            if (is_plain(member) && !is_removed(all_[i]) && !is_removed(member)) rest.push_back(member);
        }
        all_ = std::move(rest);
        removed_.clear();
    }

    mutable std::vector<Value> all_;
    /// Values still to be swept out, each with the length of the prefix that it is removed from.
    mutable Counts removed_;
    mutable std::optional<CountCache> count_cache_;
};

class Collection final : public Object {
public:
    static constexpr const char* class_name = "COLLECTION";

    const std::vector<Value>* members() const override { return &items().all(); }

    std::vector<Value> live_members() { return items_of(this, ""); }
    void set_members(const std::vector<Value>& given) {
        items.set(given.size() == 1 && given[0].is_nil() ? MemberList() : MemberList(given));
    }
    /// A list of objects stands for each of them; a vector is one member.
    static bool is_vector(const std::vector<Value>& list) { return !list.empty() && list[0].is_number(); }
    void add(const Value& member) {
        std::vector<Value> added = from_value<std::vector<Value>>(member, "`add:`");
        if (is_vector(added)) added = {member};
        items.modify([&](MemberList& all) {
            for (const Value& one : added) all.add(one);
        });
    }
    void remove(const Value& member) {
        std::vector<Value> removed = from_value<std::vector<Value>>(resolved(member), "`remove:`");
        if (is_vector(removed)) removed.clear();
        removed.push_back(member);
        std::transform(removed.begin(), removed.end(), removed.begin(), resolved);
        items.modify([&](MemberList& all) {
            for (const Value& one : removed) all.remove(one);
        });
    }
    int count() {
        const std::optional<std::size_t> known = items().plain_count(director().deletions());
        return static_cast<int>(known ? *known : live_members().size());
    }
    Value at(const Value& index) {
        const auto count = static_cast<int>(items().plain_count(director().deletions()).value_or(0));
        const int wanted = from_value<int>(index, "an index");
        if (wanted < -count || wanted >= count) return element(director().heap.list(live_members()), index);
        return items().all()[wanted < 0 ? wanted + count : wanted];
    }

    Slot<MemberList> items;
};

}  // namespace

void declare_collection(Director& director) {
    ClassBuilder<Collection> collection(director, "OBJECT",
                                        "A group. A message that it does not know goes to every member.");
    collection.built().traits.forwards_messages = true;
    collection
        .slot("members", &Collection::items, &Collection::live_members, &Collection::set_members,
              "What it holds, in order.")
        .main_slot("members")
        .method("add: member", &Collection::add, "Adds a member, or a list of them, at the end.")
        .method("remove: member", &Collection::remove, "Takes out a member, or a list of them.")
        .method("@ index", &Collection::at, "One member, counted from 0; also written `group[index]`.")
        .method("count?", &Collection::count, "How many members it has.");
}

}  // namespace oscar::classes
