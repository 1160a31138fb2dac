#include <fmt/core.h>

#include <unordered_map>

#include "base/text.hpp"
#include "director/objects/class_builder.hpp"

namespace oscar {
namespace {

struct KeyHash {
    std::size_t operator()(const Value& key) const {
        if (key.is(Type::object) || key.is(Type::block)) return std::hash<Cell*>()(key.cell());
        if (const auto* text = key.as<Text>()) return std::hash<std::string>()(text->text);
        const auto* list = key.as<List>();
        if (list == nullptr) return std::hash<double>()(key.number());
        std::size_t hash = 0;
        for (const Value& item : list->items) hash = hash * 31 + (*this)(item);
        return hash;
    }
};

class Dictionary final : public Object {
public:
    static constexpr const char* class_name = "DICTIONARY";

    void put(const Value& key, const Value& value) {
        entries_.modify([&](Entries& entries) {
            if (entries.values.insert_or_assign(resolved(key), value).second)
                entries.keys.push_back(resolved(key));
        });
    }
    Value at(const Value& key) const {
        const auto found = entries_().values.find(resolved(key));
        if (found != entries_().values.end()) return found->second;
        std::vector<std::string> known;
        for (const Value& other : keys()) known.push_back(to_text(other));
        throw Error(fmt::format("{} has nothing under {}", description(), describe(key)))
            .hint(did_you_mean(to_text(key), known));
    }
    void remove(const Value& key) {
        entries_.modify([&](Entries& entries) {
            if (entries.values.erase(resolved(key)) > 0) std::erase(entries.keys, resolved(key));
        });
    }
    bool has(const Value& key) const { return entries_().values.contains(resolved(key)); }
    std::vector<Value> keys() const { return entries_().keys; }
    int count() const { return static_cast<int>(entries_().keys.size()); }

    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        entries_.trace(tracer);
    }

private:
    struct Entries {
        std::vector<Value> keys;  ///< In the order in which they were first put.
        std::unordered_map<Value, Value, KeyHash> values;

        void trace(Tracer& tracer) const {
            tracer.mark(keys);
            for (const auto& [key, value] : values) tracer.mark(value);
        }
    };

    Slot<Entries> entries_;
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

}  // namespace oscar
