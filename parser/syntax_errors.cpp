#include "parser/syntax_errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "parser/lexical.hpp"

namespace oscar::parser {
namespace {

constexpr auto not_found = std::string_view::npos;

struct ForeignSyntax {
    std::string_view spellings;  ///< With a space on both sides of each.
    const char* hint;
};

/// Signs and words from word processors and from other languages.
constexpr std::array<ForeignSyntax, 9> foreign_signs{{
    {" \u2018 \u2019 \u201C \u201D \u201E ",
     "this is a word processor's curly quote: type a straight one, \" or '"},
    {" \u2212 \u2013 \u2014 ", "this is a word processor's dash: type a plain `-`, or `--` for a comment"},
    {" \u00B0 ", "angles are in degrees already: write the number alone"},
    {" // /* ", "a comment starts with `--` or `#`"},
    {" && & ", "write `and`"},
    {" || ", "write `or`"},
    {" ** ", "a power is written `x ^ 2`"},
    {" += -= *= /= ", "leave out the `=`: the statement `n + 1;` adds 1 to `n`"},
    {" ++ ", "the statement `n + 1;` adds 1 to `n`"},
}};
constexpr std::array<ForeignSyntax, 4> foreign_keywords{{
    {" def fn func void ", "a function is written `function name(a, b) { ... }`"},
    {" var const local int float double auto ", "a variable is made with `let name = value;`"},
    {" elif elsif elseif ", "write `else if`"},
    {" import include require ", "to run another script, write `< file.osc` on a line of its own"},
}};

bool is_among(std::string_view word, std::string_view words) {
    return !word.empty() && words.find(fmt::format(" {} ", word)) != not_found;
}

const char* hint_among(const auto& table, std::string_view spelling) {
    for (const ForeignSyntax& entry : table) {
        if (is_among(spelling, entry.spellings)) return entry.hint;
    }
    return nullptr;
}

bool is_quote(char sign) {
    return sign == '"' || sign == '\'';
}

/// The text around a parse failure.
class ErrorContext {
public:
    ErrorContext(std::string_view whole, const ParseFailure& failure)
        : text(whole), token(first_token(whole.substr(failure.at))), failure_(failure) {
        for (std::size_t at = failure.statement_begin; at < failure.at; at = after(at)) {
            previous = first_token(text.substr(at));
            if (runaway_string.empty() && is_runaway(previous)) runaway_string = previous;
        }
        if (runaway_string.empty() && failure.expected == "a closing quote") runaway_string = token;
    }

    std::size_t offset_of(std::string_view part) const { return part.data() - text.data(); }
    /// Where the token after the one at `at` starts.
    std::size_t after(std::size_t at) const {
        at += first_token(text.substr(at)).size();
        return at + gap_length(text.substr(at));
    }
    /// Whether what stands at `at` is first on its line, and indented no more than the statement.
    bool could_start_statement(std::size_t at) const {
        std::size_t line = at;
        while (line > 0 && (text[line - 1] == ' ' || text[line - 1] == '\t')) --line;
        if (at <= failure_.statement_begin || line == 0 || text[line - 1] != '\n') return false;
        const std::size_t own_line = text.substr(0, failure_.statement_begin).rfind('\n') + 1;
        return at - line <= text.find_first_not_of(" \t", own_line) - own_line;
    }
    bool is_followed_by_sign(std::size_t word) const {
        return word < text.size() && text.substr(after(word), 1).find_first_of("=?!:") == 0;
    }
    bool is_on_next_line() const { return text.find('\n', failure_.last_token_end) < failure_.at; }
    bool wants(std::string_view end) const { return failure_.expected.ends_with(end); }

    bool lacks_semicolon() const {
        const bool lacks_sign =
            wants("a message or `;`") && word_length(token) > 0 && !is_among(token, keywords);
        return wants("`;`") && is_on_next_line() && (!lacks_sign || could_start_statement(failure_.at));
    }

    std::vector<std::string> hints() const {
        const std::size_t at = failure_.at;
        for (const std::string_view sign : {token, text.substr(at, 2), text.substr(at > 0 ? at - 1 : 0, 2)}) {
            if (const char* hint = hint_among(foreign_signs, sign)) return {hint};
        }
        const std::string_view opening = first_token(text.substr(failure_.statement_begin));
        if (const char* hint = hint_among(foreign_keywords, opening)) return {hint};
        if (token == "=" && (wants("`{`") || wants("`then`") || wants("`)`")))
            return {"to compare, write `==`"};
        if (token == "=" && previous == ":")
            return {"if `:=` starts a new statement, a `;` is missing before its name"};
        if (token == "else") return {"`else` follows the `}` of an `if`; at the prompt, on the same line"};
        if (token == "," && wants("a message or `;`") && is_followed_by_sign(after(at)))
            return {"no comma goes between messages"};
        if (word_length(token) > 0 && is_followed_by_sign(at) &&
            (wants("`)`") || failure_.expected == "`;`" || wants("`{`")))
            return {
                "in an expression, messages go in square brackets: `[ball position?]`, or just "
                "`ball.position`"};
        if (token == "!" && wants("a value")) return {"write `not`"};
        if (token == "," && !wants("a value")) return {"a list needs round brackets, as in `(1, 2, 3)`"};
        if (previous == "." && text.substr(0, at).ends_with(".."))
            return {"for a run of numbers, write `range(from, to)`"};
        if (token == "(" && opening == "for") return {"a loop is written `for i in range(10) { ... }`"};
        if (wants("`{`"))
            return {"the statements after it go between `{` and `}`, even if there is only one"};
        if (wants("a name") && is_among(token, keywords)) return {fmt::format("`{}` is a keyword", token)};
        if (wants("after the number"))
            return {"numbers have no units: times are in seconds, angles in degrees"};
        return hints_on_signs_and_brackets(previous.data() == opening.data());
    }

    const std::string_view text;
    const std::string_view token;
    std::string_view previous;
    /// A string of this statement that lacks its closing quote, or seems to.
    std::string_view runaway_string;

private:
    static bool is_runaway(std::string_view string) {
        const std::size_t line_end = string.find('\n');
        if (!is_quote(string[0]) || line_end == not_found) return false;
        // An intended multi-line string, such as an action, does not end where a string would start.
        return std::string_view("=:(,~").find(trimmed(string.substr(0, string.size() - 1)).back()) !=
               not_found;
    }

    std::vector<std::string> hints_on_signs_and_brackets(bool follows_receiver) const {
        const auto is_name = [](std::string_view word) {
            return word_length(word) > 0 && !is_digit(word[0]);
        };
        const bool is_value = !token.empty() && (word_length(token) > 0 || is_quote(token[0]));
        const bool is_usual_call = is_among(previous, " print wait wait_any assert seed ");
        const bool wants_message = failure_.expected.starts_with("a message");
        std::vector<std::string> found;
        if (wants_message && is_name(token) && !is_usual_call) {
            found.push_back(
                fmt::format("a message ends in a sign: `{0}= x` sets, `{0}?` reads, `{0}!` and "
                            "`{0}: x` act",
                            token));
        }
        if (is_name(previous) && !is_among(previous, keywords) && !is_on_next_line() &&
            (is_value || (follows_receiver && token == ";")) && found.empty()) {
            const bool is_short = is_value && token.size() <= 30 && token.find('\n') == not_found;
            found.push_back(fmt::format("{} needs round brackets: `{}({})`",
                                        is_usual_call ? "a call" : "if this is a call, it", previous,
                                        is_short ? token : "..."));
        }
        return found;
    }

    const ParseFailure& failure_;
};

Error unclosed_string(const ErrorContext& context, const auto& span_at) {
    const std::string_view string = context.runaway_string;
    const std::size_t begin = context.offset_of(string);
    Error error("this string is never closed");
    if (string.data() == context.token.data()) error.kind = Error::Kind::unfinished;
    for (const std::string_view curly : {"\u201D", "\u2019", "\u201C"}) {
        const std::size_t at = string.substr(0, string.find('\n')).find(curly);
        if (at == not_found) continue;
        return std::move(error).at(span_at(begin + at, curly.size())).hint(foreign_signs[0].hint);
    }
    return std::move(error).at(span_at(begin, 1)).hint(fmt::format("end it with {}", string[0]));
}

}  // namespace

Error make_syntax_error(const std::shared_ptr<const Source>& source, const ParseFailure& failure) {
    const ErrorContext context(source->text, failure);
    const auto span_at = [&](std::size_t begin, std::size_t length) {
        return SourceSpan{source,
                          {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(begin + length)}};
    };
    if (!context.runaway_string.empty()) return unclosed_string(context, span_at);

    if (failure.expected == "quotes") {
        std::string_view word = context.text.substr(failure.at);
        word = word.substr(0, word.find_first_of(" \t\r\n;]}"));
        return Error(word[0] == '#' ? "this colour needs quotes, since `#` starts a comment"
                                    : "this file name needs quotes")
            .at(span_at(failure.at, word.size()))
            .hint("write " + quote(word));
    }

    const bool at_end = context.token.empty();
    std::string_view first_line = context.token;
    Error error(
        fmt::format("expected {}, found {}", failure.expected,
                    at_end ? "the end of the script" : fmt::format("`{:.40}`", take_line(first_line))),
        at_end ? Error::Kind::unfinished : Error::Kind::plain);
    const bool lacks_semicolon =
        context.lacks_semicolon() && hint_among(foreign_signs, context.token) == nullptr;
    error.location = (at_end || lacks_semicolon ? span_at(failure.last_token_end, 0)
                                                : span_at(failure.at, context.token.size()))
                         .locate();
    if (lacks_semicolon) return std::move(error).hint("every statement ends with `;`");
    if (!at_end) error.hints = context.hints();

    const bool wants_closer = context.wants("`}`") || context.wants("`)`") || context.wants("`]`");
    const Location opened = span_at(failure.construct_begin, 1).locate();
    if (wants_closer && error.hints.empty() && opened.line != error.location.line)
        return std::move(error).hint(fmt::format("what starts at {} is still open", opened.label()));
    return error;
}

std::size_t recovery_offset(std::string_view text, const ParseFailure& failure) {
    const ErrorContext context(text, failure);
    if (!context.runaway_string.empty()) return text.size();
    if (context.lacks_semicolon()) return failure.at;
    int braces = 0;
    for (std::size_t at = failure.statement_begin; at < text.size(); at = context.after(at)) {
        if (at >= failure.at && braces == 0) {
            if (text[at] == ';') return at + 1;
            if (text[at] == '}') return std::max(at, failure.statement_begin + 1);
            if (context.could_start_statement(at) && (word_length(text.substr(at)) > 0 || text[at] == '/') &&
                !is_among(first_token(text.substr(at)), " else catch ")) {
                return at;
            }
        }
        // A stray quote, as in a foreign comment, must not swallow the lines after it.
        if (at >= failure.at && is_quote(text[at]) && first_token(text.substr(at)).find('\n') != not_found)
            return text.size();
        if (at == failure.at && text.substr(at).starts_with("//"))
            return std::min(text.find('\n', at), text.size());
        braces = std::max(braces + static_cast<int>(text[at] == '{') - static_cast<int>(text[at] == '}'), 0);
    }
    return text.size();
}

}  // namespace oscar::parser
