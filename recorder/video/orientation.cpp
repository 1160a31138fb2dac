#include "recorder/video/orientation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/binary_reader.hpp"

namespace oscar::recorder {
namespace {

constexpr std::string_view exif_mark("Exif\0\0", 6);

BinaryReader reader_at(std::string_view bytes, std::size_t offset, bool is_big_endian) {
    static const std::string no_path;
    BinaryReader reader(bytes, is_big_endian, no_path, 0);
    reader.take_bytes(offset);
    return reader;
}

std::string_view exif_of_jpeg(std::string_view bytes) {
    constexpr std::uint16_t start_of_scan = 0xFFDA;
    constexpr std::uint16_t application_1 = 0xFFE1;
    for (BinaryReader reader = reader_at(bytes, 2, true);;) {
        const auto marker = reader.take<std::uint16_t>();
        if (marker == start_of_scan) return {};
        const std::string_view segment = reader.take_bytes(reader.take<std::uint16_t>() - 2U);
        if (marker == application_1 && segment.starts_with(exif_mark)) return segment;
    }
}

std::string_view exif_of_png(std::string_view bytes) {
    for (BinaryReader reader = reader_at(bytes, 8, true);;) {
        const std::uint64_t length = reader.take<std::uint32_t>();
        const std::string_view chunk = reader.take_bytes(length + 8);  // with its name and its checksum
        if (chunk.starts_with("IEND")) return {};
        if (chunk.starts_with("eXIf")) return chunk.substr(4, length);
    }
}

std::string_view exif_of_webp(std::string_view bytes) {
    for (BinaryReader reader = reader_at(bytes, 12, false); reader.offset() < bytes.size();) {
        const std::string_view name = reader.take_bytes(4);
        const std::string_view chunk = reader.take_bytes(reader.take<std::uint32_t>());
        if (name == "EXIF") return chunk;
        reader.take_bytes(chunk.size() % 2);
    }
    return {};
}

/// EXIF data has the layout of a TIFF file. Returns 0 if it has no orientation tag.
int orientation_tag_in(std::string_view tiff) {
    constexpr std::uint16_t orientation_tag = 0x112;
    if (tiff.starts_with(exif_mark)) tiff.remove_prefix(exif_mark.size());
    const bool is_big_endian = tiff.starts_with("MM");
    if (!is_big_endian && !tiff.starts_with("II")) return 0;
    const auto first_directory = reader_at(tiff, 4, is_big_endian).take<std::uint32_t>();
    BinaryReader entries = reader_at(tiff, first_directory, is_big_endian);
    for (int left = entries.take<std::uint16_t>(); left > 0; --left) {
        const auto tag = entries.take<std::uint16_t>();
        entries.take_bytes(6);  // its type and count
        const auto value = entries.take<std::uint16_t>();
        if (tag == orientation_tag) return value;
        entries.take_bytes(2);
    }
    return 0;
}

std::string_view exif_of_picture(std::string_view bytes) {
    if (bytes.starts_with("\xff\xd8")) return exif_of_jpeg(bytes);
    if (bytes.starts_with("\x89PNG")) return exif_of_png(bytes);
    return bytes.starts_with("RIFF") ? exif_of_webp(bytes) : bytes;
}

}  // namespace

std::optional<PictureOrientation> PictureOrientation::of_picture(std::string_view bytes) {
    try {
        const int tag = orientation_tag_in(exif_of_picture(bytes));
        if (tag < 1 || tag > 8) return std::nullopt;
        return PictureOrientation{tag >= 5, tag % 4 >= 2, tag % 4 == 3 || tag % 4 == 0};
    } catch (const Error&) {
        return std::nullopt;  // like image viewers, ignore damaged EXIF data
    }
}

PictureOrientation PictureOrientation::of_matrix(const std::int32_t* matrix) {
    // The matrix maps (x, y) to (a x + c y, b x + d y).
    const auto [a, b, c, d] = std::array<std::int64_t, 4>{matrix[0], matrix[1], matrix[3], matrix[4]};
    return std::abs(b) > std::abs(a) ? PictureOrientation{true, c < 0, b < 0}
                                     : PictureOrientation{false, a < 0, d < 0};
}

Image PictureOrientation::upright(Image stored) const {
    if (!is_transposed && !flips_x && !flips_y) return stored;
    Image shown(oriented_size(stored.size));
    for (int y = 0; y < shown.size.height; ++y) {
        for (int x = 0; x < shown.size.width; ++x) {
            const int across = flips_x ? shown.size.width - 1 - x : x;
            const int down = flips_y ? shown.size.height - 1 - y : y;
            std::copy_n(is_transposed ? stored.pixel(down, across) : stored.pixel(across, down),
                        Image::channels, shown.pixel(x, y));
        }
    }
    return shown;
}

}  // namespace oscar::recorder
