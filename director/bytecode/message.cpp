#include "director/bytecode/message.hpp"

#include "base/error.hpp"

namespace oscar::inline director {

Message Message::from_path(Symbols& symbols, std::string_view path, Suffix suffix) {
    std::size_t dot = path.find('.');
    Message message{.name = symbols.intern(std::string(path.substr(0, dot))), .suffix = suffix};
    while (dot != std::string_view::npos) {
        path.remove_prefix(dot + 1);
        dot = path.find('.');
        message.rest.push_back(symbols.intern(std::string(path.substr(0, dot))));
    }
    return message;
}

Message Message::from_selector(Symbols& symbols, std::string_view selector) {
    if (selector.empty() || suffix_signs.find(selector.back()) >= method_suffixes) {
        throw Error("`" + std::string(selector) + "` is no selector")
            .hint("it must end in `?`, `!`, `:` or `=`");
    }
    return from_path(symbols, selector.substr(0, selector.size() - 1), suffix_of(selector.back()));
}

int Message::component() const {
    return rest.size() == 1 && rest[0] >= symbol::x && rest[0] <= symbol::z
               ? static_cast<int>(rest[0] - symbol::x)
               : -1;
}

std::string Message::spelling(const Symbols& symbols) const {
    std::string text = symbols.name(name);
    for (const Symbol part : rest) text += "." + symbols.name(part);
    return text + sign_of(suffix);
}

}  // namespace oscar::inline director
