#include "formats/models/rib_requests.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace oscar::formats {
namespace {

bool is_letter(char byte) {
    return (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z');
}

}  // namespace

std::vector<double> RibRequest::numbers(std::size_t min_count) const {
    std::vector<double> all;
    for (std::size_t i = 0; i < arguments.size() && arguments[i].words.empty(); ++i)
        all.insert(all.end(), array(i).begin(), array(i).end());
    if (all.size() < min_count)
        throw Error(fmt::format("it takes {}, not {}", counted(min_count, "number"), all.size()));
    return all;
}

const std::vector<double>& RibRequest::array(std::size_t index) const {
    static const std::vector<double> none;
    return index < arguments.size() ? arguments[index].numbers : none;
}

std::string RibRequest::word(std::size_t index) const {
    return index < arguments.size() && !arguments[index].words.empty() ? arguments[index].words[0] : "";
}

const RibRequest::Argument* RibRequest::parameter(std::string_view wanted) const {
    for (std::size_t i = 0; i + 1 < arguments.size(); ++i) {
        if (!arguments[i].is_bare || arguments[i].words.empty()) continue;
        const std::vector<std::string_view> declaration = split_words(arguments[i].words[0]);
        if (!declaration.empty() && declaration.back() == wanted) return &arguments[i + 1];
    }
    return nullptr;
}

RibFile::RibFile(ModelFile file)
    : source(std::move(file)),
      words_(source.bytes, source.path, {.comments = "#", .punctuation = "[]", .has_strings = true}) {
    const auto is_at_argument = [&] {
        return words_.is_at_number() || words_.peek().find_first_of("[\"") == 0;
    };
    while (!words_.is_at_end()) {
        RibRequest& request = requests.emplace_back(RibRequest{words_.take()});
        if (!std::ranges::all_of(request.name, is_letter)) {
            if (static_cast<unsigned char>(request.name[0]) >= 0x80)
                throw Error("this is binary RIB, and OSCAR reads the ASCII form")
                    .in_file(source.path)
                    .hint("`catrib` converts it");
            throw error(fmt::format("`{:.40}` is no request", request.name), request);
        }
        while (is_at_argument()) request.arguments.push_back(argument());
    }
}

RibRequest::Argument RibFile::argument() {
    RibRequest::Argument found{.is_bare = !words_.take_if("[")};
    do {
        if (!found.is_bare && words_.take_if("]")) break;
        if (words_.peek().starts_with('"')) {
            found.words.push_back(unquoted(words_.take()));
        } else {
            found.numbers.push_back(words_.take_number());
        }
    } while (!found.is_bare || (found.words.empty() && words_.is_at_number()));
    return found;
}

}  // namespace oscar::formats
