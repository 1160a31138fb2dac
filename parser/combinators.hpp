#pragma once

// The X3 parsers that the grammar is written with. Only parser.cpp includes this.

#include <boost/spirit/home/x3.hpp>
#include <string_view>

#include "base/text.hpp"
#include "parser/lexical.hpp"
#include "parser/tree_builder.hpp"

namespace oscar::parser::grammar {

namespace x3 = boost::spirit::x3;
using Cursor = TreeBuilder::Cursor;

struct BuilderTag;

/// An X3 parser without an attribute, made from a function of the cursor, the end, the builder, and a
/// function that runs any other parser.
template <class Function>
struct FunctionParser : x3::parser<FunctionParser<Function>> {
    using attribute_type = x3::unused_type;
    static constexpr bool has_attribute = false;

    constexpr explicit FunctionParser(Function body) : function(std::move(body)) {}

    bool parse(Cursor& at, const Cursor& end, const auto& context, auto& /*rule*/,
               auto& /*attribute*/) const {
        x3::skip_over(at, end, context);
        const auto run = [&](const auto& other) {
            return other.parse(at, end, context, x3::unused, x3::unused);
        };
        return function(at, end, x3::get<BuilderTag>(context), run);
    }

    Function function;
};

template <bool AdoptLast>
constexpr auto build(Syntax kind, const auto& parser) {
    return FunctionParser([=](Cursor& at, Cursor, TreeBuilder& tree, auto run) {
        const Cursor before = tree.last_token_end();
        tree.open(at, AdoptLast);
        if (run(parser)) {
            tree.close(kind, tree.last_token_end());
            return true;
        }
        tree.abandon(AdoptLast);
        tree.saw_token(before);
        return false;
    });
}

/// A node whose children are the nodes that `parser` makes.
constexpr auto node(Syntax kind, const auto& parser) {
    return build<false>(kind, parser);
}

/// Like `node`, with the preceding node as the first child.
constexpr auto extend(Syntax kind, const auto& parser) {
    return build<true>(kind, parser);
}

/// Matches `parser` as one token, skipping no space inside it.
constexpr auto token(const auto& parser) {
    return FunctionParser(
        [whole = x3::lexeme[x3::as_parser(parser)]](Cursor& at, Cursor, TreeBuilder& tree, auto run) {
            if (!run(whole)) return false;
            tree.saw_token(at);
            return true;
        });
}

/// What `parser` matches is the text of the node being built.
constexpr auto spelling(const auto& parser) {
    return FunctionParser([=](Cursor& at, Cursor, TreeBuilder& tree, auto run) {
        const Cursor begin = at;
        if (!run(parser)) return false;
        tree.set_text(begin, at);
        return true;
    });
}

/// `parser` must match here. If not, the error says that `what` was expected.
constexpr auto need(const char* what, const auto& parser) {
    return FunctionParser([=](Cursor& at, Cursor, TreeBuilder& tree, auto run) {
        const Cursor begin = at;
        if (!run(parser)) tree.expected(what, begin);
        return true;
    });
}

/// Counts towards the nesting limit, which keeps the parser's recursion off the end of the stack.
constexpr auto nested(const auto& parser) {
    return FunctionParser([=](Cursor& at, Cursor, TreeBuilder& tree, auto run) {
        tree.descend(at);
        const bool matched = run(parser);
        tree.ascend();
        return matched;
    });
}

/// Parses a statement or a class member, unless its list ends here. A syntax error is recorded, and parsing
/// resumes after it.
constexpr auto recovering(const char* what, const auto& parser) {
    return FunctionParser([=](Cursor& at, Cursor end, TreeBuilder& tree, auto run) {
        if (at == end || (*at == '}' && tree.is_nested())) return false;
        const TreeBuilder::Checkpoint checkpoint = tree.begin_statement(at);
        try {
            run(need(what, parser));
        } catch (const ParseFailure& failure) {
            at = tree.recover(checkpoint, failure);
        }
        tree.end_statement(checkpoint);
        return true;
    });
}

/// Succeeds without consuming input if `test`, which may change the builder, gives true.
constexpr auto predicate(const auto& test) {
    return FunctionParser([=](Cursor&, Cursor, TreeBuilder& tree, auto) { return test(tree); });
}

/// X3's own character classes assert on bytes beyond ASCII.
inline constexpr FunctionParser name_character([](Cursor& at, Cursor end, TreeBuilder&, auto) {
    const std::size_t length = name_character_length({at, end});
    at += length;
    return length > 0;
});

/// A whole word that is one of `words`, which has a space on both sides of each.
constexpr auto one_of(std::string_view words) {
    return FunctionParser([=](Cursor& at, Cursor end, TreeBuilder&, auto) {
        const Cursor stop = at + word_length({at, end});
        const std::string_view word(at, stop);
        if (word.empty()) return false;
        for (std::size_t i = words.find(word); i != std::string_view::npos; i = words.find(word, i + 1)) {
            if (words[i - 1] != ' ' || words[i + word.size()] != ' ') continue;
            at = stop;
            return true;
        }
        return false;
    });
}

}  // namespace oscar::parser::grammar
