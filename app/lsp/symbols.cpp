#include "app/lsp/symbols.hpp"

#include <algorithm>
#include <set>

#include "app/lsp/positions.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "liaisons/intake/script_detection.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::app {

namespace {

/// The values of the protocol's SymbolKind.
enum class SymbolKind : std::uint8_t {
    type = 5,
    method = 6,
    field = 8,
    function = 12,
    variable = 13,
    object = 19
};

struct Definition {
    const parser::Node* name;
    const parser::Node* whole;
    SymbolKind kind;
    std::string detail;
};

/// The names that this node itself defines.
std::vector<Definition> defined_by(const Source& source, const parser::Node& node) {
    const auto text_of = [&](const parser::Node& part) {
        return source.text.substr(part.span.begin, part.span.end - part.span.begin);
    };
    const auto one = [&](SymbolKind kind, std::string detail = "") {
        return std::vector<Definition>{{node.children.data(), &node, kind, std::move(detail)}};
    };
    if (node.kind == parser::Syntax::make) return one(SymbolKind::object, node[1].text);
    if (node.kind == parser::Syntax::let) return one(SymbolKind::variable);
    if (node.kind == parser::Syntax::function) return one(SymbolKind::function, "(" + text_of(node[1]) + ")");
    if (node.kind == parser::Syntax::class_definition) return one(SymbolKind::type, node[1].text);
    if (node.kind == parser::Syntax::slot) return one(SymbolKind::field);
    if (node.kind == parser::Syntax::method) return one(SymbolKind::method, node.text);
    std::vector<Definition> made;
    for (std::size_t i = 1; node.kind == parser::Syntax::send && i < node.children.size(); ++i) {
        const bool is_named =
            parser::makes_object(node[i]) && node[i].text == ":" &&
            (node[i][1].kind == parser::Syntax::name || node[i][1].kind == parser::Syntax::text);
        if (is_named && !node[i][1].text.empty())
            made.push_back({&node[i][1], &node, SymbolKind::object,
                            node[0].kind == parser::Syntax::name ? node[0].text : ""});
    }
    return made;
}

void add_outline(const Source& source, const parser::Node& node, int depth, Json& symbols) {
    Json inner = Json::array();
    const bool is_container = node.kind == parser::Syntax::class_definition ||
                              node.kind == parser::Syntax::function || node.kind == parser::Syntax::method;
    const std::size_t first = symbols.size();
    for (const Definition& one : defined_by(source, node)) {
        if (one.kind == SymbolKind::variable && depth > 1) continue;
        symbols.push_back({{"name", one.name->text},
                           {"detail", one.detail},
                           {"kind", one.kind},
                           {"range", range_of(source.text, one.whole->span)},
                           {"selectionRange", range_of(source.text, one.name->span)}});
    }
    for (const parser::Node& child : node.children)
        add_outline(source, child, depth + 1, is_container ? inner : symbols);
    if (is_container) symbols[first]["children"] = std::move(inner);
}

std::vector<const parser::Node*> path_to(const parser::Node& tree, std::uint32_t offset) {
    std::vector<const parser::Node*> path{&tree};
    for (std::size_t depth = 0; depth < path.size(); ++depth) {
        const auto holds = [&](const parser::Node& child) {
            return child.span.begin <= offset && offset < child.span.end;
        };
        if (const auto child = std::ranges::find_if(path[depth]->children, holds);
            child != path[depth]->children.end())
            path.push_back(&*child);
    }
    return path;
}

const parser::Node* local_definition(const std::vector<const parser::Node*>& path, const std::string& word) {
    for (std::size_t depth = path.size() - 1; depth-- > 1;) {
        const parser::Node& scope = *path[depth];
        const parser::Node* found = nullptr;
        for (const parser::Node& part : scope.children) {
            const bool is_before = part.span.end <= path.back()->span.begin;
            if (part.kind == parser::Syntax::let && part[0].text == word &&
                (is_before || part.children.data() == path.back()))
                found = part.children.data();
            const bool binds = (scope.kind == parser::Syntax::for_loop && &part == scope.children.data()) ||
                               scope.kind == parser::Syntax::try_statement;
            if (binds && part.kind == parser::Syntax::name && part.text == word) found = &part;
            if (part.kind != parser::Syntax::names || scope.kind == parser::Syntax::message) continue;
            for (const parser::Node& parameter : part.children)
                found = parameter.text == word ? &parameter : found;
        }
        if (found != nullptr) return found;
    }
    return nullptr;
}

/// The file that an include directive names. Null for other nodes, or if the file cannot be read.
std::shared_ptr<const Source> included_by(const std::shared_ptr<const Source>& source,
                                          const parser::Node& node) {
    if (node.kind != parser::Syntax::directive || node.text != "<") return nullptr;
    try {
        const SourceSpan span{source, node.span};
        return parser::load_included(span.resolve(std::string(parser::file_in_directive(node[0].text))), span,
                                     liaisons::refuse_non_script);
    } catch (const Error&) {
        return nullptr;
    }
}

struct DefinitionSearch {
    std::string word;
    std::set<SymbolKind> kinds;
    std::set<std::string> files;
    std::vector<SourceSpan> found;

    void search_in(const std::shared_ptr<const Source>& source, const parser::Node& node, int depth) {
        for (const Definition& one : defined_by(*source, node)) {
            if (one.name->text == word && kinds.contains(one.kind) &&
                (one.kind != SymbolKind::variable || depth == 1))
                found.push_back({source, one.name->span});
        }
        for (const parser::Node& child : node.children) search_in(source, child, depth + 1);
        const std::shared_ptr<const Source> other = included_by(source, node);
        try {
            if (other && files.insert(other->name).second) search_in(other, parser::parse_script(other), 0);
        } catch (const Error&) {
            return;  // the analysis reports this error
        }
    }
};

}  // namespace

Json outline_of(const Source& source, const parser::Node& tree) {
    Json symbols = Json::array();
    add_outline(source, tree, 0, symbols);
    return symbols;
}

Span word_at(std::string_view text, std::uint32_t offset) {
    std::uint32_t begin = offset;
    while (begin > 0) {
        std::uint32_t before = begin - 1;
        while (before > 0 && is_continuation_byte(text[before])) --before;
        if (parser::name_character_length(text.substr(before)) == 0) break;
        begin = before;
    }
    return {begin, static_cast<std::uint32_t>(begin + parser::word_length(text.substr(begin)))};
}

std::vector<SourceSpan> definitions_of(const std::shared_ptr<const Source>& source, const parser::Node& tree,
                                       std::uint32_t offset) {
    const Span span = word_at(source->text, offset);
    const std::vector<const parser::Node*> path = path_to(tree, span.begin);
    for (const parser::Node* node : path) {
        if (const std::shared_ptr<const Source> file = included_by(source, *node)) return {{file}};
    }
    if (path.size() < 2 || span.begin == span.end) return {};
    DefinitionSearch search{SourceSpan{source, span}.spelling(),
                            {SymbolKind::type, SymbolKind::variable, SymbolKind::object}};
    const parser::Node& parent = *path[path.size() - 2];
    const bool is_first = path.back() == parent.children.data();
    const bool is_selector =
        (parent.kind == parser::Syntax::member && !is_first) ||
        (parent.kind == parser::Syntax::names && path[path.size() - 3]->kind == parser::Syntax::message) ||
        ((parent.kind == parser::Syntax::slot || parent.kind == parser::Syntax::method) && is_first);
    if (const parser::Node* local = is_selector ? nullptr : local_definition(path, search.word))
        return {{source, local->span}};
    if (is_selector) search.kinds = {SymbolKind::field, SymbolKind::method};
    // Functions have their own names, and an action in a string may call one.
    if ((parent.kind == parser::Syntax::call || parent.kind == parser::Syntax::function) && is_first)
        search.kinds = {SymbolKind::function, SymbolKind::variable};
    if (path.back()->kind == parser::Syntax::text) search.kinds.insert(SymbolKind::function);
    search.search_in(source, tree, 0);
    return search.found;
}

}  // namespace oscar::app
