#pragma once

// Hashes script values, for unordered containers.

#include "director/values/value.hpp"

namespace oscar::inline director {

/// Agrees with Value's `==`.
struct ValueHash {
    std::size_t operator()(const Value& key) const {
        if (key.is(Type::object) || key.is(Type::block)) return std::hash<Cell*>()(key.cell());
        if (const auto* text = key.as<Text>()) return std::hash<std::string_view>()(text->text);
        const auto* list = key.as<List>();
        if (list == nullptr) return std::hash<double>()(key.number());
        std::size_t hash = 0;
        for (const Value& item : list->items) hash = hash * 31 + (*this)(item);
        return hash;
    }
};

}  // namespace oscar::inline director
