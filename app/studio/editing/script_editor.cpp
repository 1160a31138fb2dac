#include "app/studio/editing/script_editor.hpp"

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::app {

namespace {

constexpr std::size_t max_line_length = 110;

MessageRun run_from(const parser::Node& statement, std::size_t first) {
    std::size_t end = first;
    while (end < statement.children.size() && !parser::makes_object(statement[end])) ++end;
    return {&statement, first, end};
}

}  // namespace

bool is_literal(const parser::Node& node) {
    using enum parser::Syntax;
    if (node.kind == list || node.kind == group || (node.kind == unary && node.text == "-"))
        return std::ranges::all_of(node.children, is_literal);
    return node.kind == number || node.kind == text || node.kind == constant;
}

std::vector<const parser::Node*> MessageRun::messages(std::string_view name, char suffix) const {
    std::vector<const parser::Node*> found;
    for (std::size_t i = first; i < end; ++i) {
        const parser::Node& message = (*statement)[i];
        if (message.text[0] == suffix && parser::is_named(message, name)) found.push_back(&message);
    }
    return found;
}

bool MessageRun::holds(const parser::Node* message) const {
    for (std::size_t i = first; i < end; ++i) {
        if (&(*statement)[i] == message) return true;
    }
    return false;
}

ScriptEditor::ScriptEditor(std::shared_ptr<const Source> source)
    : source_(std::move(source)),
      text_(source_->text),
      tree_(parser::parse_script(source_)),
      new_line_(text_.find("\r\n") != std::string_view::npos ? "\r\n" : "\n") {}

std::vector<const parser::Node*> ScriptEditor::path_to(const SourceSpan& span) const {
    std::vector<const parser::Node*> path;
    if (span.source != source_) return path;
    for (const parser::Node* node = &tree_;;) {
        const auto inner = std::ranges::find_if(node->children, [&](const parser::Node& child) {
            return child.span.begin <= span.bytes.begin && span.bytes.end <= child.span.end &&
                   span.bytes.begin < child.span.end;
        });
        if (inner == node->children.end()) return path;
        path.push_back(node = &*inner);
    }
}

const parser::Node* ScriptEditor::statement_of(const SourceSpan& span) const {
    if (!span.source) return nullptr;
    if (span.source != source_)
        return statement_of(span.source->literal.source ? span.source->literal : span.source->included_from);
    const std::vector<const parser::Node*> path = path_to(span);
    return path.empty() ? nullptr : path[0];
}

std::optional<MessageRun> ScriptEditor::run_after_new(const SourceSpan& span) const {
    const std::vector<const parser::Node*> path = path_to(span);
    for (std::size_t i = path.size(); i-- > 0;) {
        if (path[i]->kind == parser::Syntax::make) return run_from(*path[i], 2);
        if (path[i]->kind != parser::Syntax::message) continue;
        if (!parser::makes_object(*path[i])) break;
        return run_from(*path[i - 1], path[i] - path[i - 1]->children.data() + 1);
    }
    return std::nullopt;
}

std::vector<MessageRun> ScriptEditor::runs_to(const std::string& name, const parser::Node* last) const {
    std::vector<MessageRun> runs;
    for (const parser::Node& statement : tree_.children) {
        // With no name in its first message, it may be an assignment.
        const bool is_to_it = statement.kind == parser::Syntax::send &&
                              statement[0].kind == parser::Syntax::name && statement[0].text == name &&
                              !statement[1][0].children.empty() && !parser::makes_object(statement[1]);
        if (is_to_it) runs.push_back(run_from(statement, 1));
        if (&statement == last) break;
    }
    return runs;
}

const parser::Node* ScriptEditor::literal_of(const std::string& variable) const {
    const auto defines_it = [&](const parser::Node& statement) {
        return statement.kind == parser::Syntax::let && statement[0].text == variable;
    };
    if (std::ranges::count_if(tree_.children, defines_it) != 1) return nullptr;
    const parser::Node& value = (*std::ranges::find_if(tree_.children, defines_it))[1];
    return is_literal(value) ? &value : nullptr;
}

bool ScriptEditor::may_be_local(const parser::Node& name) const {
    return std::ranges::any_of(path_to({source_, name.span}), [](const parser::Node* around) {
        return around->kind == parser::Syntax::body || around->kind == parser::Syntax::block;
    });
}

std::size_t ScriptEditor::count_mentions(const std::string& name) const {
    std::size_t count = 0;
    const std::function<void(const parser::Node&)> count_in = [&](const parser::Node& node) {
        if (node.kind == parser::Syntax::message) {
            if (node.children.size() > 1) count_in(node[1]);
            return;
        }
        for (std::string_view rest = node.kind == parser::Syntax::name || node.kind == parser::Syntax::text
                                         ? std::string_view(node.text)
                                         : "";
             !rest.empty();) {
            count += rest.substr(0, parser::word_length(rest)) == name ? 1 : 0;
            rest.remove_prefix(std::max<std::size_t>(parser::word_length(rest), 1));
        }
        std::ranges::for_each(node.children, count_in);
    };
    count_in(tree_);
    return count;
}

std::string ScriptEditor::spelling(const parser::Node& node) const {
    return SourceSpan{source_, node.span}.spelling();
}

std::uint32_t ScriptEditor::line_start(std::uint32_t at) const {
    return static_cast<std::uint32_t>(text_.substr(0, at).rfind('\n') + 1);  // npos + 1 is 0
}

std::uint32_t ScriptEditor::line_end(std::uint32_t at) const {
    return static_cast<std::uint32_t>(std::min(text_.find_first_of("\r\n", at), text_.size()));
}

std::string ScriptEditor::indent_at(std::uint32_t at) const {
    const std::string_view line = text_.substr(line_start(at));
    return std::string(line.substr(0, line.find_first_not_of(" \t")));
}

void ScriptEditor::replace(const parser::Node& node, const std::string& text) {
    // Comments inside a long list are kept, after the new value.
    std::string comments;
    const std::string old = spelling(node);
    for (std::string_view rest = old; !rest.empty();) {
        const std::size_t gap = parser::gap_length(rest);
        if (!trimmed(rest.substr(0, gap)).empty()) comments += rest.substr(0, gap);
        rest.remove_prefix(gap > 0 ? gap : parser::first_token(rest).size());
    }
    // A word might run into what follows without a space.
    const bool needs_space =
        comments.empty() && parser::name_character_length(text_.substr(node.span.end)) > 0;
    std::erase_if(changes_, [&](const Change& other) {
        return other.span.begin == node.span.begin && other.span.end == node.span.end;
    });
    changes_.push_back({node.span, text + comments + (needs_space ? " " : "")});
}

void ScriptEditor::add_message(const MessageRun& run, const std::string& text, const parser::Node* next) {
    const parser::Node& statement = *run.statement;
    if (next != nullptr && begins_line(next->span.begin))
        return changes_.push_back(
            {{next->span.begin, next->span.begin}, text + new_line_ + indent_at(next->span.begin)});
    std::size_t index = next != nullptr ? next - statement.children.data() : run.end;
    while (next == nullptr && index > run.first &&
           (parser::is_named(statement[index - 1], "start") ? statement[index - 1].text == "!"
                                                            : statement[index - 1].text == "?"))
        --index;
    const parser::Node& before = statement[index - 1];
    std::uint32_t at = before.span.end;
    if (statement.kind == parser::Syntax::make && index == 2)
        at += parser::gap_length(text_.substr(at)) + 1;  // past the bracket

    std::size_t length = line_end(at) - line_start(at) + 1 + text.size();
    for (const Change& other : changes_) {
        if (line_start(other.span.begin) == line_start(at) && !other.text.ends_with('\n'))
            length += other.text.size() - (other.span.end - other.span.begin);
    }
    const bool is_continued = line_start(before.span.begin) > statement.span.begin;
    const bool has_own_line = is_continued && begins_line(before.span.begin) && next == nullptr;
    const std::string indent =
        is_continued ? indent_at(before.span.begin) : indent_at(statement.span.begin) + "    ";
    // A comment stays with the message that it was written beside.
    const std::string_view rest = trimmed(text_.substr(at, line_end(at) - at));
    const bool breaks = (has_own_line || length > max_line_length) &&
                        !(rest.starts_with(';') && parser::starts_comment(trimmed(rest.substr(1))));
    if (breaks && parser::starts_comment(rest)) at = line_end(at);
    changes_.push_back({{at, at}, (breaks ? new_line_ + indent : " ") + text});
}

void ScriptEditor::remove(Span span) {
    const std::uint32_t start = line_start(span.begin);
    const std::uint32_t end = line_end(span.end);
    const auto is_empty = [&](std::uint32_t from, std::uint32_t to) {
        return trimmed(text_.substr(from, to - from)).empty();
    };
    if (is_empty(start, span.begin) && is_empty(span.end, end)) {
        span = {start, static_cast<std::uint32_t>(std::min(text_.find('\n', end), text_.size() - 1) + 1)};
    } else if (is_empty(start, span.begin)) {
        while (text_[span.end] == ' ') ++span.end;
    } else {
        while (text_[span.begin - 1] == ' ') --span.begin;
    }
    changes_.push_back({span, ""});
}

void ScriptEditor::remove_messages(const MessageRun& run, const std::vector<const parser::Node*>& messages) {
    const parser::Node& statement = *run.statement;
    const bool is_emptied =
        statement.kind == parser::Syntax::send && messages.size() + 1 == statement.children.size();
    std::vector<Span> spans;
    if (is_emptied) spans.push_back({statement.span.begin, statement[0].span.end});
    for (const parser::Node* message : messages) spans.push_back(message->span);
    const auto end =
        static_cast<std::uint32_t>(spans.back().end + parser::gap_length(text_.substr(spans.back().end)));
    if (messages.back() == &statement.children.back() && statement.kind == parser::Syntax::send &&
        text_.substr(end).starts_with(';')) {
        // The `;` goes along with the last message that stays, and is not left on a line of its own.
        const parser::Node* kept = &statement.children.back();
        while (std::ranges::count(messages, kept) > 0) --kept;
        const bool moves = !is_emptied && line_start(kept->span.end) != line_start(end);
        if (moves) changes_.push_back({{kept->span.end, kept->span.end}, ";", true});
        if (moves || is_emptied) spans.push_back({end, end + 1});
    }
    for (std::size_t i = 0; i < spans.size(); ++i) {
        Span whole = spans[i];
        while (i + 1 < spans.size() &&
               trimmed(text_.substr(whole.end, spans[i + 1].begin - whole.end)).empty())
            whole.end = spans[++i].end;
        remove(whole);
    }
}

void ScriptEditor::add_item(const parser::Node& list, const std::string& text) {
    const bool has_brackets = list.kind == parser::Syntax::list || list.kind == parser::Syntax::group;
    if (has_brackets && list.children.empty()) return replace(list, text);
    const std::uint32_t end = has_brackets ? list.children.back().span.end : list.span.end;
    if (!has_brackets) changes_.push_back({{list.span.begin, list.span.begin}, "("});
    const bool breaks = line_end(end) - line_start(end) + text.size() + 4 > max_line_length;
    changes_.push_back(
        {{end, end},
         (breaks ? "," + new_line_ + indent_at(end) + "    " : ", ") + text + (has_brackets ? "" : ")")});
}

void ScriptEditor::add_statement(const parser::Node* next, const std::string& text) {
    auto at = static_cast<std::uint32_t>(next != nullptr ? next->span.begin : text_.size());
    if (next == nullptr)
        return changes_.push_back(
            {{at, at}, (text_.empty() || text_.ends_with('\n') ? "" : new_line_) + text + new_line_});
    if (!begins_line(at)) return changes_.push_back({{at, at}, text + " "});
    const std::string indent = indent_at(at);
    // The comment at the top of a file is about all of it.
    const std::uint32_t floor = next == tree_.children.data() ? 0 : next[-1].span.end;
    std::uint32_t above = at = line_start(at);
    while (
        above > floor && line_start(above - 1) >= floor &&
        parser::starts_comment(trimmed(text_.substr(line_start(above - 1), above - line_start(above - 1)))))
        above = line_start(above - 1);
    at = above > 0 ? above : at;
    changes_.push_back({{at, at}, indent + text + new_line_});
}

std::string ScriptEditor::result() const {
    std::vector<Change> ordered = changes_;
    std::ranges::stable_sort(ordered, {}, [](const Change& change) {
        return std::tuple(change.span.begin, change.span.end, change.comes_last);
    });
    std::string text;
    std::uint32_t at = 0;
    for (const Change& change : ordered) {
        if (change.span.begin > at) text += text_.substr(at, change.span.begin - at);
        text += change.text;
        at = std::max(at, change.span.end);
    }
    return text += text_.substr(at);
}

}  // namespace oscar::app
