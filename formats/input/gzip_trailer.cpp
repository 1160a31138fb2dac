#include "formats/input/gzip_trailer.hpp"

#include <zlib.h>

#include <algorithm>
#include <utility>

#include "base/binary_reader.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "formats/input/decompressing_reader.hpp"

namespace oscar::formats {
namespace {

constexpr std::string_view gzip_magic = "\x1F\x8B\x08";
constexpr std::size_t gzip_header_size = 10;
constexpr std::size_t gzip_trailer_size = 8;
constexpr std::uint64_t gzip_chunk_size = 1 << 17;

/// Compressed data passes for a header by chance about once in a hundred gigabytes.
bool is_gzip_header(std::string_view bytes) {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
    return bytes.size() >= gzip_header_size && byte(3) < 32 && byte(8) <= 4 &&
           (byte(9) < 20 || byte(9) == 255);
}

/// The end offset of the gzip member that starts at `from`, if `trailer` matches it. Otherwise `from`.
std::uint64_t end_of_member(const File& decompressed, std::uint64_t from, const std::string& trailer) {
    const std::string label = "gzip";
    BinaryReader reader(trailer, false, label, 0);
    const auto stated_sum = reader.take<std::uint32_t>();
    std::uint64_t at = from;
    uLong sum = 0;
    // The trailer holds only the lower 32 bits of the member's length.
    for (std::uint64_t end = from + reader.take<std::uint32_t>(); end <= decompressed.size();
         end += 1ULL << 32U) {
        while (at < end) {
            check_interrupt();
            const std::string chunk = decompressed.read(at, std::min(end - at, gzip_chunk_size));
            sum = crc32_z(sum, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
            at += chunk.size();
        }
        if (sum == stated_sum) return end;
    }
    return from;
}

/// Decompresses as much as libarchive will, after prepending `shift` zeros as a gzip member of their own.
std::string decompress_shifted(const std::string& compressed, std::uint16_t shift) {
    const auto low = static_cast<char>(shift);
    const auto high = static_cast<char>(shift >> 8U);
    std::string input = std::string(gzip_magic) + std::string(gzip_header_size - gzip_magic.size(), '\0');
    input += {'\1', low, high, static_cast<char>(~low), static_cast<char>(~high)};  // a last, stored block
    input += std::string(shift + gzip_trailer_size, '\0') + compressed;
    const auto reader = OSCAR_LATE("archive", open_packed)([&] { return std::exchange(input, {}); }, false);
    std::string output;
    if (!reader->next_member()) return output;
    for (std::string_view chunk; !(chunk = reader->read()).empty();) output += chunk;
    return output;
}

}  // namespace

bool gzip_checksums_match(ByteSource& compressed, std::uint64_t used, const File& decompressed) {
    std::uint64_t checked = 0;
    const auto check_up_to = [&](std::uint64_t end) {
        checked =
            end_of_member(decompressed, checked, compressed.read(end - gzip_trailer_size, gzip_trailer_size));
    };
    // A trailer stands before each later header, and at the end.
    for (std::uint64_t offset = gzip_header_size; offset < used; offset += gzip_chunk_size) {
        const std::string chunk =
            compressed.read(offset, std::min(used - offset, gzip_chunk_size + gzip_header_size));
        for (std::size_t at = chunk.find(gzip_magic); at < gzip_chunk_size;
             at = chunk.find(gzip_magic, at + 1)) {
            if (is_gzip_header(std::string_view(chunk).substr(at))) check_up_to(offset + at);
        }
    }
    if (used > gzip_trailer_size) check_up_to(used);
    return checked == decompressed.size();
}

std::string gzip_remainder(ByteSource& compressed, std::uint64_t delivered) {
    constexpr std::uint64_t max_delivered = 1 << 23;
    if (delivered > max_delivered) return "";
    const std::string input =
        compressed.read(0, std::min(compressed.await(ByteSource::all), 2 * max_delivered));
    // Bisect for the smallest shift that fills one more block: that block then holds the whole tail.
    std::string rest;
    std::uint16_t shift = UINT16_MAX;
    for (unsigned step = 1U << 15U; step > 0; step /= 2) {
        const std::string output = decompress_shifted(input, shift - step);
        if (output.size() <= delivered) continue;
        shift -= step;
        rest = output.substr(std::min(delivered + shift, output.size()));
    }
    return rest;
}

}  // namespace oscar::formats
