#pragma once

// Compiles the syntax tree of one script, function or block to bytecode. Statements are in
// compile_statements.cpp, expressions and messages in compile_expressions.cpp.

#include <functional>
#include <span>

#include "base/error.hpp"
#include "director/bytecode/code_writer.hpp"
#include "director/values/heap.hpp"

namespace oscar {

/// What the generator needs of the program that will run the code.
struct CompileTarget {
    Heap& heap;
    Symbols& symbols;
    /// The index of a global name, which is added if it is new.
    std::function<std::uint32_t(const std::string& name)> global_index;
    /// Records a message, so that the slots that it sets can tell who set them.
    std::function<Cause(Place place, Message message)> cause_of;
    /// What class statements and directives call.
    const NativeFunction& class_definer;
    const NativeFunction& directive_runner;
};

class CodeGenerator {
public:
    CodeGenerator(const CompileTarget& target, std::shared_ptr<const Source> source, std::string name,
                  const Node& body, CodeGenerator* outer = nullptr);

    /// With `as_globals`, the `let`s at the top of `body` define global variables.
    Code* script(const Node& body, bool as_globals);
    /// Code that gives the value of one expression.
    Code* formula(const Node& node);

private:
    using Scope = CodeWriter::Scope;
    using Nodes = std::span<const Node>;

    struct Loop {
        std::uint32_t start;
        std::vector<std::uint32_t> breaks;
    };

    void statement(const Node& node);
    void scoped_body(const Node& body);
    void let(const Node& node);
    void if_statement(const Node& node);
    void loop_body(const Node& body, std::uint32_t start, std::uint32_t exit_jump);
    void for_loop(const Node& node);
    void jump(const Node& node);
    void try_statement(const Node& node);
    void class_definition(const Node& node);
    void slot_default(const Node& slot, const std::string& class_name, Register target);
    void directive(const Node& node);
    void send_statement(const Node& node);
    void assignment(const Node& name, const Node& message, Register receiver);
    /// Ends the code: it gives `self` if `gives_self`, else nil.
    Code* finish(const Node& where, bool gives_self);

    void expression(const Node& node, Register target);
    /// The register that holds the node's value: a variable's own, or a new one.
    Register operand(const Node& node);
    /// Compiles an expression whose names may be forward references to objects made later.
    void argument(const Node& node, Register target);
    void name(const Node& node, Register target);
    void list(const Node& node, Register target, bool as_argument);
    void binary(const Node& node, Register target);
    void conditional(const Node& node, Register target, bool as_argument);
    void callee_and_arguments(const Node& call, Register target);
    /// A block of `body`, which is statements or one expression.
    void block(const Node& where, const std::string& title, Nodes parameters, const Node& body,
               Register target, bool gives_self = false);
    void add_block(const Node& where, Code* code, Register target);

    /// Sends `messages` to `receiver`, and leaves the last result in `target`.
    void send(const Node& receiver, Nodes messages, Register target);
    void cascade(Register receiver, Nodes messages, Register target, bool to_super = false,
                 const Node* first_name = nullptr);
    Message selector_of(const Node& message, const Node* first_name);
    void offer_formula(const Node& message, Register receiver);
    void message_argument(const Node& message, const Message& selector, Register target);
    void emit_send(const Node& where, Register receiver, Message message, bool to_super = false);
    void emit_arithmetic(const Node& where, char sign, Register target, Register left, Register right);

    Value text(const Node& node);
    std::uint32_t global(const Node& name);
    Error error_at(const Node& node, const std::string& message) const;

    const CompileTarget& target_;
    CodeWriter out_;
    std::vector<Loop> loops_;
    bool defines_globals_ = false;
};

}  // namespace oscar
