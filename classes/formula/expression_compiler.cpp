#include "classes/formula/expression_compiler.hpp"

#include "base/numbers.hpp"
#include "director/operators.hpp"

namespace oscar {

void ExpressionCompiler::locate(Error& error, const Place& place) {
    if (!error.location.known() && place.source) error.location = place.locate();
}

FormulaTerm ExpressionCompiler::expression(const Node& node) {
    try {
        return compile_node(node);
    } catch (Error& error) {
        locate(error, place_of(node));
        throw;
    }
}

std::vector<FormulaTerm> ExpressionCompiler::expressions(std::span<const Node> nodes) {
    std::vector<Term> terms;
    terms.reserve(nodes.size());
    for (const Node& node : nodes) terms.push_back(expression(node));
    return terms;
}

FormulaTerm ExpressionCompiler::binary(const std::string& sign, const std::vector<Term>& sides) {
    const Value& left = sides[0].known;
    const Value& right = sides[1].known;
    // Constants are folded, so that the result can be an index or a loop's count.
    if (left.is_number() && right.is_number() &&
        (sign == "+" || sign == "-" || sign == "*" || (sign == "/" && right.number() != 0)))
        return {.known = arithmetic(sign[0], left.number(), right.number())};
    return out.binary(sign, sides[0], sides[1]);
}

FormulaTerm ExpressionCompiler::compile_node(const Node& node) {
    switch (node.kind) {
        case Syntax::number: return {.known = parse_number(node.text).value_or(NAN)};
        case Syntax::text:
        case Syntax::constant: return literal(node);
        case Syntax::name: return name(node.text);
        case Syntax::group: return expression(node[0]);
        case Syntax::list: return list(expressions(node.children));
        case Syntax::unary:
            return node.text == "not" ? out.negated(expression(node[0]))
                                      : binary(node.text, {{.known = 0.0}, expression(node[0])});
        case Syntax::binary: return binary(node.text, expressions(node.children));
        case Syntax::conditional: {
            const std::vector<Term> parts = expressions(node.children);
            return out.select(parts[0], parts[1], parts[2]);
        }
        case Syntax::member: return member(node[0], node[1].text);
        case Syntax::index: return element(node[0], node[1]);
        case Syntax::call: return call(node[0], expressions(std::span(node.children).subspan(1)));
        default: throw unsupported();
    }
}

}  // namespace oscar
