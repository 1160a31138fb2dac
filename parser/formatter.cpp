#include "parser/formatter.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

// The tree gives each token its meaning, and the text is copied token by token: what lies between a node's
// children is its own keywords and signs. So nothing can be lost, whatever the layout.

namespace oscar::parser {
namespace {

using enum Syntax;

constexpr int indent_width = 4;
constexpr int max_line_width = 110;

/// What must or may come before the next token.
enum class Gap : std::uint8_t { none, space, new_line };

class Formatter {
public:
    explicit Formatter(std::string_view script) : text_(script) {}

    std::string format(const Node& script) {
        for (const Node& statement : script.children) {
            while (next() < statement.span.begin) put_own_token(script);
            put_statement(statement, true);
        }
        while (next() < text_.size()) put_own_token(script);
        put_comments();
        return out_.empty() ? "" : out_ + "\n";
    }

private:
    std::size_t next() const { return at_ + gap_length(text_.substr(at_)); }
    std::string_view this_line() const { return std::string_view(out_).substr(line_begin_); }

    bool spans_lines(const Node& node) const {
        return text_.substr(node.span.begin, node.span.end - node.span.begin).find('\n') != std::string::npos;
    }
    static bool has_own_body(const Node& node) {
        return node.kind == class_definition ||
               (!node.children.empty() && node.children.back().kind == body) || node.kind == if_statement;
    }

    void start_line(int indent, int line_ends) {
        const bool after_opener = out_.ends_with('{') && !ends_in_comment_;
        if (!out_.empty()) out_.append(line_ends > 1 && !after_opener ? 2 : 1, '\n');
        line_begin_ = out_.size();
        out_.append(line_indent_ = indent, ' ');
    }

    /// Copies the comments before the next token, and gives the number of line ends after the last.
    int put_comments() {
        int line_ends = 0;
        for (const std::size_t stop = next(); at_ < stop;) {
            if (!starts_comment(text_.substr(at_))) {
                line_ends += static_cast<int>(text_[at_++] == '\n');
                continue;
            }
            if (line_ends > 0 || out_.empty()) {
                start_line(indent_, line_ends);
            } else {
                // A trailing comment that was set apart, as in an aligned column, keeps its column.
                const std::size_t line = text_.rfind('\n', at_) + 1;
                const bool is_apart = text_[at_ - 1] == '\t' || text_.substr(0, at_).ends_with("  ");
                const int padding =
                    count_characters(text_.substr(line, at_ - line)) - count_characters(this_line());
                out_.append(is_apart ? std::max(padding, 2) : 1, ' ');
            }
            const std::string_view comment = text_.substr(at_, text_.find('\n', at_) - at_);
            out_ += trimmed(comment);
            at_ += comment.size();
            ends_in_comment_ = true;
            line_ends = 0;
        }
        return line_ends;
    }

    /// Copies a token, at `indent` if it starts a line. `keep_on_line` ignores a line break before it.
    void put(std::size_t length, int indent, bool keep_on_line = false) {
        const int line_ends = put_comments();
        if (out_.empty() || ends_in_comment_ || gap_ == Gap::new_line || (line_ends > 0 && !keep_on_line)) {
            start_line(indent, text_[at_] == '}' ? 1 : line_ends);
        } else if (gap_ == Gap::space) {
            out_ += ' ';
        }
        last_token_ = text_.substr(at_, length);

        for (std::size_t i = 0; i < length; ++i) {
            if (!last_token_.substr(i).starts_with("\r\n") || (i > 0 && last_token_[i - 1] == '\r'))
                out_ += last_token_[i];
            if (last_token_[i] == '\n') line_begin_ = out_.size();
        }
        at_ += length;
        gap_ = Gap::space;
        ends_in_comment_ = false;
    }

    void put_statement(const Node& statement, bool on_own_line) {
        if (on_own_line) gap_ = Gap::new_line;
        const int outer_indent = indent_;
        const int outer_statement = std::exchange(statement_indent_, on_own_line ? indent_ : line_indent_);
        is_statement_start_ = true;
        // A statement that is too long for its line is written again, with its bodies on separate lines.
        const bool may_expand = on_own_line && has_own_body(statement) && !spans_lines(statement);
        const auto before = std::tuple(at_, out_.size(), line_begin_, ends_in_comment_);
        const Node* outer_expanded = std::exchange(expanded_, nullptr);
        put_node(statement, on_own_line);
        if (may_expand && count_characters(this_line()) > max_line_width) {
            std::size_t length = 0;
            std::tie(at_, length, line_begin_, ends_in_comment_) = before;
            out_.resize(length);
            std::tie(gap_, indent_, is_statement_start_, expanded_) =
                std::tuple(Gap::new_line, outer_indent, true, &statement);
            put_node(statement, true);
        }
        expanded_ = outer_expanded;
        statement_indent_ = outer_statement;
        indent_ = outer_indent;
    }

    /// The first token of a statement sets the indent for the lines that continue it.
    void put_plain(std::size_t length) {
        put(length, indent_);
        if (std::exchange(is_statement_start_, false)) indent_ = statement_indent_ + indent_width;
    }

    void put_node(const Node& node, bool may_wrap = false, bool is_block_body = false) {
        if (node.kind == number || node.kind == text || node.kind == name || node.kind == constant)
            return put_plain(node.span.end - node.span.begin);
        if (node.kind == directive) {
            put_plain(node.text.size());
            if (!node[0].text.empty()) out_ += " " + node[0].text;
            at_ = std::min(text_.find('\n', at_), text_.size());
            gap_ = Gap::new_line;
            return;
        }
        const bool has_lines =
            (node.kind == body || node.kind == class_definition) &&
            (spans_lines(node) || (expanded_ != nullptr && !is_block_body && !node.children.empty()));
        for (std::size_t i = 0; i < node.children.size(); ++i) {
            const Node& child = node[i];
            if (child.kind == names && child.children.empty()) continue;
            while (next() < child.span.begin) put_own_token(node, has_lines, is_block_body);
            if (node.kind == body || (node.kind == class_definition && i >= 2)) {
                put_statement(child, has_lines);
            } else if (child.kind == message) {
                // `a.b?` reads as one word.
                if (i == 1 && node[0].kind == member && child[0].children.empty() &&
                    child.children.size() == 1)
                    gap_ = Gap::none;
                put_message(child, may_wrap && i > (node.kind == make ? 2 : 1));
            } else {
                put_node(child, false, node.kind == block);
            }
        }
        while (next() < node.span.end) put_own_token(node, has_lines, is_block_body);
    }

    void put_message(const Node& node, bool may_wrap) {
        const std::size_t begin = out_.size();
        const bool is_on_this_line = text_.substr(at_, next() - at_).find('\n') == std::string_view::npos;
        put_node(node);
        if (!may_wrap || !is_on_this_line || line_begin_ > begin ||
            count_characters(this_line()) < max_line_width)
            return;
        out_.replace(begin, 1, "\n" + std::string(line_indent_ = indent_, ' '));
        line_begin_ = begin + 1;
    }

    /// Copies a keyword or punctuation mark of `node` itself, rather than of a child.
    void put_own_token(const Node& node, bool has_lines = false, bool is_block_body = false) {
        const std::string_view rest = text_.substr(next());
        std::string_view token = first_token(rest);
        if (node.kind == binary) token = node.text;
        if (node.kind == make && rest.starts_with(":=")) token = ":=";
        const bool is_suffix = (node.kind == message && !node[0].children.empty()) ||
                               (node.kind == method && token == node.text);
        const bool is_postfix =
            node.kind == call || node.kind == index || node.kind == subscript || node.kind == function;
        const bool closes_names = token == "|" && next() > node.span.begin;
        if (token == "(" || token == "[" || token == "{") {
            if (is_postfix) gap_ = Gap::none;
            return open(token == "{", !is_block_body && node.kind != make && token == "{");
        }
        if (token == ")" || token == "]" || token == "}") return close(token == "}", has_lines);
        if (token == "else" || token == "catch") {
            return put(token.size(), node.kind == conditional ? indent_ : statement_indent_);
        }
        // A dot right after a number would be taken for its own.
        const bool is_dot = token == ".";
        if (is_suffix || closes_names || token == "," || token == ";" || (is_dot && node[0].kind != number)) {
            if (gap_ == Gap::space) gap_ = Gap::none;
        }
        if (token == ";") {
            put(1, indent_, true);
        } else {
            put_plain(token.size());
        }
        // Two minus signs together would start a comment.
        const bool is_minus = node.kind == unary && token == "-" && !text_.substr(next()).starts_with('-');
        if (is_dot || is_minus || (token == "|" && !closes_names)) gap_ = Gap::none;
    }

    void open(bool is_brace, bool belongs_to_statement) {
        if (belongs_to_statement) {
            put(1, statement_indent_, true);
        } else {
            put_plain(1);
        }
        const int level = belongs_to_statement ? statement_indent_ : line_indent_;
        brackets_.push_back({level, std::exchange(indent_, level + indent_width)});
        if (!is_brace) gap_ = Gap::none;
    }

    void close(bool is_brace, bool has_lines) {
        if (gap_ == Gap::space && (!is_brace || last_token_ == "{")) gap_ = Gap::none;
        if (has_lines) gap_ = Gap::new_line;
        put(1, brackets_.back().level);
        indent_ = brackets_.back().outer_indent;
        brackets_.pop_back();
    }

    struct Bracket {
        int level;  ///< The indent of its closer.
        int outer_indent;
    };

    std::string_view text_;
    std::size_t at_ = 0;
    std::string_view last_token_;

    std::string out_;
    std::size_t line_begin_ = 0;
    int line_indent_ = 0;
    bool ends_in_comment_ = false;

    Gap gap_ = Gap::none;
    int indent_ = 0;  ///< For a line that starts now.
    int statement_indent_ = 0;
    bool is_statement_start_ = false;
    const Node* expanded_ =
        nullptr;  ///< The statement whose bodies go on lines of their own, whatever they were.
    std::vector<Bracket> brackets_;
};

}  // namespace

std::string format_script(const std::shared_ptr<const Source>& source) {
    return Formatter(source->text).format(parse_script(source));
}

}  // namespace oscar::parser
