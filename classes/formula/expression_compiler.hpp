#pragma once

// Compiles the script's expressions, as its parser gives them, into the steps of a formula. It handles what
// surfaces and quantities have in common. A subclass says what names stand for, and what may be called.

#include "classes/formula/formula_builder.hpp"
#include "parser/syntax.hpp"

namespace oscar::classes {

class ExpressionCompiler {
public:
    virtual ~ExpressionCompiler() = default;

protected:
    using Term = FormulaTerm;
    using Op = Formula::Op;

    ExpressionCompiler(FormulaDialect dialect, Formula start) : out(dialect, std::move(start)) {}

    Term expression(const parser::Node& node);
    std::vector<Term> expressions(std::span<const parser::Node> nodes);

    virtual Term name(const std::string& spelling) = 0;
    /// Text in quotes, `true`, `false` or `nil`.
    virtual Term literal(const parser::Node& node) = 0;
    virtual Term list(std::vector<Term> items) = 0;
    virtual Term member(const parser::Node& whole, const std::string& part) = 0;
    virtual Term element(const parser::Node& whole, const parser::Node& index) = 0;
    virtual Term call(const parser::Node& callee, const std::vector<Term>& arguments) = 0;
    /// Sees the value of each operator, call and member that the text spells out.
    virtual Term intermediate(Term term) { return term; }
    /// The error for syntax that has no steps, such as a message.
    virtual Error unsupported() const = 0;
    /// The node's span, which has no source if the node is not in a script.
    virtual SourceSpan span_of(const parser::Node& /*node*/) const { return {}; }

    FormulaBuilder out;

private:
    Term compile_node(const parser::Node& node);
    Term binary(const std::string& symbol, const std::vector<Term>& sides);
};

}  // namespace oscar::classes
