#include "formats/detection/file_head.hpp"

#include <algorithm>
#include <filesystem>

#include "base/encoding.hpp"
#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/detection/hdf_names.hpp"
#include "formats/input/decompression.hpp"

namespace oscar::formats {
namespace {

std::string normalized_lines(std::string_view text) {
    std::string plain = "^\n";
    while (!text.empty()) {
        std::string_view line = take_line(text);
        for (std::string_view word; !(word = take_word(line)).empty(); plain += word) {
            if (plain.back() != '\n' && plain.back() != '=' && word[0] != '=') plain += ' ';
        }
        if (plain.back() != '\n') plain += '\n';
    }
    return lower_case(plain);
}

std::string line_pattern_of(std::string_view text) {
    constexpr int max_lines = 10;
    constexpr std::size_t max_line_length = 200;
    std::string pattern;
    for (int count = 0; count < max_lines && !text.empty(); ++count, pattern += '/') {
        for (const std::string_view word : split_words(take_line(text).substr(0, max_line_length))) {
            const bool is_integer = word.find_first_not_of("-0123456789") == std::string_view::npos;
            pattern += parse_number(word) ? (is_integer ? 'i' : 'f') : 'w';
        }
    }
    return pattern;
}

/// Whatever could be a name in a binary header, each on a line.
std::string printable_strings(std::string bytes) {
    std::ranges::replace_if(bytes, [](unsigned char byte) { return byte <= ' ' || byte > '~'; }, '\n');
    return bytes;
}

std::vector<double> numpy_shape(std::string_view bytes) {
    const std::size_t begin = bytes.starts_with("\x93NUMPY") ? bytes.find("'shape': (") : std::string::npos;
    if (begin == std::string::npos) return {};
    std::string lengths(bytes.substr(begin, bytes.find(')', begin) - begin));
    std::ranges::replace_if(lengths, [](char letter) { return !is_digit(letter); }, ' ');
    std::vector<double> dimensions;
    for (const std::string_view word : split_words(lengths)) {
        if (word != "1") dimensions.push_back(parse_number(word).value_or(0));
    }
    return dimensions;
}

}  // namespace

FileHead::FileHead(const DataFile& file) : bytes(file.read_some(0, 1 << 16)), extension(file.extension()) {
    is_binary = !is_text(std::string_view(bytes).substr(0, 1024));
    if (const std::string name = lower_case(std::filesystem::path(file.path).filename().string());
        extension.empty())
        extension = "/" + name.substr(0, name.find_last_not_of("0123456789") + 1);
    std::string content = bytes;
    if (bytes.starts_with("\x89HDF")) {
        // A file that cannot be opened is left to the readers, which say what is wrong.
        const auto names = file.is_stream ? std::nullopt : OSCAR_LATE("hdf", names_in_hdf5)(file.path);
        content = names ? "hdf5\n" + joined(*names, "\n") : "";
    } else if (bytes.starts_with("CDF") && is_binary) {
        content = "netcdf\n" + printable_strings(bytes);
    } else if (bytes.starts_with("PK\3\4")) {
        const ZipMember first = peek_zip(bytes);
        content = first.name.empty() ? "" : "zip\n" + first.name;
        array_shape = numpy_shape(first.bytes);
    } else {
        array_shape = numpy_shape(bytes);
        line_pattern = line_pattern_of(bytes);
    }
    text = normalized_lines(content);
}

bool FileHead::has(std::string_view alternatives) const {
    const std::size_t bar = alternatives.find('|');
    return text.find(alternatives.substr(0, bar)) != std::string::npos ||
           (bar != std::string_view::npos && has(alternatives.substr(bar + 1)));
}

bool FileHead::has_extension(std::string_view extensions) const {
    return extension.size() > 1 && extensions.find(extension + " ") != std::string_view::npos;
}

}  // namespace oscar::formats
