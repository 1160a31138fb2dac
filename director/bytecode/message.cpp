#include "director/bytecode/message.hpp"

#include "base/error.hpp"
#include "base/numbers.hpp"

namespace oscar::inline director {

namespace {

double index_in(std::string_view step, bool follows_name) {
    const std::optional<double> index =
        follows_name && step.ends_with(']') ? parse_number(step.substr(1, step.size() - 2)) : std::nullopt;
    if (index) return *index;
    throw Error("`" + std::string(step) + "` cannot stand in a path that is given as text")
        .hint(R"(an index is a number after a name, as in "points[2]" or `format("points[{}]", i)`)");
}

}  // namespace

Message Message::from_path(Symbols& symbols, std::string_view path, Suffix suffix) {
    std::vector<Symbol> steps;
    std::vector<Value> indices;
    while (true) {
        const std::size_t end = path.find_first_of(".[", path.starts_with('[') ? 1 : 0);
        const std::string_view step = path.substr(0, end);
        if (step.starts_with('[')) indices.emplace_back(index_in(step, !steps.empty()));
        steps.push_back(step.starts_with('[') ? symbol::element : symbols.intern(std::string(step)));
        if (end == std::string_view::npos) break;
        path.remove_prefix(path[end] == '.' ? end + 1 : end);
    }
    return {steps[0], suffix, {steps.begin() + 1, steps.end()}, 0, std::move(indices)};
}

Message Message::from_selector(Symbols& symbols, std::string_view selector) {
    if (selector.empty() || suffix_signs.find(selector.back()) >= method_suffixes) {
        throw Error("`" + std::string(selector) + "` is no selector")
            .hint("it must end in `?`, `!`, `:` or `=`");
    }
    return from_path(symbols, selector.substr(0, selector.size() - 1), suffix_of(selector.back()));
}

Message Message::after_first() const {
    if (rest.empty()) return {.suffix = suffix};
    return {rest[0],
            suffix,
            {rest.begin() + 1, rest.end()},
            0,
            {indices.begin() + (name == symbol::element ? 1 : 0), indices.end()}};
}

std::optional<int> Message::component_named(Symbol name) {
    return name >= symbol::x && name <= symbol::z ? std::optional<int>(name - symbol::x) : std::nullopt;
}

int Message::component() const {
    return rest.size() == 1 ? component_named(rest[0]).value_or(-1) : -1;
}

std::string Message::spelling(const Symbols& symbols) const {
    std::string text = symbols.name(name);
    for (const Symbol part : rest) text += part == symbol::element ? "[...]" : "." + symbols.name(part);
    return text + sign_of(suffix);
}

}  // namespace oscar::inline director
