#include "director/name_usage.hpp"

#include <algorithm>
#include <span>

#include "base/scoped_value.hpp"
#include "director/class.hpp"
#include "parser/lexical.hpp"
#include "parser/syntax.hpp"

namespace oscar::inline director {

void NameUsage::read(const std::shared_ptr<const Source>& source, const parser::Node& tree) {
    if (!script_) script_ = source;
    read_node(tree, source == script_);
}

/// Records the names and selectors that a syntax tree uses.
void NameUsage::read_node(const parser::Node& node, bool is_main_script) {
    const ScopedValue in_block(is_in_block_, is_in_block_ || node.kind == parser::Syntax::block ||
                                                 node.kind == parser::Syntax::function ||
                                                 node.kind == parser::Syntax::method);
    switch (node.kind) {
        case parser::Syntax::name: names_.insert(node.text); return;
        case parser::Syntax::member:
            selectors_.insert(node[1].text);
            return read_node(node[0], is_main_script);
        case parser::Syntax::message:
            for (const parser::Node& part : node[0].children) {
                if (part.kind == parser::Syntax::subscript) read_node(part, is_main_script);
                selectors_.insert(part.text);
                if (is_in_block_ && changes_slot(suffix_of(node.text[0]))) set_later_.insert(part.text);
            }
            // Visit the argument, unless it is the name after `new:`, which is being defined and not used.
            if (node.children.size() > 1 &&
                !(parser::makes_object(node) && node[1].kind == parser::Syntax::name))
                read_node(node[1], is_main_script);
            return;
        case parser::Syntax::body:
            for (const parser::Node& statement : node.children) read_statement(statement, is_main_script);
            return;
        default:
            for (const parser::Node& child : node.children) read_node(child, is_main_script);
    }
}

/// Like `read_node`, for a statement, whose result is discarded. Making an object or setting its slots does
/// not count as a use of its name.
void NameUsage::read_statement(const parser::Node& node, bool is_main_script) {
    // A `make` node holds a name, a class and messages. A `send` node holds a receiver and messages.
    const bool is_make = node.kind == parser::Syntax::make;
    if (!is_make && node.kind != parser::Syntax::send) return read_node(node, is_main_script);
    const std::span<const parser::Node> messages = std::span(node.children).subspan(is_make ? 2 : 1);
    const auto is_setter = [](const parser::Node& message) {
        return changes_slot(suffix_of(message.text[0]));
    };
    const auto is_command = [](const parser::Node& message) {
        return message.text == "!" && !parser::makes_object(message);
    };
    // An object that is sent a `!` command as it is made has been used, even if nothing refers to it later.
    if (is_main_script && (is_make || parser::makes_object(node[1])) &&
        std::ranges::none_of(messages, is_command))
        discarded_results_.insert(node[is_make ? 0 : 1].span.begin);
    const bool only_sets = node[0].kind == parser::Syntax::name && std::ranges::all_of(messages, is_setter);
    if (is_make || !only_sets) read_node(node[is_make ? 1 : 0], is_main_script);
    for (const parser::Node& message : messages) read_node(message, is_main_script);
}

bool NameUsage::is_unreferenced(const Object& object) const {
    // The methods of a class that a script defines may pass the object on, and through DIRECTOR a script can
    // find any object without naming it. In either case the object counts as referenced.
    return object.made_at().source == script_ && discarded_results_.contains(object.made_at().bytes.begin) &&
           !names_.contains(object.name()) && !object.type().definition && !names_.contains("DIRECTOR");
}

}  // namespace oscar::inline director
