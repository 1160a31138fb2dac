#include "director/values/sequences.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "director/values/budget.hpp"

namespace oscar::inline director {
namespace {

/// A new buffer has spare capacity of its size divided by this at each end. A result shares a buffer only if
/// the items added or dropped are at most that same fraction of those shared.
constexpr std::size_t margin_divisor = 4;

template <class T>
bool is_worth_sharing(std::size_t shared, std::size_t changed) {
    constexpr std::size_t min_bytes = 1024;
    return shared * sizeof(T) >= min_bytes && changed <= shared / margin_divisor;
}

template <class T>
struct BufferView {
    SharedBuffer<T>* buffer;
    std::span<const T> items;
};

/// Charges the copying of `items` items to the script's step budget.
template <class T>
void spend_steps_on(std::size_t items) {
    spend_steps(static_cast<std::int64_t>(items * sizeof(T) / sizeof(Value)));
}

template <class T>
BufferView<T> in_new_buffer(Heap& heap, std::span<const T> items) {
    spend_steps_on<T>(items.size());
    auto* buffer = heap.make<SharedBuffer<T>>(items, items.size() / margin_divisor);
    return {buffer, buffer->filled};
}

/// Whether the view can grow in place: each end that grows must border on enough spare capacity.
template <class T>
bool has_room(const BufferView<T>& view, std::ptrdiff_t before, std::ptrdiff_t after) {
    if (view.buffer == nullptr) return false;
    const std::vector<T>& storage = view.buffer->storage;
    const T* first = view.buffer->filled.data();
    const T* last = first + view.buffer->filled.size();
    return (before == 0 || (view.items.data() == first && first - storage.data() >= before)) &&
           (after == 0 || (view.items.data() + view.items.size() == last &&
                           storage.data() + storage.size() - last >= after));
}

template <class T>
BufferView<T> extended(Heap& heap, std::span<const T> before, BufferView<T> view, std::span<const T> after) {
    spend_steps_on<T>(before.size() + after.size());
    if (!has_room(view, std::ssize(before), std::ssize(after))) view = in_new_buffer(heap, view.items);
    std::span<T>& filled = view.buffer->filled;
    std::copy(after.begin(), after.end(), filled.data() + filled.size());
    std::copy(before.begin(), before.end(), filled.data() - before.size());
    const std::size_t added = before.size() + after.size();
    filled = {filled.data() - before.size(), filled.size() + added};
    return {view.buffer, {view.items.data() - before.size(), view.items.size() + added}};
}

/// Returns the view, or a copy in a new buffer if it has none or would keep a much larger one alive.
template <class T>
BufferView<T> shared_view(Heap& heap, const BufferView<T>& view) {
    const bool may_stay = view.buffer != nullptr && view.buffer->storage.size() <= 4 * view.items.size();
    return may_stay ? view : in_new_buffer(heap, view.items);
}

std::span<const Value> values_in_part(const Value& part) {
    const auto* list = part.as<List>();
    return list != nullptr ? list->items : std::span(&part, 1);
}

std::span<const char> bytes_in_part(const Value& part) {
    return part.as<Text>()->text;
}

/// The parts of a concatenation, split around the longest.
template <class T>
class Concatenation {
public:
    using Contents = std::span<const T> (*)(const Value&);

    Concatenation(std::span<const Value> parts, Contents contents) : parts_(parts), contents_(contents) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
            size += contents(parts[i]).size();
            if (contents(parts[i]).size() > contents(parts[longest_]).size()) longest_ = i;
        }
    }

    /// Whether the other parts add so little to the longest that it is worth extending rather than copying.
    bool is_extension() const {
        const std::size_t longest_size = parts_.empty() ? 0 : contents_(longest()).size();
        return is_worth_sharing<T>(longest_size, size - longest_size);
    }
    const Value& longest() const { return parts_[longest_]; }
    std::vector<T> before() const { return copy_of(parts_.first(longest_)); }
    std::vector<T> after() const { return copy_of(parts_.subspan(longest_ + 1)); }
    std::vector<T> all() const { return copy_of(parts_); }

    std::size_t size = 0;

private:
    std::vector<T> copy_of(std::span<const Value> parts) const {
        std::vector<T> items;
        for (const Value& part : parts) {
            const std::span<const T> more = contents_(part);
            items.insert(items.end(), more.begin(), more.end());
        }
        return items;
    }

    std::span<const Value> parts_;
    Contents contents_;
    std::size_t longest_ = 0;
};

Value text_in_buffer(Heap& heap, const BufferView<char>& view, int characters) {
    return heap.make<Text>(*view.buffer, std::string_view(view.items.data(), view.items.size()), characters);
}

}  // namespace

Value joined_lists(Heap& heap, std::span<const Value> parts) {
    const Concatenation<Value> concatenation(parts, values_in_part);
    check_list_length(static_cast<double>(concatenation.size));
    if (!concatenation.is_extension()) return heap.list(concatenation.all());
    const List& middle = *concatenation.longest().as<List>();
    const std::vector<Value> before = concatenation.before();
    const std::vector<Value> after = concatenation.after();
    ListTraits traits = middle.traits;
    traits.add(before);
    traits.add(after);
    const auto view = extended<Value>(heap, before, {middle.buffer, middle.items}, after);
    return heap.make<List>(*view.buffer, view.items, traits);
}

Value joined_texts(Heap& heap, std::span<const Value> parts) {
    const Concatenation<char> concatenation(parts, bytes_in_part);
    check_text_length(static_cast<double>(concatenation.size));
    if (!concatenation.is_extension()) {
        std::string text;
        for (const Value& part : parts) text += part.as<Text>()->text;
        return heap.text(std::move(text));
    }
    int characters = 0;
    for (const Value& part : parts) characters += part.as<Text>()->characters();
    const Text& middle = *concatenation.longest().as<Text>();
    return text_in_buffer(
        heap,
        extended<char>(heap, concatenation.before(), {middle.buffer, middle.text}, concatenation.after()),
        characters);
}

Value slice_of(Heap& heap, const List& list, std::size_t from, std::size_t to) {
    const std::span<const Value> part = list.items.subspan(from, to - from);
    const auto copy = [&] { return heap.list({part.begin(), part.end()}); };
    if (!is_worth_sharing<Value>(part.size(), list.items.size() - part.size())) return copy();
    ListTraits dropped;
    dropped.add(list.items.first(from));
    dropped.add(list.items.subspan(to));
    // If a dropped item set one of these flags, the slice's own flags are unknown. Copying recomputes them.
    if (dropped.has_forward || !dropped.is_finite) return copy();
    // The slice keeps the whole list's depth, which is an upper bound.
    ListTraits traits = list.traits;
    traits.total -= dropped.total;
    const auto view = shared_view<Value>(heap, {list.buffer, part});
    return heap.make<List>(*view.buffer, view.items, traits);
}

Value slice_of(Heap& heap, const Text& text, int from, int to) {
    // Finds a character's byte offset by scanning the UTF-8 from the nearer end. ASCII needs no scan.
    const auto byte_of = [&](int character) -> std::size_t {
        if (text.characters() == std::ssize(text.text)) return character;
        std::string_view rest = text.text;
        if (character <= text.characters() / 2) {
            for (int i = 0; i < character; ++i) take_character(rest);
            return text.text.size() - rest.size();
        }
        for (int left = text.characters(); left > character; rest.remove_suffix(1))
            left -= count_characters(rest.substr(rest.size() - 1));
        return rest.size();
    };
    const std::size_t first = byte_of(from);
    const std::string_view part = text.text.substr(first, byte_of(to) - first);
    if (!is_worth_sharing<char>(part.size(), text.text.size() - part.size()))
        return heap.text(std::string(part));
    return text_in_buffer(heap, shared_view<char>(heap, {text.buffer, part}), to - from);
}

}  // namespace oscar::inline director
