#include "app/common/statement_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "director/bytecode/message.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::app {
namespace {

enum class Ending : std::uint8_t {
    closed,
    usually_closed,  ///< Only a pipe or a paste is likely to go on: `if a { ... }`, `let a = 1`, `a + b`.
    open,            ///< Messages with no `;`.
};

/// Calls `visit` with each token's offset and bracket depth, until it returns false.
void for_each_token(std::string_view text, std::string_view openers, std::string_view closers,
                    const auto& visit) {
    int depth = 0;
    for (std::size_t at = parser::gap_length(text); at < text.size();
         at += parser::gap_length(text.substr(at))) {
        depth += static_cast<int>(openers.find(text[at]) != std::string_view::npos) -
                 static_cast<int>(closers.find(text[at]) != std::string_view::npos);
        if (!visit(at, depth)) return;
        at += parser::first_token(text.substr(at)).size();
    }
}

bool has_open_brace(std::string_view text) {
    int open = 0;
    for_each_token(text, "{", "}", [&](std::size_t, int depth) {
        open = depth;
        return true;
    });
    return open > 0;
}

bool could_take_else(const parser::Node& statement) {
    return statement.kind == parser::Syntax::if_statement &&
           (statement.children.size() == 2 || could_take_else(statement[2]));
}

Ending ending_of(const Entry& last) {
    if (could_take_else(last.node)) return Ending::usually_closed;
    if (last.after.empty()) return Ending::closed;
    if (last.node.kind != parser::Syntax::send) return Ending::usually_closed;
    return last.node.children.back().text == "?" ? Ending::closed : Ending::open;
}

bool cannot_be_expression(const Entry& entry) {
    const parser::Node& node = entry.node;
    return node.kind == parser::Syntax::send && entry.source->text[node.span.begin] != '[' &&
           !is_arithmetic(suffix_of(node[1].text[0]));
}

/// Whether `a + b;` changes `a`, as it would in a script, and is not just a sum.
bool changes_receiver(const parser::Node& statement) {
    if (statement.kind != parser::Syntax::send) return false;
    const parser::Node& receiver = statement[0].kind == parser::Syntax::list && !statement[0].children.empty()
                                       ? statement[0][0]
                                       : statement[0];
    return (receiver.kind == parser::Syntax::name && receiver.text != "pi") ||
           receiver.kind == parser::Syntax::member;
}

}  // namespace

struct StatementReader::Parsed {
    Item item;
    Ending ending = Ending::closed;
};

StatementReader::Parsed StatementReader::parse(const std::string& text) const {
    const auto source = std::make_shared<Source>(
        Source{.name = name_, .text = text, .first_line = first_line_, .client = client_});
    Parsed parsed;
    try {
        parsed.item.entries = entries_of(source, parser::parse_script(source));
        if (!parsed.item.entries.empty()) parsed.ending = ending_of(parsed.item.entries.back());
    } catch (const Error& error) {
        parsed.item.error = error;
    }
    // Skip the attempt as an expression: a failed parse is slow, and a console may send thousands a second.
    if (!parsed.item.entries.empty() && cannot_be_expression(parsed.item.entries[0])) return parsed;
    try {
        parser::Node expression = parser::parse_expression(source);
        const bool has_semicolon =
            parser::gap_length(text.substr(expression.span.end)) < text.size() - expression.span.end;
        const bool is_statement =
            !parsed.item.error && (expression.kind == parser::Syntax::call ||
                                   (has_semicolon && changes_receiver(parsed.item.entries[0].node)));
        if (is_statement || expression.kind == parser::Syntax::block) return parsed;
        return {{{expression_entry(source, std::move(expression))}},
                has_semicolon ? Ending::closed : Ending::usually_closed};
    } catch (const Error&) {
        return parsed;
    }
}

void StatementReader::accept(Parsed parsed) {
    ready.push_back(std::move(parsed.item));
    cancel();
}

void StatementReader::cancel() {
    pending_.clear();
    pending_is_complete_ = pending_may_end_ = false;
    first_line_ = lines_ + 1;
}

void StatementReader::flush() {
    if (is_pending()) accept(parse(pending_));
}

bool StatementReader::split_off_statement() {
    std::size_t end = 0;
    for_each_token(pending_, "{([", "})]", [&](std::size_t at, int depth) {
        if (depth == 0 && pending_[at] == ';') end = at + 1;
        return end == 0;
    });
    if (end == 0 || end + parser::gap_length(pending_.substr(end)) == pending_.size()) return false;
    const std::string first = pending_.substr(0, end);
    Parsed parsed = parse(first);
    if (parsed.item.error) return false;
    ready.push_back(std::move(parsed.item));
    first_line_ += std::count(first.begin(), first.end(), '\n');
    // Spaces keep the columns of the rest.
    pending_.replace(0, end, count_characters(first.substr(first.rfind('\n') + 1)), ' ');
    return true;
}

void StatementReader::add_line(const std::string& line, bool more_is_waiting) {
    // Parsing all of a long statement again at each of its lines would take quadratic time.
    constexpr std::uint64_t many_lines = 50;
    // A complete statement ends here, unless this line is indented or cannot stand alone.
    if (pending_may_end_ && !line.empty() && !is_blank(line[0]) && !parse(line).item.entries.empty()) flush();
    const std::string before = std::exchange(pending_, pending_ + line + "\n");
    ++lines_;
    if (more_is_waiting && lines_ - first_line_ > many_lines && (line.empty() || is_blank(line[0]))) return;
    if (trimmed(line).empty() && pending_is_complete_ && !more_is_waiting) return flush();

    Parsed parsed = parse(pending_);
    const auto has_syntax_error = [&] {
        return parsed.item.error && parsed.item.error->kind != Error::Kind::unfinished;
    };
    if (has_syntax_error() && pending_is_complete_) {
        // What came before lacked only its `;`, and this line starts something new.
        --lines_;
        accept(parse(before));
        return add_line(line, more_is_waiting);
    }
    while (parsed.item.error && split_off_statement()) parsed = parse(pending_);
    pending_is_complete_ = !parsed.item.error && !parsed.item.entries.empty();
    pending_may_end_ = pending_is_complete_ && parsed.ending == Ending::usually_closed;
    if (parsed.item.error) {
        // The rest of a broken loop's body must not run by itself.
        if (has_syntax_error() && !(more_is_waiting && has_open_brace(pending_))) accept(std::move(parsed));
    } else if (parsed.item.entries.empty()) {
        if (!more_is_waiting) cancel();  // else the comment stays, for the statement below it
    } else if (parsed.ending == Ending::closed ||
               (parsed.ending == Ending::usually_closed && !more_is_waiting)) {
        accept(std::move(parsed));
    }
}

}  // namespace oscar::app
