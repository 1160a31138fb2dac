#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "geometry/chemistry/residues.hpp"
#include "geometry/selection/selection.hpp"

namespace oscar::geometry {
namespace {

using Kind = Selection::Kind;

/// Translates other programs' names for fields into OSCAR's.
std::string canonical_field_name(std::string_view word) {
    static const std::map<std::string, std::string> aliases{
        {"resn", "resname"},    {"resi", "resid"},    {"resnum", "resid"},  {"segid", "segment"},
        {"segname", "segment"}, {"beta", "b_factor"}, {"chainid", "chain"}, {"serial", "id"},
        {"elem", "element"},    {"molecule", "mol"}};
    const auto alias = aliases.find(lower_case(word));
    return alias != aliases.end() ? alias->second : std::string(word);
}

/// Parses `3`, `3:7` or `3-7`.
std::optional<Range> range_in(std::string_view word) {
    if (const auto number = parse_number(word); number && !std::isnan(*number))
        return Range{*number, *number};
    for (const std::size_t sign : {word.find(':'), word.find('-', 1)}) {
        const auto low = sign != std::string_view::npos ? parse_number(word.substr(0, sign)) : std::nullopt;
        const auto high = low ? parse_number(word.substr(sign + 1)) : std::nullopt;
        if (high) return Range{*low, *high};
    }
    return std::nullopt;
}

/// The parts of a term such as `z > 5`, as views of the selection's text.
struct Comparison {
    std::string_view left;
    std::string_view sign;
    std::string_view right;
    bool right_has_bracket = false;    ///< One in quotes does not count.
    bool has_adjacent_values = false;  ///< Two words follow each other with no operator between them.

    /// The comparison in the script's syntax.
    std::string text() const { return fmt::format("{} {} {}", left, sign == "=" ? "==" : sign, right); }

    /// Whether it has arithmetic where a field and a value cannot be meant.
    bool needs_formula() const {
        const auto has_any = [](std::string_view side, const char* signs) {
            return side.find_first_of(signs) != std::string_view::npos;
        };
        constexpr const char* arithmetic = "(+-*/^%";
        if (left.empty() || right.empty() || has_adjacent_values) return false;
        if (has_any(left, arithmetic) && has_any(left, "( \t\r\n")) return true;
        // After `==` come names, patterns and ranges, such as `H*` and `5-7`.
        if (!has_any(sign, "<>")) return right_has_bracket;
        return !parse_number(right);
    }
};

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text), rest_(text) { next_token(); }

    Selection parse() {
        Selection all = list(Kind::disjunction);
        if (!token_.empty())
            throw syntax_error(token_ == ")" ? "this `)` closes nothing"
                                             : "`and` or `or` is missing before this");
        return all;
    }

private:
    void next_token() {
        constexpr std::string_view signs = "<>=!";
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" ,\t\r\n"), rest_.size()));
        std::size_t length = rest_.find_first_of(" ,\t\r\n()<>=!");
        if (rest_.starts_with('"')) {
            length = rest_.find('"', 1);
            length += length != std::string_view::npos ? 1 : 0;
        }
        if (length == 0)
            length = signs.find(rest_[0]) != std::string_view::npos ? rest_.find_first_not_of(signs) : 1;
        token_ = rest_.substr(0, length);
        rest_.remove_prefix(token_.size());
    }
    bool accept(std::string_view wanted) {
        const bool fits = lower_case(token_) == wanted;
        if (fits) next_token();
        return fits;
    }
    Error syntax_error(const std::string& what) const {
        const int column = count_characters(text_.substr(0, token_.begin() - text_.begin()));
        return Error("in this selection, " + what)
            .hint(std::string(text_))
            .hint(std::string(column, ' ') + std::string(std::max(count_characters(token_), 1), '^'));
    }
    double number() {
        const double value = parse_number(token_).value_or(NAN);
        if (std::isnan(value)) throw syntax_error("a number is wanted here");
        next_token();
        return value;
    }
    bool is_at_value() const {
        const std::string lowered = lower_case(token_);
        return !token_.empty() && token_.find_first_of("()<>=!") != 0 && lowered != "and" &&
               lowered != "or" && lowered != "not";
    }

    Selection list(Kind kind) {
        Selection all{.kind = kind};
        do {
            all.parts.push_back(kind == Kind::disjunction ? list(Kind::conjunction) : term());
        } while (accept(kind == Kind::disjunction ? "or" : "and"));
        return all.parts.size() == 1 ? std::move(all.parts[0]) : std::move(all);
    }

    Selection term() {
        constexpr int max_depth = 100;
        if (++depth_ > max_depth) throw syntax_error("there is too much nesting");
        Selection found = bare_term();
        --depth_;
        return found;
    }

    Selection bare_term() {
        if (accept("not")) return {.kind = Kind::negation, .parts = {term()}};
        if (accept("within")) {
            const double distance = number();
            if (!(distance >= 0 && distance < max_geometry_size) || !accept("of"))
                throw syntax_error("`within` wants a distance and `of`");
            return {.kind = Kind::within, .number = distance, .parts = {term()}};
        }
        if (accept("same")) {
            const std::string field = canonical_field_name(token_);
            next_token();
            if (!accept("as")) throw syntax_error("`same` wants a field and `as`");
            return {.kind = Kind::same, .field = field, .parts = {term()}};
        }
        const Comparison comparison = comparison_ahead();
        if (comparison.needs_formula()) {
            rest_ = text_.substr(comparison.right.end() - text_.begin());
            next_token();
            return {.kind = Kind::formula, .formula = comparison.text()};
        }
        if (accept("(")) {
            Selection inner = list(Kind::disjunction);
            if (!accept(")")) throw syntax_error("a `)` is wanted here");
            return inner;
        }
        if (!is_at_value()) throw syntax_error("something to select is wanted here");
        const std::vector<std::string>& keywords = selection_keywords();
        const std::string word(token_);
        const Error lacks_value = syntax_error(fmt::format("`{}` wants a value after it", word));
        next_token();
        if (std::find(keywords.begin(), keywords.end(), lower_case(word)) != keywords.end())
            return {.field = lower_case(word)};
        if (token_.find_first_of("<>=!") != 0 && !is_at_value())
            throw Error(lacks_value).hint(did_you_mean(word, keywords));
        Selection test = test_of(canonical_field_name(word));
        if (!comparison.sign.empty() && !is_intrinsic_field(canonical_field_name(word)))
            test.formula = comparison.text();
        return test;
    }

    /// The term that starts here, split at its first sign outside brackets. It has no sign if there is none.
    Comparison comparison_ahead() const {
        Comparison found;
        int brackets = 0;
        for (Parser ahead = *this; !ahead.token_.empty(); ahead.next_token()) {
            const std::string_view word = ahead.token_;
            const std::string lowered = lower_case(word);
            if (brackets == 0 && (word == ")" || lowered == "and" || lowered == "or")) break;
            brackets += (word == "(" ? 1 : 0) - (word == ")" ? 1 : 0);
            if (brackets == 0 && found.sign.empty() && word.find_first_of("<>=!") == 0) {
                found.sign = word;
                continue;
            }
            std::string_view& side = found.sign.empty() ? found.left : found.right;
            const auto joins = [](char c) {
                return std::string_view("+-*/^%()[].").find(c) != std::string_view::npos;
            };
            if (brackets == 0 && !side.empty() && !joins(side.back()) && !joins(word[0]))
                found.has_adjacent_values = true;
            if (word == "(" && !found.sign.empty()) found.right_has_bracket = true;
            side = {side.empty() ? word.begin() : side.begin(), word.end()};
        }
        return found;
    }

    Selection test_of(const std::string& field) {
        if (accept("!=")) return {.kind = Kind::negation, .parts = {values_of(field)}};
        for (const char* sign : {"<", "<=", ">", ">="}) {
            if (accept(sign))
                return {.kind = Kind::compare, .field = field, .sign = sign, .number = number()};
        }
        if (!accept("==")) accept("=");
        return values_of(field);
    }

    Selection values_of(const std::string& field) {
        if (!is_at_value()) throw syntax_error("a value is wanted here");
        Selection match{.kind = Kind::match, .field = field};
        while (is_at_value()) {
            const bool is_quoted = token_.size() > 1 && token_.starts_with('"') && token_.ends_with('"');
            match.words.emplace_back(is_quoted ? token_.substr(1, token_.size() - 2) : token_);
            const std::optional<Range> range = range_in(token_);
            next_token();
            if (range) match.ranges.push_back(accept("to") ? Range{range->low, number()} : *range);
        }
        if (field == "residue") match.field = match.ranges.size() == match.words.size() ? "resid" : "resname";
        return match;
    }

    std::string_view text_;
    std::string_view rest_;
    std::string_view token_;
    int depth_ = 0;
};

}  // namespace

const std::vector<std::string>& selection_keywords() {
    static const std::vector<std::string> words{"all",      "none",  "protein", "nucleic",  "water",
                                                "ion",      "lipid", "ligand",  "backbone", "sidechain",
                                                "hydrogen", "helix", "sheet",   "coil"};
    return words;
}

bool is_intrinsic_field(const std::string& name) {
    return name == "id" || name == "index" || name == "x" || name == "y" || name == "z";
}

Selection Selection::parse(const std::string& text) {
    return Parser(text).parse();
}

void Selection::list_fields(std::vector<std::string>& named, std::vector<std::string>& implied,
                            const std::function<bool(const std::string&)>& is_formula) const {
    if (!formula.empty() &&
        (kind == Kind::formula || is_formula(kind == Kind::negation ? parts[0].field : field))) {
        named.push_back(formula);
        return;
    }
    for (const Selection& part : parts) part.list_fields(named, implied, is_formula);
    if (kind == Kind::keyword && field == "hydrogen") {
        named.emplace_back("element");
        return;
    }
    if (kind == Kind::keyword && (field == "helix" || field == "sheet" || field == "coil")) {
        named.emplace_back("structure");
        return;
    }
    if ((kind == Kind::keyword && field != "all" && field != "none") ||
        (kind == Kind::same && field == "residue")) {
        named.emplace_back(kind == Kind::same ? "resid" : "resname");
        implied.insert(implied.end(), residue_fields.begin(), residue_fields.end());
    } else if (kind != Kind::keyword && !field.empty() && field != "id" && field != "index") {
        named.push_back(field);
    }
}

}  // namespace oscar::geometry
