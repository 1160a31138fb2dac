#include "parser/parser.hpp"

#include "base/error.hpp"
#include "parser/combinators.hpp"

namespace oscar::parser {
namespace grammar {
namespace {

using enum Syntax;
using x3::char_;
using x3::lit;

// Tokens

const auto rest_of_line = *~char_("\n");
const auto space = char_(" \t\r\n\f\v") | lit("\xC2\xA0") | ((lit("--") | '#') >> rest_of_line);

constexpr auto keyword(std::string_view words) {
    return token(one_of(words));
}

const auto digit = char_('0', '9');
const auto any_word = !digit >> +name_character;
const auto reserved = one_of(keywords);
const auto digits = ((+digit >> -('.' >> *digit)) | ('.' >> +digit)) >>
                    -(char_("eE") >> -char_("+-") >> +digit);
const auto quoted = ('"' >> *(('\\' >> char_) | ~char_('"')) >> '"') | ('\'' >> *~char_('\'') >> '\'');
const auto equals = token(lit('=') >> !lit('='));
/// What follows a keyword that is being used as a message's name.
const auto message_sign = x3::lexeme[char_("=:?!@~")];

x3::rule<class Name> const a_name = "name";
x3::rule<class Word> const a_word = "word";
x3::rule<class Primary> const primary = "primary";
x3::rule<class Postfix> const postfix = "postfix";
x3::rule<class Power> const power = "power";
x3::rule<class Signed> const signed_power = "signed power";
x3::rule<class Product> const product = "product";
x3::rule<class Sum> const sum = "sum";
x3::rule<class Negation> const negation = "negation";
x3::rule<class Conjunction> const conjunction = "conjunction";
x3::rule<class Expression> const expression = "expression";
x3::rule<class Message> const a_message = "message";
x3::rule<class Body> const a_body = "body";
x3::rule<class End> const end_of_statement = "end of statement";
x3::rule<class If> const an_if = "if";
x3::rule<class Member> const class_member = "member";
x3::rule<class Statement> const statement = "statement";

const auto a_name_def = node(name, spelling(token(!reserved >> any_word)));
const auto a_word_def = node(name, spelling(token(any_word)));

const auto value = need("a value", expression);
const auto needed_name = need("a name", a_name);
const auto needed_body = need("`{`", a_body);
const auto parameters = node(names, -(a_name >> *(token(',') >> needed_name)));

// Expressions

const auto more_items = *(token(',') >> expression) >> -token(',');
const auto closing_round = need("`,` or `)`", token(')'));
const auto closing_square = need("a message or `]`", token(']'));
const auto messages = need("a message, such as `position= (1, 2, 3)` or `start!`", +a_message);

/// Only its end tells `(x)` from a list; trying a group first would parse nested lists 2^n times.
const auto round_brackets = FunctionParser([](Cursor&, Cursor, TreeBuilder& tree, auto run) {
    bool has_comma = false;
    const auto comma = predicate([&](TreeBuilder&) { return has_comma = true; });
    if (!run(node(list,
                  token('(') >> -(expression >> -(&lit(',') >> comma >> more_items)) >> closing_round))) {
        return false;
    }
    if (!has_comma && !tree.last().children.empty()) tree.retag_last(group);
    return true;
});

const auto primary_def =
    a_name | node(number, spelling(token(digits >> need("a space after the number", !name_character)))) |
    node(Syntax::text, &char_("\"'") >> need("a closing quote", spelling(token(quoted)))) | round_brackets |
    node(constant, spelling(keyword(" true false nil "))) |
    node(send,
         token('[') >> nested(need("an object to send messages to", postfix)) >> messages >> closing_square) |
    node(block, &lit('{') >> node(names, x3::eps) >> a_body) |
    node(block, token('|') >> parameters >> need("`,` or `|`", token('|')) >> (a_body | value));

const auto postfix_def = primary >>
                         *(extend(member, token('.') >> need("a name", a_word)) |
                           extend(index, token('[') >> value >> need("`]`", token(']'))) |
                           extend(call, token('(') >> -(expression >> more_items) >> closing_round));

constexpr auto operation(const auto& sign, const auto& operand) {
    return extend(binary, spelling(sign) >> need("a value", operand));
}

const auto power_def = postfix >> -operation(token('^'), nested(signed_power));
const auto signed_power_def =
    node(unary, spelling(token('-')) >> need("a value", nested(signed_power))) | power;
const auto product_def = signed_power >> *operation(token(char_("*/%")), signed_power);
const auto sum_def = product >> *operation(token(char_("+-")), product);
const auto comparison = token(lit("==") | "!=" | "<=" | ">=" | '<' | '>');
const auto negation_def = node(unary, spelling(keyword(" not ")) >> need("a value", nested(negation))) |
                          (sum >> -operation(comparison, sum));
const auto conjunction_def = negation >>
                             *(!(one_of(" and ") >> message_sign) >> operation(keyword(" and "), negation));
const auto expression_def =
    nested(node(conditional, keyword(" if ") >> value >> need("`then`", keyword(" then ")) >> value >>
                                 need("`else`", keyword(" else ")) >> value) |
           (conjunction >> *(!(one_of(" or ") >> message_sign) >> operation(keyword(" or "), conjunction))));

const auto needs_no_quotes = predicate([](TreeBuilder& tree) {
    tree.refuse_unquoted_text();
    return true;
});
const auto a_subscript = node(subscript, token('[') >> expression >> token(']'));
const auto a_message_def =
    node(message, node(names, -(a_word >> *((token('.') >> a_word) | a_subscript))) >>
                      (spelling(token(char_("?!"))) |
                       (spelling(equals | token(char_(":@~+*/^-"))) >> needs_no_quotes >> value)));

// Statements

const auto end_of_statement_def = token(';') | &lit('}') | x3::eoi;
const auto end = need("`;`", end_of_statement);
const auto statements = *(token(';') | recovering("a statement", statement));

const auto a_body_def =
    node(body, token('{') >> nested(statements) >> need("a statement or `}`", token('}')));

const auto an_if_def = node(if_statement, keyword(" if ") >> value >> needed_body >>
                                              -(keyword(" else ") >> (nested(an_if) | needed_body)));

const auto class_member_def =
    node(slot, keyword(" slot ") >> need("a name", a_word) >> need("`=`", equals) >> value >> end) |
    node(init, spelling(keyword(" init parts ")) >> needed_body) |
    node(method,
         keyword(" method ") >> need("a name", a_word) >>
             need("`?`, `!`, `:` or `=`", (spelling(token(char_("?!"))) >> node(names, x3::eps)) |
                                              (spelling(token(char_(":="))) >> node(names, needed_name))) >>
             needed_body);

const auto stands_alone =
    predicate([](TreeBuilder& tree) { return tree.last().kind == call || tree.last().kind == send; });

const auto statement_def =
    node(let, keyword(" let ") >> needed_name >> need("`=`", equals) >> value >> end) | an_if |
    node(while_loop, keyword(" while ") >> value >> needed_body) |
    node(for_loop, keyword(" for ") >> needed_name >> need("`in`", keyword(" in ")) >> value >> needed_body) |
    node(jump, spelling(keyword(" break continue ")) >> end) |
    node(return_statement, keyword(" return ") >> -expression >> end) |
    node(try_statement, keyword(" try ") >> needed_body >> need("`catch`", keyword(" catch ")) >>
                            needed_name >> needed_body) |
    node(throw_statement, keyword(" throw ") >> value >> end) |
    node(function, keyword(" function ") >> needed_name >> need("`(`", token('(')) >> parameters >>
                       closing_round >> needed_body) |
    node(class_definition,
         keyword(" class ") >> needed_name >> need("`:` and a superclass", token(':')) >> needed_name >>
             need("`{`", token('{')) >>
             nested(*(token(';') | recovering("`slot`, `init`, `parts`, `method` or `}`", class_member))) >>
             need("`slot`, `init`, `parts`, `method` or `}`", token('}'))) |
    node(directive,
         x3::lexeme[spelling(token(lit(">>") | char_("<>!:"))) >> node(Syntax::text, token(rest_of_line))]) |
    node(make, a_name >> token(":=") >> need("a class", a_name) >>
                   need("`{` or `[`", (token('{') >> *a_message >> need("a message or `}`", token('}'))) |
                                          (token('[') >> *a_message >> closing_square)) >>
                   end) |
    (postfix >> ((stands_alone >> end_of_statement) |
                 (extend(send, (stands_alone >> need("a message or `;`", +a_message)) | messages) >>
                  need("a message or `;`", end_of_statement))));

BOOST_SPIRIT_DEFINE(a_name, a_word, primary, postfix, power, signed_power, product, sum, negation,
                    conjunction, expression, a_message, a_body, end_of_statement, an_if, class_member,
                    statement)

Node parse(const std::shared_ptr<const Source>& source, const auto& whole) {
    if (source->text.size() > max_script_bytes)
        throw Error("a script may be 64 MB at most").in_file(source->name);
    TreeBuilder tree(source);
    Cursor at = source->text.data();
    const Cursor stop = at + source->text.size();
    try {
        x3::phrase_parse(at, stop, x3::with<BuilderTag>(tree)[whole], space);
    } catch (const ParseFailure& failure) {
        tree.add_error(make_syntax_error(source, failure));
    } catch (const Error& limit) {
        tree.add_error(limit);
    }
    return tree.finish();
}

}  // namespace
}  // namespace grammar

Node parse_script(const std::shared_ptr<const Source>& source) {
    using namespace grammar;
    return parse(source, node(Syntax::body, statements));
}

Node parse_expression(const std::shared_ptr<const Source>& source) {
    using namespace grammar;
    return parse(source, value >> -token(';') >> need("nothing more", x3::eoi));
}

bool is_name(const std::string& text) {
    using namespace grammar;
    TreeBuilder unused(nullptr);
    Cursor at = text.data();
    const Cursor stop = at + text.size();
    return x3::parse(at, stop, x3::with<BuilderTag>(unused)[!reserved >> any_word >> x3::eoi]);
}

}  // namespace oscar::parser
