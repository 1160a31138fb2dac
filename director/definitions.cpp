#include "director/definitions.hpp"

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "director/director.hpp"

namespace oscar::inline director {
namespace {

/// The offset of the first comma outside brackets and quotes, or else the text's length.
std::size_t end_of_item(std::string_view text) {
    int depth = 0;
    bool is_quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        is_quoted = is_quoted != (text[at] == '"');
        if (is_quoted) continue;
        if (text[at] == ',' && depth <= 0) return at;
        depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
    }
    return text.size();
}

/// What `-D name=text` gives a variable whose own value is `original`.
Value defined_value(Heap& heap, std::string_view text, const Value& original) {
    if (original.is(Type::text)) return heap.text(std::string(text));
    text = trimmed(text);
    if (text == "true" || text == "false") return Value::boolean(text == "true");
    if (text == "nil") return {};
    if (const auto number = parse_number(text)) return *number;
    if (text.starts_with('(') && text.ends_with(')') && end_of_item(text) == text.size())
        text = text.substr(1, text.size() - 2);
    if (!original.is(Type::list) && end_of_item(text) == text.size()) {
        const bool is_quoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
        return heap.text(std::string(is_quoted ? text.substr(1, text.size() - 2) : text));
    }
    std::vector<Value> items;
    while (!text.empty()) {
        const std::string_view item = text.substr(0, end_of_item(text));
        items.push_back(defined_value(heap, item, {}));
        text.remove_prefix(std::min(item.size() + 1, text.size()));
    }
    return heap.list(std::move(items));
}

}  // namespace

void define_variable(Director& director, Global& global, const Value& value) {
    const auto given = director.options.definitions.find(global.name);
    const bool overridden = given != director.options.definitions.end();
    director.globals.define(global, Global::Kind::variable,
                            overridden ? defined_value(director.heap, given->second, value) : value,
                            director.current_span());
}

}  // namespace oscar::inline director
