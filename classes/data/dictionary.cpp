#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"
#include "director/values/value_hash.hpp"

namespace oscar::classes {
namespace {

class Dictionary final : public Object {
public:
    static constexpr const char* class_name = "DICTIONARY";

    void put(const Value& key, const Value& value) {
        entries_.modify([&](Entries& entries) {
            const auto [entry, is_new] = entries.values.try_emplace(resolved(key), Entry{entries.next_order});
            if (is_new) entries.keys.emplace_hint(entries.keys.end(), entries.next_order++, entry->first);
            entry->second.value = value;
            max_entries_ = std::max(max_entries_, entries.values.size());
        });
    }
    Value at(const Value& key) const {
        const auto found = entries_().values.find(resolved(key));
        if (found != entries_().values.end()) return found->second.value;
        std::vector<std::string> known;
        for (const Value& other : keys()) known.push_back(to_text(other));
        throw Error(fmt::format("{} has nothing under {}", description(), describe(key)))
            .hint(did_you_mean(to_text(key), known));
    }
    void remove(const Value& key) {
        entries_.modify([&](Entries& entries) {
            if (const auto entry = entries.values.extract(resolved(key)))
                entries.keys.erase(entry.mapped().order);
        });
    }
    bool has(const Value& key) const { return entries_().values.contains(resolved(key)); }
    std::vector<Value> keys() const {
        std::vector<Value> all;
        for (const auto& [order, key] : entries_().keys) all.push_back(key);
        return all;
    }
    int count() const { return static_cast<int>(entries_().keys.size()); }

    void on_copied(const Object& /*original*/, bool /*is_part*/, Copier& /*copier*/) override {
        // Keys that are parts of the original have become those of the copy.
        entries_.modify([](Entries& entries) {
            for (const auto& [old_key, entry] : std::exchange(entries.values, {}))
                entries.values.emplace(entries.keys.at(entry.order), entry);
        });
    }
    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        entries_.trace(tracer);
    }

    std::size_t extra_bytes() const override { return Object::extra_bytes() + max_entries_ * 100; }

    void on_save(SaveInstructions& instructions) const override {
        for (const Value& key : keys())
            instructions.send(*this, "put:", director().heap.list({key, at(key)}));
    }

private:
    struct Entry {
        std::uint64_t order;
        Value value;
    };
    struct Entries {
        std::map<std::uint64_t, Value> keys;  ///< In the order in which they were first put.
        std::unordered_map<Value, Entry, ValueHash> values;
        std::uint64_t next_order = 0;

        void trace(Tracer& tracer) const {
            for (const auto& [order, key] : keys) tracer.mark(key);
            for (const auto& [key, entry] : values) tracer.mark(entry.value);
        }
    };

    Slot<Entries> entries_;
    std::size_t max_entries_ = 0;  ///< Garbage collection visits every entry, so its pace allows for them.
};

}  // namespace

void declare_dictionary(Director& director) {
    ClassBuilder<Dictionary>(director, "OBJECT", "Values stored under keys.")
        .method("put: (key, value)", &Dictionary::put, "Stores a value, replacing any under that key.")
        .method("@ key", &Dictionary::at, "The value under a key; also written `table[key]`.")
        .method("has: key", &Dictionary::has, "Whether there is a value under a key.")
        .method("remove: key", &Dictionary::remove, "Takes out a key and its value.")
        .method("keys?", &Dictionary::keys, "The keys, in the order in which they were first put.")
        .method("count?", &Dictionary::count, "How many keys it has.");
}

}  // namespace oscar::classes
