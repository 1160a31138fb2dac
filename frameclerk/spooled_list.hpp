#pragma once

// A list that holds only its tail in memory, and the rest in a file. Each item must serialise to exactly
// `sizeof(Item)` bytes. Any number of threads may read it.

#include <memory>

#include "base/archive.hpp"
#include "base/file.hpp"

namespace oscar {

template <class Item>
class SpooledList {
public:
    /// The most bytes that are held in memory, and the size of each `chunk`.
    static constexpr std::uint64_t piece_size = 2048 * sizeof(Item);

    SpooledList() = default;
    /// A list of `count` items at `offset` in a file. A short list is read at once, and does not keep it
    /// open.
    SpooledList(std::shared_ptr<File> file, std::uint64_t offset, std::uint64_t count) {
        if (count * sizeof(Item) < piece_size) {
            end_ = file->read(offset, count * sizeof(Item));
        } else {
            file_ = std::move(file);
            offset_ = offset;
            spooled_ = count * sizeof(Item);
        }
    }

    /// Only for a list that began empty, and has not been copied since.
    void push_back(const Item& item) {
        end_ += to_bytes(item);
        if (end_.size() < piece_size) return;
        if (!file_) file_ = std::make_shared<File>(File::scratch());
        file_->append(end_);
        spooled_ += end_.size();
        end_.clear();
    }

    std::size_t size() const { return (spooled_ + end_.size()) / sizeof(Item); }
    bool empty() const { return size() == 0; }
    Item operator[](std::size_t index) const { return from_bytes<Item>(bytes(index, sizeof(Item))); }

    std::size_t piece_count() const { return (size() * sizeof(Item) + piece_size - 1) / piece_size; }
    std::string piece(std::size_t number) const {
        return bytes(number * piece_size / sizeof(Item), piece_size);
    }

private:
    std::string bytes(std::size_t first_item, std::uint64_t most) const {
        const std::uint64_t start = first_item * sizeof(Item);
        return start < spooled_ ? file_->read(offset_ + start, std::min(most, spooled_ - start))
                                : end_.substr(start - spooled_, most);
    }

    std::shared_ptr<File> file_;
    std::uint64_t offset_ = 0;
    std::uint64_t spooled_ = 0;
    std::string end_;
};

}  // namespace oscar
