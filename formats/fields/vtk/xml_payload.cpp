#include "formats/fields/vtk/xml_payload.hpp"

#include <fmt/core.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>

#include <climits>

#include "base/error.hpp"
#include "base/for_each_block.hpp"
#include "base/linux/mapping.hpp"
#include "base/text.hpp"
#include "formats/fields/common/stored_numbers.hpp"

namespace oscar::formats {
namespace {

/// It fits a core's own cache.
constexpr std::size_t stretch_size = 1 << 18;

void require_enough(bool is_enough) {
    if (!is_enough) throw Error("it ends too early");
}

/// Decompresses a block. Returns false unless it fills the buffer exactly.
using Decompress = std::function<bool(std::string_view block, std::span<char> buffer)>;

Decompress decompressor_named(std::string_view name) {
    if (name == "vtkZLibDataCompressor") {
        const std::shared_ptr<libdeflate_decompressor> inflater(libdeflate_alloc_decompressor(),
                                                                &libdeflate_free_decompressor);
        return [inflater](std::string_view block, std::span<char> buffer) {
            return libdeflate_zlib_decompress(inflater.get(), block.data(), block.size(), buffer.data(),
                                              buffer.size(), nullptr) == LIBDEFLATE_SUCCESS;
        };
    }
    if (name == "vtkLZ4DataCompressor") {
        return [](std::string_view block, std::span<char> buffer) {
            return std::max(block.size(), buffer.size()) <= INT_MAX &&
                   LZ4_decompress_safe(block.data(), buffer.data(), static_cast<int>(block.size()),
                                       static_cast<int>(buffer.size())) == std::ssize(buffer);
        };
    }
    if (name != "vtkLZMADataCompressor")
        throw Error(fmt::format("the compressor `{:.40}` is not known", as_utf8(name)));
    return [](std::string_view block, std::span<char> buffer) {
        std::uint64_t max_memory = 1 << 28;  // VTK's highest level needs 65 MB
        std::size_t read = 0;
        std::size_t written = 0;
        return lzma_stream_buffer_decode(&max_memory, 0, nullptr,
                                         reinterpret_cast<const std::uint8_t*>(block.data()), &read,
                                         block.size(), reinterpret_cast<std::uint8_t*>(buffer.data()),
                                         &written, buffer.size()) == LZMA_OK &&
               written == buffer.size();
    };
}

}  // namespace

void require_array_size(double found, double wanted, const char* unit) {
    if (found != wanted)
        throw Error(
            fmt::format("it has {:.0f} {}, where the file's counts call for {:.0f}", found, unit, wanted));
}

XmlPayload::XmlPayload(std::string_view text, bool is_base64, const PayloadLayout& layout, double size)
    : bytes_(text, is_base64), layout_(layout) {
    if (layout.compressor.empty()) {
        read_plain_header(size);
    } else {
        read_block_table(size);
    }
    size_ = static_cast<std::size_t>(size);
}

Buffer<double> XmlPayload::take_words(double count) {
    const NumberType word{NumberType::Kind::unsigned_integer, layout_.header_word_size};
    require_enough(count * word.bytes_for(1) <= static_cast<double>(bytes_.size() - header_size_));
    const auto whole = static_cast<std::size_t>(count);
    Buffer<char> scratch;
    const std::string_view words = bytes_.read(header_size_, whole * word.size, scratch);
    header_size_ += words.size();
    return StoredArray{{words}, word, whole, layout_.is_big_endian}.all<double>();
}

void XmlPayload::read_plain_header(double size) {
    const double stated = take_words(1)[0];
    const auto is_at_end = [&] {
        const auto end = static_cast<std::size_t>(
            std::min(static_cast<double>(header_size_) + size, static_cast<double>(bytes_.size())));
        Buffer<char> scratch;
        return trimmed(bytes_.read(end, bytes_.size() - end, scratch)).empty();
    };
    // Some writers count the header too, or the letters of base64. That does no harm if nothing more follows.
    if (stated <= size || size == 0 || !is_at_end()) require_array_size(stated, size, "bytes");
    require_enough(size <= static_cast<double>(bytes_.size() - header_size_));
}

void XmlPayload::read_block_table(double size) {
    decompressor_named(layout_.compressor);
    const Buffer<double> head = take_words(3);  // the blocks, the size of each, and that of the last
    const Buffer<double> compressed_sizes = take_words(head[0]);
    require_array_size(head[0] > 0 ? (head[0] - 1) * head[1] + (head[2] > 0 ? head[2] : head[1]) : 0, size,
                       "bytes");
    const double max_compression_ratio = layout_.compressor == "vtkLZMADataCompressor" ? 7200 : 1100;
    require_enough(size <= max_compression_ratio * static_cast<double>(bytes_.size() - header_size_));
    block_size_ = static_cast<std::size_t>(std::min(head[1], size));
    block_starts_ = {header_size_};
    double total = 0;
    for (const double compressed_size : compressed_sizes) {
        const double length = std::min(head[1], size - total);
        require_enough(compressed_size <= static_cast<double>(bytes_.size() - block_starts_.back()) &&
                       length <= max_compression_ratio * compressed_size);
        block_starts_.push_back(block_starts_.back() + static_cast<std::size_t>(compressed_size));
        total += length;
    }
    require_array_size(total, size, "bytes");
}

std::optional<std::string_view> XmlPayload::in_place() const {
    if (!bytes_.is_raw() || !layout_.compressor.empty()) return std::nullopt;
    Buffer<char> unused;
    return bytes_.read(header_size_, size_, unused);
}

void XmlPayload::unpack(const std::function<void(std::size_t, std::string_view)>& take) const {
    const auto take_plain = [&](Block stretch) {
        Buffer<char> scratch;
        const std::string_view bytes = bytes_.read(header_size_ + stretch.begin, stretch.size(), scratch);
        take(stretch.begin, bytes);
        release_mapped(bytes);
    };
    if (layout_.compressor.empty() || size_ == 0) return for_each_block(size_, take_plain, stretch_size);
    const auto take_compressed = [&](Block blocks) {
        const Decompress decompress = decompressor_named(layout_.compressor);
        const std::size_t start = block_starts_[blocks.begin];
        Buffer<char> scratch;
        const std::string_view packed = bytes_.read(start, block_starts_[blocks.end] - start, scratch);
        Buffer<char> unpacked(std::min(blocks.end * block_size_, size_) - blocks.begin * block_size_);
        for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
            const std::span room = std::span(unpacked).subspan((block - blocks.begin) * block_size_);
            if (!decompress(packed.substr(block_starts_[block] - start,
                                          block_starts_[block + 1] - block_starts_[block]),
                            room.first(std::min(room.size(), block_size_))))
                throw Error("it cannot be unpacked");
        }
        take(blocks.begin * block_size_, {unpacked.data(), unpacked.size()});
        release_mapped(packed);
    };
    // No number may lie across two stretches.
    const std::size_t blocks_in_stretch =
        std::max<std::size_t>(stretch_size / block_size_, 1) * (block_size_ % 8 == 0 ? 1 : 8);
    for_each_block(block_count(size_, block_size_), take_compressed, blocks_in_stretch);
}

}  // namespace oscar::formats
