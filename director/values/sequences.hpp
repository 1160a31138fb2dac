#pragma once

#include <concepts>

#include "director/values/heap.hpp"

// A list or a text never changes, so a script grows or shrinks one by making another. Long ones are views of
// a buffer with room at both ends. A view that reaches the edge of what is filled can be extended in place,
// since no other view sees beyond that edge. So a loop that adds or drops a little at a time costs only that
// little.

namespace oscar {

template <class T>
struct SharedBuffer final : Cell {
    SharedBuffer(std::span<const T> items, std::size_t margin)
        : room(items.size() + 2 * margin), filled(room.data() + margin, items.size()) {
        std::copy(items.begin(), items.end(), filled.begin());
    }
    void trace([[maybe_unused]] Tracer& tracer) const override {
        if constexpr (std::same_as<T, Value>) {
            for (const Value& item : filled) tracer.mark(item);
        }
    }
    std::size_t extra_bytes() const override { return room.size() * sizeof(T); }

    std::vector<T> room;
    std::span<T> filled;
};

/// The lists end to end. Whatever is no list counts as a list of one.
Value joined_lists(Heap& heap, std::span<const Value> parts);
/// Each part is a text.
Value joined_texts(Heap& heap, std::span<const Value> parts);

/// Up to but without `to`, where from <= to <= its length. A text is counted in characters.
Value part_of(Heap& heap, const List& list, std::size_t from, std::size_t to);
Value part_of(Heap& heap, const Text& text, int from, int to);

}  // namespace oscar
