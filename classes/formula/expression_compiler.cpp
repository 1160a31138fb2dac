#include "classes/formula/expression_compiler.hpp"

#include "base/numbers.hpp"
#include "director/operators.hpp"

namespace oscar::classes {

FormulaTerm ExpressionCompiler::expression(const parser::Node& node) {
    try {
        return compile_node(node);
    } catch (Error& error) {
        error.locate_if_unknown(span_of(node).locate());
        throw;
    }
}

std::vector<FormulaTerm> ExpressionCompiler::expressions(std::span<const parser::Node> nodes) {
    std::vector<Term> terms;
    terms.reserve(nodes.size());
    for (const parser::Node& node : nodes) terms.push_back(expression(node));
    return terms;
}

FormulaTerm ExpressionCompiler::binary(const std::string& symbol, const std::vector<Term>& sides) {
    const Value& left = sides[0].constant;
    const Value& right = sides[1].constant;
    // Constants are folded, so that the result can be an index or a loop's count.
    if (left.is_number() && right.is_number() &&
        (symbol == "+" || symbol == "-" || symbol == "*" || (symbol == "/" && right.number() != 0)))
        return {.constant = arithmetic(symbol[0], left.number(), right.number())};
    return out.binary(symbol, sides[0], sides[1]);
}

FormulaTerm ExpressionCompiler::compile_node(const parser::Node& node) {
    switch (node.kind) {
        case parser::Syntax::number: return {.constant = parse_number(node.text).value_or(NAN)};
        case parser::Syntax::text:
        case parser::Syntax::constant: return literal(node);
        case parser::Syntax::name: return name(node.text);
        case parser::Syntax::group: return expression(node[0]);
        case parser::Syntax::list: return list(expressions(node.children));
        case parser::Syntax::unary:
            return node.text == "not" ? out.logical_not(expression(node[0]))
                                      : binary(node.text, {{.constant = 0.0}, expression(node[0])});
        case parser::Syntax::binary: return intermediate(binary(node.text, expressions(node.children)));
        case parser::Syntax::conditional: {
            const std::vector<Term> parts = expressions(node.children);
            return out.select(parts[0], parts[1], parts[2]);
        }
        case parser::Syntax::member: return intermediate(member(node[0], node[1].text));
        case parser::Syntax::index: return element(node[0], node[1]);
        case parser::Syntax::call:
            return intermediate(call(node[0], expressions(std::span(node.children).subspan(1))));
        default: throw unsupported();
    }
}

}  // namespace oscar::classes
