#include "app/common/entry.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "director/bytecode/message.hpp"
#include "director/compiler.hpp"
#include "director/director.hpp"
#include "director/operators.hpp"
#include "parser/lexical.hpp"

namespace oscar::app {
namespace {

bool needs_semicolon(const parser::Node& statement, std::string_view script) {
    using enum parser::Syntax;
    const bool takes_one = statement.kind == send || statement.kind == call || statement.kind == make ||
                           statement.kind == let || statement.kind == throw_statement ||
                           statement.kind == return_statement;
    return takes_one && script[statement.span.end - 1] != ';';
}

/// `v = x;` and `v + x;` may assign, which only a statement can.
bool has_value(const parser::Node& statement) {
    if (statement.kind != parser::Syntax::send) return statement.kind == parser::Syntax::call;
    return statement[0].kind != parser::Syntax::name || !statement[1][0].children.empty() ||
           statement[1].text == "?" || statement[1].text == "@";
}

/// Setters and commands give their receiver, which nobody needs to be shown.
bool is_receiver(const Value& result) {
    const auto* list = result.as<List>();
    return list != nullptr ? std::all_of(list->items.begin(), list->items.end(), is_receiver)
                           : result.is(Type::object);
}

}  // namespace

std::vector<Entry> entries_of(const std::shared_ptr<const Source>& source, const parser::Node& script) {
    const std::string_view text = source->text;
    std::vector<Entry> entries;
    std::uint32_t begin = 0;
    for (const parser::Node& statement : script.children) {
        Entry entry{.source = source, .node = statement, .is_expression = has_value(statement)};
        std::size_t end = statement.span.end;
        if (needs_semicolon(statement, text)) {
            const std::size_t next = end + parser::gap_length(text.substr(end));
            if (text.substr(next).starts_with(';')) {
                end = next + 1;
            } else {
                entry.after = ";";
            }
        }
        std::string_view rest = text.substr(end);
        const std::string_view rest_of_line = take_line(rest);
        if (entry.after.empty() && parser::gap_length(rest_of_line) == rest_of_line.size())
            end = text.size() - rest.size();
        entry.span = {begin, static_cast<std::uint32_t>(end)};
        begin = entry.span.end;
        entries.push_back(std::move(entry));
    }
    std::set<std::string> defined;
    std::vector<Entry> functions;
    std::vector<Entry> others;
    for (Entry& entry : entries) {
        const bool is_hoisted =
            entry.node.kind == parser::Syntax::function && defined.insert(entry.node[0].text).second;
        (is_hoisted ? functions : others).push_back(std::move(entry));
    }
    std::move(others.begin(), others.end(), std::back_inserter(functions));
    return functions;
}

Entry expression_entry(const std::shared_ptr<const Source>& source, parser::Node expression) {
    const Span span = expression.span;
    const bool stands_alone =
        expression.kind == parser::Syntax::call || expression.kind == parser::Syntax::send;
    return {.source = source,
            .node = std::move(expression),
            .is_expression = true,
            .span = span,
            .before = stands_alone ? "" : "print(",
            .after = stands_alone ? ";" : ");"};
}

engine::Statement Entry::statement() const {
    return {.kind = is_expression ? engine::Statement::Kind::expression : engine::Statement::Kind::statement,
            .source = source,
            .node = node,
            .retired = replaced};
}

std::string format_result(const Entry& entry, const Value& result) {
    if (!entry.is_expression || !entry.shows_result) return "";
    const parser::Syntax kind = entry.node.kind;
    const bool is_only_side_effect =
        (kind == parser::Syntax::call && result.is_nil()) ||
        (kind == parser::Syntax::send && !is_query(entry.node) && (result.is_nil() || is_receiver(result)));
    return is_only_side_effect ? ""
                               : to_text(kind == parser::Syntax::name ? plain_value(result) : result) + "\n";
}

bool is_query(const parser::Node& node) {
    return node.kind == parser::Syntax::send &&
           (node.children.back().text == "?" || node.children.back().text == "@");
}

bool is_question(const Entry& entry) {
    if (!entry.before.empty()) return true;
    if (entry.node.kind != parser::Syntax::send) return false;
    const std::vector<parser::Node>& parts = entry.node.children;
    const auto asks = [](const parser::Node& part) {
        return part.text == "?" || part.text == "@" || parser::is_named(part, "describe");
    };
    const bool is_on_temporary = parser::makes_object(parts[1]) && parts[1].text == "!";
    return asks(parts.back()) && (is_on_temporary || std::all_of(parts.begin() + 1, parts.end(), asks));
}

bool is_mutation(const Entry& entry) {
    using enum parser::Syntax;
    const parser::Node& node = entry.node;
    if (node.kind != send)
        return node.kind == let || node.kind == make || node.kind == function ||
               node.kind == class_definition;
    return std::any_of(node.children.begin() + 1, node.children.end(), [](const parser::Node& part) {
        return parser::makes_object(part) || changes_slot(suffix_of(part.text[0]));
    });
}

std::string name_made_by(const Entry& entry) {
    const parser::Node& node = entry.node;
    if (node.kind == parser::Syntax::make) return node[0].text;
    return node.kind == parser::Syntax::send && parser::makes_object(node[1]) && node[1].text == ":"
               ? node[1][1].text
               : "";
}

bool ends_in_start(const parser::Node& statement) {
    return statement.kind == parser::Syntax::send && statement.children.back().text == "!" &&
           parser::is_named(statement.children.back(), "start");
}

std::vector<Entry> split_off_start(Entry entry) {
    std::vector<parser::Node>& parts = entry.node.children;
    if (entry.scenes.size() != 1 || !ends_in_start(entry.node) || parts.size() < 3 ||
        entry.source->text[entry.node.span.begin] == '[') {
        return {std::move(entry)};
    }
    const parser::Node& scene = parser::makes_object(parts[1]) ? parts[1].children.back() : parts[0];
    if (scene.kind != parser::Syntax::name || scene.text != entry.scenes[0]) return {std::move(entry)};
    Entry start{
        .source = entry.source,
        .node = {.kind = parser::Syntax::send, .span = entry.node.span, .children = {scene, parts.back()}},
        .after = scene.text + " start!;",
        .number = entry.number,
        .scenes = std::exchange(entry.scenes, {})};
    parts.pop_back();
    entry.span.end = parts.back().span.end;
    entry.after = ";";
    return {std::move(entry), std::move(start)};
}

}  // namespace oscar::app
