#pragma once

// A list that holds only its tail in memory, and the rest in a file. Each item must serialise to exactly
// `sizeof(Item)` bytes. Any number of threads may read it.

#include <memory>

#include "base/archive.hpp"
#include "base/file.hpp"

namespace oscar::frameclerk {

template <class Item>
class SpooledList {
public:
    /// The most bytes that are held in memory, and the size of each `chunk`.
    static constexpr std::uint64_t chunk_size = 2048 * sizeof(Item);

    SpooledList() = default;
    /// A list of `count` items at `offset` in a file. A short list is read at once, and does not keep it
    /// open.
    SpooledList(std::shared_ptr<File> file, std::uint64_t offset, std::uint64_t count) {
        if (count * sizeof(Item) < chunk_size) {
            tail_ = file->read(offset, count * sizeof(Item));
        } else {
            file_ = std::move(file);
            offset_ = offset;
            spooled_bytes_ = count * sizeof(Item);
        }
    }

    /// Only for a list that began empty, and has not been copied since.
    void push_back(const Item& item) {
        tail_ += to_bytes(item);
        if (tail_.size() < chunk_size) return;
        if (!file_) file_ = std::make_shared<File>(File::scratch());
        file_->append(tail_);
        spooled_bytes_ += tail_.size();
        tail_.clear();
    }

    std::size_t size() const { return (spooled_bytes_ + tail_.size()) / sizeof(Item); }
    bool empty() const { return size() == 0; }
    Item operator[](std::size_t index) const { return from_bytes<Item>(bytes(index, sizeof(Item))); }

    std::size_t chunk_count() const { return (size() * sizeof(Item) + chunk_size - 1) / chunk_size; }
    std::string chunk(std::size_t number) const {
        return bytes(number * chunk_size / sizeof(Item), chunk_size);
    }

private:
    std::string bytes(std::size_t first_item, std::uint64_t max_bytes) const {
        const std::uint64_t start = first_item * sizeof(Item);
        return start < spooled_bytes_
                   ? file_->read(offset_ + start, std::min(max_bytes, spooled_bytes_ - start))
                   : tail_.substr(start - spooled_bytes_, max_bytes);
    }

    std::shared_ptr<File> file_;
    std::uint64_t offset_ = 0;
    std::uint64_t spooled_bytes_ = 0;
    std::string tail_;
};

}  // namespace oscar::frameclerk
