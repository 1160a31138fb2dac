#pragma once

// The data of a binary array in a VTK XML file: a header of sizes, and then plain bytes or compressed blocks.

#include <functional>
#include <optional>

#include "formats/fields/vtk/encoded_bytes.hpp"

namespace oscar::formats {

/// What a file's root element says of all its arrays.
struct PayloadLayout {
    bool is_big_endian = false;
    std::size_t header_word_size = 4;
    std::string_view compressor;  ///< Empty if there is none.
};

class XmlPayload {
public:
    /// Throws unless the header says that there are `size` bytes, and the text could hold them.
    XmlPayload(std::string_view text, bool is_base64, const PayloadLayout& layout, double size);

    /// The bytes in the file, if they need no decoding.
    std::optional<std::string_view> in_place() const;
    /// Unpacks the bytes on all cores, and calls `take` with each stretch. Its offset is a multiple of 8.
    void unpack(const std::function<void(std::size_t offset, std::string_view bytes)>& take) const;

private:
    Buffer<double> take_words(double count);
    void read_plain_header(double size);
    void read_block_table(double size);

    EncodedBytes bytes_;
    PayloadLayout layout_;
    std::size_t header_size_ = 0;
    std::size_t size_ = 0;
    std::size_t block_size_ = 0;
    std::vector<std::size_t> block_starts_;  ///< Where each compressed block starts, and where the last ends.
};

/// Throws unless an array has as much as the file's counts call for.
void require_array_size(double found, double wanted, const char* unit);

}  // namespace oscar::formats
