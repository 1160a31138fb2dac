#pragma once

// Two kinds of array that spare the OpenFOAM reader a copy: one views a file, and one can be made longer.

#include <atomic>
#include <cstring>

#include "base/bytes.hpp"
#include "base/for_each_block.hpp"
#include "stage/data/shared_array.hpp"

namespace oscar::formats {

/// Numbers at any address. If they are a mapped file's they may change, so each is checked as it is used.
template <class T>
struct PackedArray {
    Bytes bytes;

    static PackedArray view_of(std::span<const T> items, std::shared_ptr<const void> owner = nullptr) {
        return {{{reinterpret_cast<const char*>(items.data()), items.size_bytes()}, std::move(owner)}};
    }
    static PackedArray of(const SharedArray<T>& items) { return view_of(items, items.owner()); }

    std::size_t size() const { return bytes.view.size() / sizeof(T); }
    T operator[](std::size_t index) const { return items_at<T>(index); }
    /// As many items as make up a `Group`.
    template <class Group>
    Group items_at(std::size_t index) const {
        Group group;
        std::memcpy(&group, bytes.view.data() + index * sizeof(T), sizeof(Group));
        return group;
    }
    [[gnu::always_inline]] void prefetch(std::size_t index) const {
        __builtin_prefetch(bytes.view.data() + index * sizeof(T));
    }
    std::string_view bytes_of(std::size_t begin, std::size_t end) const {
        return bytes.view.substr(begin * sizeof(T), (end - begin) * sizeof(T));
    }
};

/// Something of a mesh's inside, which that of some patches may follow. The first to be added goes into the
/// buffer's spare capacity, which costs no memory until then. Any thread may use it.
template <class T>
class ExtensibleArray {
public:
    ExtensibleArray() = default;
    explicit ExtensibleArray(SharedArray<T> items) : items_(std::move(items)) {}
    explicit ExtensibleArray(Buffer<T>&& items) : store_(std::make_shared<Store>()) {
        store_->buffer = std::move(items);
        items_ = SharedArray<T>(store_->buffer, store_);
    }

    const SharedArray<T>& items() const { return items_; }

    SharedArray<T> followed_by(std::span<const T> tail) const {
        if (tail.empty()) return items_;
        const std::size_t size = items_.size() + tail.size();
        if (store_ && !store_->is_extended.exchange(true) && size <= store_->buffer.capacity()) {
            store_->buffer.resize(size);
            copy(tail, store_->buffer.data() + items_.size());
            return {store_->buffer, store_};
        }
        Buffer<T> both(size);
        copy(items_, both.data());
        copy(tail, both.data() + items_.size());
        return both;
    }

private:
    struct Store {
        Buffer<T> buffer;
        std::atomic<bool> is_extended = false;
    };

    static void copy(std::span<const T> from, T* to) {
        for_each_block(from.size(), [&](base::Block block) {
            std::copy_n(&from[block.begin], block.size(), to + block.begin);
        });
    }

    std::shared_ptr<Store> store_;
    SharedArray<T> items_;
};

/// Unset items, with spare capacity for `room` more.
template <class T>
Buffer<T> buffer_with_room(std::size_t count, std::size_t room) {
    Buffer<T> items;
    items.reserve(count + room);
    items.resize(count);
    return items;
}

}  // namespace oscar::formats
