#include "formats/text/subrip.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/file_check.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

/// Parses a time such as 00:01:02,500 into seconds.
std::optional<double> parse_srt_time(std::string_view stamp) {
    std::string word(take_word(stamp));
    std::ranges::replace(word, ',', '.');
    double seconds = 0;
    for (std::size_t at = 0; at <= word.size();) {
        const std::size_t end = std::min(word.find(':', at), word.size());
        seconds = seconds * 60 + parse_number(word.substr(at, end - at)).value_or(NAN);
        at = end + 1;
    }
    return seconds >= 0 && seconds < 1e7 && word.find(':') != std::string::npos ? std::optional(seconds)
                                                                                : std::nullopt;
}

std::string without_tags(std::string text) {
    for (const auto& [tag, end] : {std::pair("<i>", '>'),
                                   {"</i>", '>'},
                                   {"<b>", '>'},
                                   {"</b>", '>'},
                                   {"<u>", '>'},
                                   {"</u>", '>'},
                                   {"<font ", '>'},
                                   {"</font>", '>'},
                                   {"{\\", '}'}}) {
        for (std::size_t at = text.find(tag);
             at != std::string::npos && text.find(end, at) != std::string::npos; at = text.find(tag, at))
            text.erase(at, text.find(end, at) + 1 - at);
    }
    return text;
}

}  // namespace

std::vector<Subtitle> parse_subrip(std::string bytes, const std::string& path) {
    const std::string text = decode_text(std::move(bytes));
    std::vector<Subtitle> subtitles;
    std::uint64_t number = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = trimmed(take_line(rest));
        const Location location{.file = path, .line = ++number};
        std::string_view ahead = trimmed(rest);
        const bool is_counter =
            std::ranges::all_of(line, is_digit) && take_line(ahead).find("-->") != std::string_view::npos;
        if (line.empty() || is_counter) continue;
        const std::size_t arrow = line.find("-->");
        if (arrow != std::string_view::npos && is_digit(line[0])) {
            const std::optional<double> from = parse_srt_time(line.substr(0, arrow));
            const std::optional<double> to = parse_srt_time(line.substr(arrow + 3));
            if (!from || !to || *to < *from)
                throw Error("these are not a subtitle's times")
                    .at(location)
                    .hint("they read `00:00:01,500 --> 00:00:04,000`");
            subtitles.push_back({{*from, *to}});
        } else if (subtitles.empty()) {
            throw Error("this is no .srt file: words come before any times").at(location);
        } else {
            subtitles.back().text +=
                (subtitles.back().text.empty() ? "" : "\n") + without_tags(std::string(line));
        }
    }
    if (subtitles.empty()) throw Error("this file has no subtitles").in_file(path);
    return subtitles;
}

std::vector<Subtitle> read_subrip(const std::string& path) {
    return read_as_media(path, [&] { return parse_subrip(read_file(path), path); });
}

}  // namespace oscar::formats
