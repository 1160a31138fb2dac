#include "formats/pictures/radiance_file.hpp"

#include <algorithm>
#include <array>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::formats {

namespace {

using Rgbe = std::array<std::uint8_t, 4>;

class RowReader {
public:
    explicit RowReader(std::string_view bytes) : rest_(bytes) {}

    void read(std::vector<Rgbe>& row) {
        ++rows_;
        const bool is_channel_rle =
            row.size() >= 8 && rest_.starts_with("\2\2") && rest_.size() > 2 && (rest_[2] & 0x80) == 0;
        if (is_channel_rle) {
            read_channels(row);
        } else {
            read_pixels(row);
        }
    }

private:
    std::uint8_t byte() {
        if (rest_.empty()) throw Error("this picture is cut short, in row " + std::to_string(rows_));
        const auto next = static_cast<std::uint8_t>(rest_[0]);
        rest_.remove_prefix(1);
        return next;
    }

    void check(bool is_valid) const {
        if (!is_valid) throw Error("this picture is damaged, in row " + std::to_string(rows_));
    }

    void read_channels(std::vector<Rgbe>& row) {
        const Rgbe head{byte(), byte(), byte(), byte()};
        check(head[2] * 256U + head[3] == row.size());
        for (std::size_t channel = 0; channel < 4; ++channel) {
            for (std::size_t x = 0; x < row.size();) {
                const std::uint8_t code = byte();
                const std::size_t end = x + (code > 128 ? code - 128 : code);
                check(end > x && end <= row.size());
                const std::uint8_t repeated = code > 128 ? byte() : 0;
                for (; x < end; ++x) row[x][channel] = code > 128 ? repeated : byte();
            }
        }
    }

    /// In the oldest files, (1, 1, 1, n) repeats the pixel before.
    void read_pixels(std::vector<Rgbe>& row) {
        unsigned shift = 0;
        for (std::size_t x = 0; x < row.size();) {
            const Rgbe pixel{byte(), byte(), byte(), byte()};
            const bool is_run = x > 0 && pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
            const std::size_t end = x + (is_run ? std::size_t{pixel[3]} << shift : 1);
            check(end <= row.size() && shift < 24);
            for (; x < end; ++x) row[x] = is_run ? row[x - 1] : pixel;
            shift = is_run ? shift + 8 : 0;
        }
    }

    std::string_view rest_;
    int rows_ = 0;
};

}  // namespace

bool is_radiance_file(std::string_view bytes) {
    return bytes.starts_with("#?");
}

HdrImage read_radiance_file(std::string_view bytes) {
    for (std::string_view line = take_line(bytes); !trimmed(line).empty(); line = take_line(bytes)) {
        if (line.starts_with("FORMAT=") && line.find("rgbe") == std::string_view::npos)
            throw Error("only .hdr pictures in RGBE can be read");
    }
    const std::vector<std::string_view> words = split_words(take_line(bytes));
    if (words.size() != 4 || (words[0] != "-Y" && words[0] != "+Y") || words[2] != "+X")
        throw Error("this picture does not give its size as `-Y height +X width`");
    const auto parse_dimension = [](std::string_view word) {
        const double number = parse_number(word).value_or(0);
        if (!(number >= 1 && number <= Size::max_side))
            throw Error("each side of a picture must be from 1 to 16384 pixels");
        return static_cast<int>(number);
    };
    HdrImage image{{parse_dimension(words[3]), parse_dimension(words[1])}};
    RowReader reader(bytes);
    std::vector<Rgbe> row(image.size.width);
    for (int y = 0; y < image.size.height; ++y) {
        reader.read(row);
        for (const Rgbe& pixel : row) {
            // The exponent is capped far below a float's range, so that sums of pixels stay finite.
            const float unit = pixel[3] == 0 ? 0 : std::ldexp(1.0F, std::min(pixel[3] - 136, 24));
            image.pixels.push_back(Vec3f(pixel[0], pixel[1], pixel[2]) * unit);
        }
    }
    for (int y = 0; words[0] == "+Y" && y < image.size.height / 2; ++y) {
        const auto top = image.pixels.begin() + y * std::ssize(row);
        std::swap_ranges(top, top + std::ssize(row), image.pixels.end() - (y + 1) * std::ssize(row));
    }
    return image;
}

}  // namespace oscar::formats
