#include "director/mentions.hpp"

#include <algorithm>
#include <span>

#include "director/class.hpp"
#include "parser/spelling.hpp"
#include "parser/syntax.hpp"

namespace oscar {

void Mentions::read(const std::shared_ptr<const Source>& source, const Node& tree) {
    if (!script_) script_ = source;
    read_node(tree, source == script_);
}

void Mentions::read_node(const Node& node, bool is_script) {
    switch (node.kind) {
        case Syntax::name: names_.insert(node.text); return;
        case Syntax::member: selectors_.insert(node[1].text); return read_node(node[0], is_script);
        case Syntax::message:
            for (const Node& part : node[0].children) selectors_.insert(part.text);
            if (node.children.size() > 1 && !(makes_object(node) && node[1].kind == Syntax::name))
                read_node(node[1], is_script);
            return;
        case Syntax::body:
            for (const Node& statement : node.children) read_statement(statement, is_script);
            return;
        default:
            for (const Node& child : node.children) read_node(child, is_script);
    }
}

void Mentions::read_statement(const Node& node, bool is_script) {
    const bool is_make = node.kind == Syntax::make;
    if (!is_make && node.kind != Syntax::send) return read_node(node, is_script);
    const std::span<const Node> messages = std::span(node.children).subspan(is_make ? 2 : 1);
    const auto is_setter = [](const Node& message) { return changes_slot(suffix_of(message.text[0])); };
    const auto is_command = [](const Node& message) { return message.text == "!" && !makes_object(message); };
    if (is_script && (is_make || makes_object(node[1])) && std::ranges::none_of(messages, is_command))
        dropped_.insert(node[is_make ? 0 : 1].span.begin);
    const bool only_sets = node[0].kind == Syntax::name && std::ranges::all_of(messages, is_setter);
    if (is_make || !only_sets) read_node(node[is_make ? 1 : 0], is_script);
    for (const Node& message : messages) read_node(message, is_script);
}

bool Mentions::is_loose(const Object& object) const {
    // A script's own class may hand its objects out, and a DIRECTOR finds any.
    return object.made_at().source == script_ && dropped_.contains(object.made_at().span.begin) &&
           !names_.contains(object.name()) && !object.type().definition && !names_.contains("DIRECTOR");
}

}  // namespace oscar
