#pragma once

// Compiles the syntax tree of one script, function or block to bytecode. Statements are in
// compile_statements.cpp, expressions and messages in compile_expressions.cpp.

#include <functional>
#include <span>

#include "base/error.hpp"
#include "director/bytecode/code_writer.hpp"
#include "director/values/heap.hpp"

namespace oscar::inline director {

/// What the generator needs of the program that will run the code.
struct CompileTarget {
    Heap& heap;
    Symbols& symbols;
    /// The index of a global name, which is added if it is new.
    std::function<std::uint32_t(const std::string& name)> global_index;
    /// Records a message, so that the slots that it sets can tell who set them.
    std::function<Cause(SourceSpan span, Message message)> cause_of;
    /// What class statements and directives call.
    const NativeFunction& class_definer;
    const NativeFunction& directive_runner;
};

class CodeGenerator {
public:
    CodeGenerator(const CompileTarget& target, std::shared_ptr<const Source> source, std::string name,
                  const parser::Node& body, CodeGenerator* outer = nullptr);

    /// With `as_globals`, the `let`s at the top of `body` define global variables.
    Code* script(const parser::Node& body, bool as_globals);
    /// Code that gives the value of one expression.
    Code* formula(const parser::Node& node);

private:
    using Scope = CodeWriter::Scope;
    using Nodes = std::span<const parser::Node>;

    struct Loop {
        std::uint32_t start;
        std::vector<std::uint32_t> breaks;
    };

    void statement(const parser::Node& node);
    void scoped_body(const parser::Node& body);
    void let(const parser::Node& node);
    void if_statement(const parser::Node& node);
    void loop_body(const parser::Node& body, std::uint32_t start, std::uint32_t exit_jump);
    void for_loop(const parser::Node& node);
    void jump(const parser::Node& node);
    void try_statement(const parser::Node& node);
    void class_definition(const parser::Node& node);
    void slot_default(const parser::Node& slot, const std::string& class_name, Register target);
    void directive(const parser::Node& node);
    void send_statement(const parser::Node& node);
    void assignment(const parser::Node& name, const parser::Node& message, Register receiver);
    /// Ends the code: it gives `self` if `gives_self`, else nil.
    Code* finish(const parser::Node& where, bool gives_self);

    void expression(const parser::Node& node, Register target);
    /// The register that holds the node's value: a variable's own, or a new one.
    Register operand(const parser::Node& node);
    /// Compiles an expression whose names may be forward references to objects made later.
    void argument(const parser::Node& node, Register target);
    void name(const parser::Node& node, Register target);
    void list(const parser::Node& node, Register target, bool as_argument);
    void binary(const parser::Node& node, Register target);
    void conditional(const parser::Node& node, Register target, bool as_argument);
    void callee_and_arguments(const parser::Node& call, Register target);
    /// A block of `body`, which is statements or one expression.
    void block(const parser::Node& where, const std::string& title, Nodes parameters,
               const parser::Node& body, Register target, bool gives_self = false);
    void add_block(const parser::Node& where, Code* code, Register target);

    /// Sends `messages` to `receiver`, and leaves the last result in `target`.
    void send(const parser::Node& receiver, Nodes messages, Register target);
    /// `first_steps` are the names and indices of an `a.b[i]` that begin the first message's path.
    void cascade(Register receiver, Nodes messages, Register target, bool to_super = false,
                 std::vector<const parser::Node*> first_steps = {});
    /// Sends one message, whose path is `steps`, to `target`. The register after that takes the argument.
    void send_one(const parser::Node& message, const std::vector<const parser::Node*>& steps,
                  Register receiver, Register target, bool to_super);
    /// Like `message_argument`, and notes that the receiver's parts must wait meanwhile.
    void setter_argument(const parser::Node& message, const Message& selector, Register receiver,
                         Register target);
    void offer_formula(const parser::Node& message, Register receiver);
    void message_argument(const parser::Node& message, const Message& selector, Register target);
    void emit_send(const parser::Node& where, Register receiver, Message message, bool to_super = false);
    void emit_arithmetic(const parser::Node& where, char sign, Register target, Register left,
                         Register right);

    Value text(const parser::Node& node);
    std::uint32_t global(const parser::Node& name);
    Error error_at(const parser::Node& node, const std::string& message) const;

    const CompileTarget& target_;
    CodeWriter out_;
    std::vector<Loop> loops_;
    int setter_argument_ = -1;  ///< The one that is being compiled, among the code's `setter_arguments`.
    bool defines_globals_ = false;
};

}  // namespace oscar::inline director
