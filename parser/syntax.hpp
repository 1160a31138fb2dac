#pragma once

// The syntax tree of a script.

#include <string>
#include <vector>

#include "base/source.hpp"

namespace oscar::parser {

/// The kind of a node. Each comment gives the node's text (- for none), then its children.
enum class Syntax : std::uint8_t {
    // Expressions
    number,       ///< the digits as typed
    text,         ///< the value, with escapes undone
    constant,     ///< `true`, `false` or `nil`
    name,         ///< the name
    group,        ///< -; the expression in brackets
    list,         ///< -; the items
    unary,        ///< the operator; the operand
    binary,       ///< the operator; left, right
    conditional,  ///< -; condition, then, else
    member,       ///< -; the object, a name
    index,        ///< -; the list, the index
    call,         ///< -; what is called, the arguments
    send,         ///< -; the receiver, the messages. In square brackets, or a statement
    block,        ///< -; names, then a body or an expression
    // Parts
    message,    ///< the suffix; names (the path), and the argument if the suffix takes one
    names,      ///< -; each a name or, in a message, a subscript
    subscript,  ///< -; the index
    body,       ///< -; the statements
    // Statements
    make,              ///< -; a name, the class's name, the messages
    let,               ///< -; a name, the value
    if_statement,      ///< -; condition, body, and perhaps a body or another if
    while_loop,        ///< -; condition, body
    for_loop,          ///< -; a name, the list, body
    jump,              ///< `break` or `continue`
    return_statement,  ///< -; perhaps the value
    try_statement,     ///< -; body, a name, body
    throw_statement,   ///< -; the value
    function,          ///< -; a name, names, body
    class_definition,  ///< -; a name, the superclass's name, the members
    directive,         ///< the sign; a text (the rest of the line)
    // Members of a class
    slot,    ///< -; a name, the default
    init,    ///< `init` or `parts`; body
    method,  ///< the suffix; a name, names, body
};

/// One shape for every node keeps walking, comparing and printing trees short.
struct Node {
    Syntax kind = Syntax::body;
    std::uint16_t height = 0;  ///< Of the tree below. It is limited, so recursing over a tree is safe.
    Span span;
    std::string text;
    std::vector<Node> children;

    const Node& operator[](std::size_t index) const { return children[index]; }
    /// Structural equality, which ignores source positions.
    bool operator==(const Node& other) const {
        return kind == other.kind && text == other.text && children == other.children;
    }
};

}  // namespace oscar::parser
