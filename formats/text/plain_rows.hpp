#pragma once

// The SIMD fast path for a few kilobytes of simple blank-separated rows. It takes sixteen bytes at a time and
// avoids unpredictable branches on a number's length or sign. Text that it rejects must be read line by line.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace oscar::formats {

class PlainRows {
public:
    /// Finds the words. Returns false unless the text is whole lines of `width` words each.
    bool split(std::string_view text, std::size_t width);

    std::size_t count() const { return count_; }
    std::string_view word(std::size_t row, std::size_t column) const {
        const std::uint32_t* edge = &edges_[2 * (row * width_ + column)];
        return {&padded_[edge[0]], edge[1] - edge[0]};
    }
    /// Parses a column into one number per row. Returns false unless all are finite numbers.
    bool read_numbers(std::size_t column, std::vector<double>& numbers) const;

private:
    std::string padded_;
    std::vector<std::uint32_t> edges_;  ///< Where each word starts and ends.
    std::size_t width_ = 0;
    std::size_t count_ = 0;
};

}  // namespace oscar::formats
