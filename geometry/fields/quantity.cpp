#include "geometry/fields/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "parser/parser.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar {
namespace {

/// A field, or one item that holds everywhere.
struct Term {
    Field field;
    bool is_constant = false;
};
using Terms = std::vector<Term>;

/// Gives a term's items one at a time.
class TermItems {
public:
    /// Among floats a constant is rounded like them, so that `alpha >= 0.1` holds where the file says 0.1.
    TermItems(const Term& term, bool is_among_floats)
        : values_(term.field), item_(term.field.width()), is_constant_(term.is_constant) {
        for (std::size_t c = 0; is_constant_ && c < item_.size(); ++c)
            item_[c] = is_among_floats ? as_float_if_fits(values_[c]) : values_[c];
    }

    const double* at(std::size_t index) {
        for (std::size_t c = 0; !is_constant_ && c < item_.size(); ++c)
            item_[c] = values_[index * item_.size() + c];
        return item_.data();
    }

private:
    FieldValues values_;
    std::vector<double> item_;
    bool is_constant_;
};

Term constant(double number) {
    return {field_from("", std::vector{number}), true};
}

using Binary = double (*)(double, double);

const std::map<std::string, Binary>& binaries() {
    constexpr auto truth = [](bool holds, double a, double b) {
        return std::isnan(a + b) && !std::isinf(a) ? NAN : (holds ? 1.0 : 0.0);
    };
    static const std::map<std::string, Binary> all{
        {"+", [](double a, double b) { return a + b; }},
        {"-", [](double a, double b) { return a - b; }},
        {"*", [](double a, double b) { return a * b; }},
        {"/", [](double a, double b) { return a / b; }},
        {"^", [](double a, double b) { return std::pow(a, b); }},
        {"<", [](double a, double b) -> double { return decltype(truth)()(a < b, a, b); }},
        {"<=", [](double a, double b) -> double { return decltype(truth)()(a <= b, a, b); }},
        {">", [](double a, double b) -> double { return decltype(truth)()(a > b, a, b); }},
        {">=", [](double a, double b) -> double { return decltype(truth)()(a >= b, a, b); }},
        {"==", [](double a, double b) -> double { return decltype(truth)()(a == b, a, b); }},
        {"!=", [](double a, double b) -> double { return decltype(truth)()(a != b, a, b); }},
        {"and", [](double a, double b) -> double { return decltype(truth)()(a != 0 && b != 0, a, b); }},
        {"or", [](double a, double b) -> double { return decltype(truth)()(a != 0 || b != 0, a, b); }},
        {"min", [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); }},
        {"max", [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); }}};
    return all;
}

const std::map<std::string, double (*)(double)>& unaries() {
    static const std::map<std::string, double (*)(double)> all{
        {"abs", std::fabs}, {"sqrt", std::sqrt}, {"exp", std::exp}, {"log", std::log}, {"log10", std::log10}};
    return all;
}

class Evaluator {
public:
    Evaluator(const CellMesh& geometry, const Factors& factors, std::vector<std::string>& used)
        : geometry_(geometry), factors_(factors), used_(used) {}

    Term evaluate(std::string text) {
        for (const std::string_view side : {"cell:", "point:"}) {
            if (!text.starts_with(side) || find(text) != nullptr) continue;
            prefers_cells_ = side == "cell:";
            text.erase(0, side.size());
        }
        // A name may hold anything, and so may not be one that a script could write.
        if (find(text) != nullptr) return named(text);
        if (const std::size_t dot = text.rfind('.');
            dot != std::string::npos && find(text.substr(0, dot)) != nullptr && is_name(text.substr(dot + 1)))
            return measured(named(text.substr(0, dot)), text.substr(dot + 1));
        Node tree;
        try {
            tree = parse_expression(std::make_shared<Source>(Source{"<formula>", text}));
        } catch (const Error& error) {
            if (text.find_first_of("+*/^(<>=") == std::string::npos) throw UnknownField{text};
            throw Error("in this formula, " + error.message);
        }
        return of(tree);
    }

    /// With a value for each point, if it has been a constant.
    Field spread(const Term& term) const {
        if (!term.is_constant) return term.field;
        return combined({term, {Field::of("", std::vector<float>(geometry_.point_count()))}},
                        term.field.width(), [&](const auto& items, std::size_t c) { return items[0][c]; })
            .field;
    }

private:
    const Field* find(const std::string& name) const {
        if (const Field* preferred = geometry_.find_field(name, prefers_cells_)) return preferred;
        return geometry_.find_field(name);
    }

    Term named(const std::string& name) {
        if (const Field* field = find(name)) {
            used_.push_back(name);
            const auto factor = factors_.find(name);
            return factor != factors_.end()
                       ? elementwise({*field}, constant(factor->second), binaries().at("*"))
                       : Term{*field};
        }
        if (name == "pi") return constant(std::numbers::pi);
        if (name == "x" || name == "y" || name == "z") {
            const int axis = name[0] - 'x';
            std::vector<double> values(geometry_.point_count());
            for (std::size_t i = 0; i < values.size(); ++i)
                values[i] = geometry_.origin[axis] + geometry_.point_at(i)[axis];
            return {field_from(name, std::move(values))};
        }
        // Exodus keeps a vector or a tensor as DISPLX or stress_xy.
        for (std::size_t letters = 1; letters <= 2 && letters < name.size(); ++letters) {
            const std::string part = lower_case(name.substr(name.size() - letters));
            const std::string stem =
                name.substr(0, name.size() - letters - (name[name.size() - letters - 1] == '_' ? 1 : 0));
            const Field* whole = part.find_first_not_of("xyz") == std::string::npos ? find(stem) : nullptr;
            if (whole != nullptr && (letters == 1 ? whole->width() == 3 : whole->width() > 3))
                return measured(named(stem), part);
        }
        throw UnknownField{name};
    }

    /// `rule` gets each term's item and a component. Values on cells are averaged if they meet values on
    /// points.
    template <class Rule>
    Term combined(Terms terms, std::size_t width, const Rule& rule) const {
        const bool is_constant =
            std::all_of(terms.begin(), terms.end(), [](const Term& term) { return term.is_constant; });
        const bool on_cells = !is_constant && std::all_of(terms.begin(), terms.end(), [](const Term& term) {
            return term.is_constant || term.field.info.on_cells;
        });
        std::size_t count = 1;
        for (Term& term : terms) {
            if (!term.field.info.kinds.empty())
                throw Error(fmt::format("`{}` holds names, so nothing can be worked out from it",
                                        term.field.info.name));
            if (!on_cells) term.field = on_points(geometry_, term.field);
            if (!term.is_constant) count = term.field.values.size() / term.field.width();
        }
        const bool is_of_floats = !is_constant && std::ranges::all_of(terms, [](const Term& term) {
            return term.is_constant || wide_values(term.field) == nullptr;
        });
        std::vector<TermItems> sources;
        sources.reserve(terms.size());
        for (const Term& term : terms) sources.emplace_back(term, is_of_floats);
        std::vector<double> values(count * width);
        std::array<const double*, 3> items{};
        for (std::size_t i = 0; i < count; ++i) {
            for (std::size_t t = 0; t < terms.size(); ++t) items[t] = sources[t].at(i);
            for (std::size_t c = 0; c < width; ++c) values[i * width + c] = rule(items, c);
        }
        return {is_of_floats ? field_from_rounded("", std::move(values), width, on_cells)
                             : field_from("", std::move(values), width, on_cells),
                is_constant};
    }

    Term elementwise(const Term& a, const Term& b, Binary rule) const {
        const std::size_t left = a.field.width();
        const std::size_t right = b.field.width();
        if (left != right && left != 1 && right != 1)
            throw Error(
                fmt::format("a field of {} components and one of {} do not go together", left, right));
        return combined({a, b}, std::max(left, right), [&](const auto& items, std::size_t c) {
            return rule(items[0][left > 1 ? c : 0], items[1][right > 1 ? c : 0]);
        });
    }

    Term measured(const Term& whole, const std::string& part) const {
        return combined({whole}, 1,
                        [measure = measure_named(part, whole.field.width())](const auto& items, std::size_t) {
                            return measure(items[0]);
                        });
    }

    Term called(const std::string& name, const Terms& given) const {
        const auto has_widths = [&](std::initializer_list<std::size_t> widths) {
            return std::equal(
                given.begin(), given.end(), widths.begin(), widths.end(),
                [](const Term& term, std::size_t width) { return term.field.width() == width; });
        };
        if (const auto rule = unaries().find(name); rule != unaries().end() && given.size() == 1)
            return combined(given, given[0].field.width(),
                            [&](const auto& items, std::size_t c) { return rule->second(items[0][c]); });
        if ((name == "min" || name == "max") && given.size() == 2)
            return elementwise(given[0], given[1], binaries().at(name));
        if ((name == "length" || name == "mag") && given.size() == 1) return measured(given[0], "magnitude");
        if (name == "averaged" && given.size() == 1)
            return {on_points(geometry_, given[0].field), given[0].is_constant};
        if (name == "dot" && has_widths({3, 3}))
            return combined(given, 1, [](const auto& v, std::size_t) {
                return v[0][0] * v[1][0] + v[0][1] * v[1][1] + v[0][2] * v[1][2];
            });
        if (name == "cross" && has_widths({3, 3}))
            return combined(given, 3, [](const auto& v, std::size_t c) {
                return v[0][(c + 1) % 3] * v[1][(c + 2) % 3] - v[0][(c + 2) % 3] * v[1][(c + 1) % 3];
            });
        if (name.empty() && has_widths({1, 1, 1}))
            return combined(given, 3, [](const auto& items, std::size_t c) { return items[c][0]; });
        throw Error(name.empty() ? "a vector in a formula wants three numbers"
                                 : fmt::format("a formula has no `{}` for these arguments", name))
            .hint(
                "there are abs, sqrt, exp, log, log10, length and averaged of one field; min and max of two; "
                "dot and cross of vectors");
    }

    Term of(const Node& node) {
        const auto all_from = [&](std::size_t first) {
            Terms terms;
            for (std::size_t i = first; i < node.children.size(); ++i) terms.push_back(of(node[i]));
            return terms;
        };
        switch (node.kind) {
            case Syntax::number: return constant(parse_number(node.text).value_or(NAN));
            case Syntax::name:
            case Syntax::text: return named(node.text);
            case Syntax::group: return of(node[0]);
            case Syntax::list: return called("", all_from(0));
            case Syntax::call: return called(node[0].text.empty() ? "?" : node[0].text, all_from(1));
            case Syntax::member:
                // OpenFOAM has names such as alpha.water.
                if (const std::string whole = node[0].text + '.' + node[1].text;
                    node[0].kind == Syntax::name && find(whole) != nullptr)
                    return named(whole);
                return measured(of(node[0]), node[1].text);
            case Syntax::unary:
                return elementwise(constant(0), of(node[0]),
                                   binaries().at(node.text == "not" ? "==" : node.text));
            case Syntax::index: {
                const Term whole = of(node[0]);
                const double place =
                    node[1].kind == Syntax::number ? parse_number(node[1].text).value_or(-1) : -1;
                if (!(place >= 0 && place < static_cast<double>(whole.field.width())))
                    throw Error(
                        fmt::format("this field's components go from [0] to [{}]", whole.field.width() - 1));
                return combined({whole}, 1,
                                [c = static_cast<std::size_t>(place)](const auto& items, std::size_t) {
                                    return items[0][c];
                                });
            }
            default: break;
        }
        if (node.kind != Syntax::binary || !binaries().contains(node.text))
            throw Error("a formula holds only fields, numbers, arithmetic, comparisons and functions");
        const Terms sides = all_from(0);
        return elementwise(sides[0], sides[1], binaries().at(node.text));
    }

    const CellMesh& geometry_;
    const Factors& factors_;
    std::vector<std::string>& used_;
    bool prefers_cells_ = false;
};

}  // namespace

Field quantity_of(const CellMesh& geometry, const std::string& text, const Factors& factors,
                  std::vector<std::string>& used) {
    Evaluator evaluator(geometry, factors, used);
    return evaluator.spread(evaluator.evaluate(text));
}

}  // namespace oscar
