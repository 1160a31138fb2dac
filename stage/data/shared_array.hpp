#pragma once

// The array type of all geometry. Its items never change, so steps, operations, renderers and threads share
// them freely, and copying one only counts a reference. The memory may be a vector that it has taken over, or
// belong to something else, such as a mapped file.

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/buffer.hpp"

namespace oscar::inline stage {

template <class T>
class SharedArray {
public:
    using value_type = T;

    SharedArray() = default;

    /// Takes over the vector's memory, without copying it.
    SharedArray(std::vector<T>&& items) { take(items); }
    SharedArray(Buffer<T>&& items) { take(items); }

    /// Makes a view. The items must stay where they are, and unchanged, for as long as `owner` lives. It is
    /// released with the last copy of the array, which may be on any thread.
    SharedArray(std::span<const T> items, std::shared_ptr<const void> owner)
        : items_(items), owner_(std::move(owner)) {}

    SharedArray(const SharedArray&) = default;
    /// The source is left empty, so that it cannot point into memory that it no longer keeps alive.
    SharedArray(SharedArray&& other) noexcept
        : items_(std::exchange(other.items_, {})), owner_(std::move(other.owner_)) {}
    SharedArray& operator=(SharedArray other) noexcept {
        items_ = other.items_;
        owner_.swap(other.owner_);
        return *this;
    }
    ~SharedArray() = default;

    const T* data() const { return items_.data(); }
    std::size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    const T* begin() const { return data(); }
    const T* end() const { return data() + size(); }
    const T& operator[](std::size_t index) const { return items_[index]; }
    const T& back() const { return items_.back(); }
    std::size_t bytes() const { return items_.size_bytes(); }

    /// A copy of the items that can be changed.
    std::vector<T> to_vector() const { return std::vector<T>(begin(), end()); }
    /// Whether the two are the very same memory.
    bool is_same_array(const SharedArray& other) const {
        return data() == other.data() && size() == other.size();
    }
    const std::shared_ptr<const void>& owner() const { return owner_; }

private:
    template <class Vector>
    void take(Vector& items) {
        if (items.empty()) return;
        auto vector = std::make_shared<const Vector>(std::move(items));
        items_ = *vector;
        owner_ = std::move(vector);
    }

    std::span<const T> items_;
    std::shared_ptr<const void> owner_;
};

template <class T>
bool same_items(const SharedArray<T>& a, const SharedArray<T>& b) {
    return a.is_same_array(b) || std::equal(a.begin(), a.end(), b.begin(), b.end());
}

}  // namespace oscar::inline stage
