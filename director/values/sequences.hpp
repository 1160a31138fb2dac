#pragma once

// Concatenates and slices lists and texts, which are immutable.
//
// Long ones are views of a buffer with spare capacity at both ends. A view that reaches the edge of what is
// filled can be extended in place, since no other view sees beyond that edge. So a loop that adds or drops a
// little at a time costs only that little.

#include <concepts>

#include "director/values/heap.hpp"

namespace oscar::inline director {

template <class T>
struct SharedBuffer final : Cell {
    SharedBuffer(std::span<const T> items, std::size_t margin)
        : storage(items.size() + 2 * margin), filled(storage.data() + margin, items.size()) {
        std::copy(items.begin(), items.end(), filled.begin());
    }
    void trace([[maybe_unused]] Tracer& tracer) const override {
        if constexpr (std::same_as<T, Value>) {
            for (const Value& item : filled) tracer.mark(item);
        }
    }
    std::size_t extra_bytes() const override { return storage.size() * sizeof(T); }

    std::vector<T> storage;
    std::span<T> filled;
};

/// Concatenates lists. A part that is not a list counts as a list of one.
Value joined_lists(Heap& heap, std::span<const Value> parts);
/// Every part must be a text.
Value joined_texts(Heap& heap, std::span<const Value> parts);

/// The slice [from, to), where from <= to <= the length. A text is counted in characters.
Value slice_of(Heap& heap, const List& list, std::size_t from, std::size_t to);
Value slice_of(Heap& heap, const Text& text, int from, int to);

}  // namespace oscar::inline director
