#include "director/interpreter/dispatch.hpp"
#include "director/objects/class_builder.hpp"

namespace oscar {
namespace {

class Collection final : public Object {
public:
    static constexpr const char* class_name = "COLLECTION";

    const std::vector<Value>* members() const override { return &items(); }

    std::vector<Value> living() { return items_of(this, ""); }
    void set_members(const std::vector<Value>& given) {
        items.set(given.size() == 1 && given[0].is_nil() ? std::vector<Value>() : given);
    }
    /// A list of objects stands for each of them; a vector is one member.
    static bool is_vector(const std::vector<Value>& list) { return !list.empty() && list[0].is_number(); }
    void add(const Value& member) {
        const auto added = from_value<std::vector<Value>>(member, "`add:`");
        items.modify([&](std::vector<Value>& all) {
            is_vector(added) ? all.push_back(member)
                             : static_cast<void>(all.insert(all.end(), added.begin(), added.end()));
        });
    }
    void remove(const Value& member) {
        std::vector<Value> removed = from_value<std::vector<Value>>(resolved(member), "`remove:`");
        if (is_vector(removed)) removed.clear();
        removed.push_back(member);
        std::transform(removed.begin(), removed.end(), removed.begin(), resolved);
        std::vector<Value> rest = living();
        std::erase_if(rest, [&](const Value& item) {
            return std::find(removed.begin(), removed.end(), item) != removed.end();
        });
        items.set(std::move(rest));
    }
    int count() { return static_cast<int>(living().size()); }

    Slot<std::vector<Value>> items;
};

}  // namespace

void declare_collection(Director& director) {
    ClassBuilder<Collection> collection(director, "OBJECT",
                                        "A group. A message that it does not know goes to every member.");
    collection.built().traits.passes_messages_on = true;
    collection
        .slot("members", &Collection::items, &Collection::living, &Collection::set_members,
              "What it holds, in order.")
        .main_slot("members")
        .method("add: member", &Collection::add, "Adds a member, or a list of them, at the end.")
        .method("remove: member", &Collection::remove, "Takes out a member, or a list of them.")
        .method("count?", &Collection::count, "How many members it has.");
}

}  // namespace oscar
