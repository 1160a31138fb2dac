#pragma once

// The bytes of an array in a VTK XML file, raw or in base64. Any thread can decode any range of them by
// itself.

#include <string_view>

#include "base/buffer.hpp"

namespace oscar::formats {

class EncodedBytes {
public:
    /// Base64 may be broken into lines, and may have padding in the middle, since a header is encoded apart
    /// from its data. The text must outlive the object.
    EncodedBytes(std::string_view text, bool is_base64);
    EncodedBytes(const EncodedBytes&) = delete;
    EncodedBytes& operator=(const EncodedBytes&) = delete;

    std::size_t size() const { return size_; }
    bool is_raw() const { return !is_base64_; }
    /// The range must lie within the bytes. The result may be in `scratch`.
    std::string_view read(std::size_t offset, std::size_t length, Buffer<char>& scratch) const;

private:
    /// Letters with no padding among them.
    struct Run {
        std::size_t offset;  ///< Of the bytes that they stand for.
        std::string_view letters;
    };

    /// Returns false if there are blanks.
    bool find_runs();
    void remove_blanks();

    std::string_view text_;
    bool is_base64_;
    std::size_t size_;
    Buffer<char> without_blanks_;
    std::vector<Run> runs_;
};

}  // namespace oscar::formats
