#include <fmt/core.h>
#include <rapidcheck.h>

#include <cmath>

#include "base/text.hpp"
#include "parser/formatter.hpp"
#include "parser/parser.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

/// The same cases in every run, unless RC_PARAMS asks for others.
void check(const std::function<void()>& property) {
    setenv("RC_PARAMS", "seed=1989 max_success=500", 0);
    const rc::detail::TestResult result = rc::detail::checkTestable(property);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

std::size_t pick(std::size_t count) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count));
}

/// A capital stands for one of its rules, and a space for any gap. The first rule of each needs no other.
const std::map<char, std::vector<std::string>> grammar{
    {'N', {"a", "ball", "gr\u00F6\u00DFe", "a_name_that_is_long_enough_to_make_lines_wrap"}},
    {'P',
     {"N", "5.", ".5", "1e-3", "nil", "\"t--\\\"#\"", "'two\n\tlines'", "( )", "( E )", "( E , )",
      "( E , E , E )", "[ N M M ]", "P . N", "N [ E ]", "N ( )", "N ( E , E )"}},
    {'T', {"P", "- T", "P ^ T", "T * T", "T - T"}},
    {'E', {"T", "T", "T <= T", "not T", "T and T or T", "if T then T else T", "B", "| | B", "| N , N | T"}},
    {'M', {"N ?", "N !", "class ?", "N = E", "N : E", "N . N ~ E", "N + E", "N @ E"}},
    {'B', {"{ }", "{ S }", "{ S S S }", "{ S N M }", "{ ; }"}},
    {'S',
     {"N M ;",
      "N M M M M ;",
      "N . N ? ;",
      "N = E ;",
      "N - E ;",
      "( N , N ) M ;",
      "N ( E ) ;",
      "N := N { M M } ;",
      "N := N [ ] ;",
      "let N = E ;",
      "if T B",
      "if T B else if T B else B",
      "while T B",
      "for N in T B",
      "break ;",
      "return ;",
      "return E ;",
      "try B catch N B",
      "throw E ;",
      "function N ( N , N ) B",
      "class N : N { C C }",
      "!echo\t{--\n",
      ">\n",
      ">>log.txt\r\n"}},
    {'C', {";", "slot N = E ;", "init B", "method N ? B", "method N : N B"}},
};

struct ScriptWriter {
    std::string text;
    std::vector<std::string> comments;

    void write(std::string_view rule, int depth) {
        for (const char sign : rule) {
            if (const auto found = grammar.find(sign); found != grammar.end()) {
                write(found->second[depth > 0 ? pick(found->second.size()) : 0], depth - 1);
            } else if (sign == ' ') {
                write_gap();
            } else {
                text += sign;
            }
        }
    }

    void write_gap() {
        const std::vector<std::string> gaps{" ",   "   ",   "\t",  "\n", "\r\n", "\n\n\n      ",
                                            " --", "    #", "\n--"};
        const std::string& gap = gaps[pick(4) == 3 ? pick(gaps.size()) : 0];
        text += gap;
        if (is_blank(gap.back())) return;
        text += comments.emplace_back(fmt::format(" note {}; it's {{", comments.size())) + "\n";
    }
};

std::shared_ptr<const Source> source_of(const std::string& text) {
    return std::make_shared<Source>(Source{"test.osc", text});
}

TEST(Property, FormattingKeepsTheTreeAndTheCommentsAndSettlesAtOnce) {
    check([] {
        ScriptWriter script;
        script.write(" S S S ", static_cast<int>(pick(8)));
        RC_LOG() << script.text;
        const std::string formatted = parser::format_script(source_of(script.text));
        RC_LOG() << "\nbecame\n" << formatted;
        const bool means_the_same =
            parser::parse_script(source_of(formatted)) == parser::parse_script(source_of(script.text));
        RC_ASSERT(means_the_same);
        RC_ASSERT(parser::format_script(source_of(formatted)) == formatted);
        std::size_t at = 0;
        for (const std::string& comment : script.comments) {
            at = formatted.find(comment, at);
            RC_ASSERT(at != std::string::npos);
        }
    });
}

/// With no more brackets than precedence asks for.
struct Sum {
    std::string text;
    double value;
    int tightness;

    std::string as_operand(int needed) const { return tightness >= needed ? text : "(" + text + ")"; }
};

Sum any_sum(int depth, const std::array<double, 2>& variables) {
    if (depth == 0) {
        const std::size_t which = pick(4);
        if (which < 2) return {which == 0 ? "global" : "local", variables.at(which), 5};
        const double number =
            which == 2 ? static_cast<double>(pick(5)) : std::abs(*rc::gen::arbitrary<double>());
        return {fmt::format("{}", number), number, 5};
    }
    const Sum a = any_sum(depth - 1, variables);
    const Sum b = any_sum(static_cast<int>(pick(depth)), variables);
    const auto binary = [&](const char* sign, double value, int tightness) {
        return Sum{a.as_operand(tightness) + sign + b.as_operand(tightness + 1), value, tightness};
    };
    const auto comparison = [&](const char* sign, bool holds) {
        return Sum{fmt::format("if {} {} {} then 1 else 2", a.as_operand(1), sign, b.as_operand(1)),
                   holds ? 1.0 : 2.0, 0};
    };
    const double rest = std::fmod(a.value, b.value);
    const std::vector<Sum> all{
        binary(" + ", a.value + b.value, 1),
        binary(" - ", a.value - b.value, 1),
        binary(" * ", a.value * b.value, 2),
        binary(" / ", a.value / b.value, 2),
        binary(" % ", rest != 0 && std::signbit(rest) != std::signbit(b.value) ? rest + b.value : rest, 2),
        {"- " + a.as_operand(3), -a.value, 3},
        {a.as_operand(5) + " ^ " + b.as_operand(3), std::pow(a.value, b.value), 4},
        {fmt::format("(({}, 1) * (1, {})).x", a.text, b.text), a.value, 5},
        comparison("<", a.value < b.value),
        comparison("<=", a.value <= b.value),
        comparison(">", a.value > b.value),
        comparison(">=", a.value >= b.value),
        comparison("==", a.value == b.value),
        comparison("!=", a.value != b.value),
    };
    return all[pick(all.size())];
}

using Arithmetic = Workspace;

TEST_F(Arithmetic, AgreesWithCxxToTheLastBit) {
    check([&] {
        const std::array variables{*rc::gen::arbitrary<double>(), static_cast<double>(pick(7)) - 3};
        const Sum sum = any_sum(static_cast<int>(pick(5)), variables);
        const std::string script = fmt::format(
            "let global = {}; function f(local) {{ return {}; }} print(format('{{:.17g}}', f({})));",
            variables[0], sum.text, variables[1]);
        RC_LOG() << script;
        const double result = std::strtod(printed(script).c_str(), nullptr);
        RC_ASSERT(result == sum.value || (std::isnan(result) && std::isnan(sum.value)));
    });
}

}  // namespace
}  // namespace oscar::test
