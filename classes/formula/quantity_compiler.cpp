#include "classes/formula/quantity_compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/formula/expression_compiler.hpp"
#include "classes/formula/measures.hpp"
#include "director/functions/functions.hpp"
#include "parser/parser.hpp"

namespace oscar::classes {
namespace {

/// Whether the scripting language has a built-in function of this name that takes this many arguments.
bool is_built_in_call(const std::string& name, std::size_t arguments) {
    for (const auto table : {maths_functions(), random_functions(), list_functions()}) {
        for (const NativeFunction& function : table) {
            if (std::string_view(function.signature).starts_with(name + '('))
                return arguments >= function.min_arguments && arguments <= function.max_arguments;
        }
    }
    return false;
}

/// Compiles an expression over a data set's fields, such as `mag(U) * 2`. `out` is the `FormulaBuilder`.
class QuantityCompiler final : ExpressionCompiler {
public:
    explicit QuantityCompiler(const QuantityScope& scope)
        : ExpressionCompiler(FormulaDialect::quantity, {}), scope_(scope) {}

    CompiledQuantity compile(std::string text) {
        quantity_.text = text;
        for (const std::string_view prefix : {"cell:", "point:"}) {
            if (!text.starts_with(prefix) || find(text) != nullptr) continue;
            quantity_.prefers_cells = prefix == "cell:";
            text.erase(0, prefix.size());
        }
        // A field's name may hold any characters, so it is looked up before the text is parsed.
        if (const FieldInfo* field = find(text)) return plain_field(*field);
        if (const std::size_t dot = text.rfind('.'); dot != std::string::npos &&
                                                     find(text.substr(0, dot)) != nullptr &&
                                                     parser::is_name(text.substr(dot + 1)))
            return finish(measure_of(out, name(text.substr(0, dot)), text.substr(dot + 1)));
        const parser::Node tree = parse(text);
        const parser::Node* bare = &tree;
        while (bare->kind == parser::Syntax::group) bare = &(*bare)[0];
        const bool is_word = bare->kind == parser::Syntax::name || bare->kind == parser::Syntax::text;
        if (const FieldInfo* field = is_word ? find(bare->text) : nullptr) return plain_field(*field);
        return finish(expression(tree));
    }

private:
    static parser::Node parse(const std::string& text) {
        try {
            return parser::parse_expression(std::make_shared<Source>(Source{"<formula>", text}));
        } catch (const Error& error) {
            if (text.find_first_of("+*/^(<>=") == std::string::npos) throw UnknownField{text};
            throw Error("in this formula, " + error.message);
        }
    }

    const FieldInfo* find(const std::string& spelling) const {
        const FieldInfo* found = nullptr;
        for (const FieldInfo& field : scope_.field_infos) {
            if (field.name != spelling) continue;
            if (field.on_cells == quantity_.prefers_cells) return &field;
            if (found == nullptr) found = &field;
        }
        return found;
    }

    /// A quantity that is just one field. With no scale factor it needs no formula, and so no copy.
    CompiledQuantity plain_field(const FieldInfo& field) {
        if (scope_.factors.contains(field.name)) return {finish(read(field)).quantity, field};
        quantity_.inputs = {input_of(field)};
        return {std::move(quantity_), field};
    }

    CompiledQuantity finish(const Term& term) {
        const Term result = out.emitted(term);
        for (const Term& component : result.width > 1 ? out.items_of(result) : std::vector{result})
            quantity_.results.push_back(component.index);
        quantity_.formula = std::move(out.formula);
        // The seed is set only if the formula uses noise, so that it does not change other cache keys.
        const auto is_noise = [](const Formula::Step& step) {
            return step.op >= Op::noise && step.op < Op::checker;
        };
        if (std::ranges::any_of(quantity_.formula.steps, is_noise))
            quantity_.formula.seed = scope_.noise_seed;
        FieldInfo info{.on_cells = reads_cells_ && !reads_points_};
        info.components.resize(quantity_.results.size());
        return {std::move(quantity_), std::move(info)};
    }

    Quantity::Input input_of(const FieldInfo& field) const {
        const auto factor = scope_.factors.find(field.name);
        return {Quantity::Source::field, field.name, static_cast<std::uint32_t>(field.components.size()),
                factor != scope_.factors.end() ? factor->second : 1};
    }

    /// Each input is read once, however often it is named.
    Term read(const Quantity::Input& input) {
        const auto [known, is_new] = terms_.try_emplace(input.name);
        if (!is_new) return known->second;
        quantity_.inputs.push_back(input);
        return known->second = out.input(quantity_.inputs.size() - 1, static_cast<int>(input.width));
    }

    Term read(const FieldInfo& field) {
        const auto is_number = [](const std::string& kind) { return parse_number(kind).has_value(); };
        if (!field.categories.empty() &&
            !(scope_.is_of_particles && std::ranges::all_of(field.categories, is_number)))
            throw Error(fmt::format("`{}` holds names, so nothing can be worked out from it", field.name));
        (field.on_cells ? reads_cells_ : reads_points_) = true;
        const Quantity::Input input = input_of(field);
        return input.factor != 1 ? intermediate(read(input)) : read(input);
    }

    Term name(const std::string& spelling) override {
        using Source = Quantity::Source;
        if (const FieldInfo* field = find(spelling)) return read(*field);
        if (spelling == "pi") return {.constant = std::numbers::pi};
        if (spelling == "time") return read(Quantity::Input{Source::time, spelling});
        if (spelling == "id" && scope_.is_of_particles) return read(Quantity::Input{Source::id, spelling});
        if (spelling == "x" || spelling == "y" || spelling == "z") {
            reads_points_ = true;
            return read(
                Quantity::Input{std::array{Source::x, Source::y, Source::z}.at(spelling[0] - 'x'), spelling});
        }
        return component_of_field(spelling);
    }

    /// Resolves an Exodus-style name such as DISPLX or stress_xy to a component of the field DISPL or stress.
    Term component_of_field(const std::string& spelling) {
        for (std::size_t letters = 1; letters <= 2 && letters < spelling.size(); ++letters) {
            const std::size_t end = spelling.size() - letters;
            const std::string part = lower_case(spelling.substr(end));
            const std::string stem = spelling.substr(0, spelling[end - 1] == '_' ? end - 1 : end);
            const FieldInfo* whole =
                part.find_first_not_of("xyz") == std::string::npos ? find(stem) : nullptr;
            const std::size_t width = whole != nullptr ? whole->components.size() : 0;
            if (letters == 1 ? width == 3 : width > 3) return measure_of(out, read(*whole), part);
        }
        throw UnknownField{spelling};
    }

    Term literal(const parser::Node& node) override {
        if (node.kind != parser::Syntax::text) throw unsupported();
        return name(node.text);
    }

    Term list(std::vector<Term> items) override {
        return items.empty() ? out.join(items) : Term{.items = std::move(items)};
    }

    Term member(const parser::Node& whole, const std::string& part) override {
        // OpenFOAM has names such as alpha.water.
        if (const FieldInfo* field =
                whole.kind == parser::Syntax::name ? find(whole.text + '.' + part) : nullptr)
            return read(*field);
        return measure_of(out, expression(whole), part);
    }

    Term element(const parser::Node& whole, const parser::Node& subscript) override {
        // LAMMPS has columns such as c_stress[1].
        const bool may_be_column = scope_.is_of_particles && whole.kind == parser::Syntax::name &&
                                   subscript.kind == parser::Syntax::number;
        if (const FieldInfo* column = may_be_column ? find(whole.text + '[' + subscript.text + ']') : nullptr)
            return read(*column);
        const Term field = out.emitted(expression(whole));
        const Term index = expression(subscript);
        const double component = index.constant.is_number() ? index.constant.number() : -1;
        if (!(component >= 0 && component < field.width))
            throw Error(fmt::format("this field's components go from [0] to [{}]", field.width - 1));
        return field.width > 1 ? out.part(field, static_cast<int>(component)) : field;
    }

    /// Whether the function's arguments are vectors where it needs them.
    static bool has_vectors_for(const std::string& function, const std::vector<Term>& arguments) {
        const auto width = [&](std::size_t i) {
            const Term& term = arguments[i];
            return term.items.empty() ? std::max(term.width, 1) : static_cast<int>(term.items.size());
        };
        if (function == "dot") return width(0) > 1 && width(0) == width(1);
        if (function == "cross") return width(0) == 3 && width(1) == 3;
        const bool takes_list = function == "min" || function == "max" || function == "sum";
        return !takes_list || arguments.size() > 1 || width(0) > 1;
    }

    Term call(const parser::Node& callee, const std::vector<Term>& arguments) override {
        const std::string function = callee.text.empty() ? "?" : callee.text;
        if (function == "mag" && arguments.size() == 1) return out.length(arguments[0]);
        if (function == "averaged" && arguments.size() == 1) {
            reads_points_ = reads_points_ || arguments[0].width > 0 || !arguments[0].items.empty();
            return out.elementwise(Op::averaged, arguments);
        }
        if (is_built_in_call(function, arguments.size()) && has_vectors_for(function, arguments)) {
            if (std::optional<Term> result = out.call(function, arguments)) return std::move(*result);
        }
        throw Error(fmt::format("a formula has no `{}` for these arguments", function))
            .hint("it can use the script's functions of numbers and vectors, noise, and `averaged`");
    }

    /// Rounds each intermediate result to single precision if it comes from float32 fields alone, as NumPy
    /// does. So `alpha * 10 - 1` is exactly 0 where the file holds 0.1.
    Term intermediate(Term term) override {
        for (Term& item : term.items) item = intermediate(std::move(item));
        return term.items.empty() && term.width > 0 ? out.elementwise(Op::narrowed, {term}) : term;
    }

    Error unsupported() const override {
        return Error("a formula holds only fields, numbers, arithmetic, comparisons and functions");
    }

    const QuantityScope& scope_;
    Quantity quantity_;
    std::map<std::string, Term> terms_;  ///< The inputs' terms, by name.
    bool reads_cells_ = false;
    bool reads_points_ = false;
};

}  // namespace

bool QuantityScope::has_field(const std::string& name) const {
    return std::ranges::count(field_infos, name, &FieldInfo::name) > 0;
}

std::vector<std::string> CompiledQuantity::field_names() const {
    std::vector<std::string> names;
    for (const Quantity::Input& input : quantity.inputs) {
        if (input.source == Quantity::Source::field) names.push_back(input.name);
    }
    return names;
}

CompiledQuantity compile_quantity(const std::string& text, const QuantityScope& scope) {
    return QuantityCompiler(scope).compile(text);
}

}  // namespace oscar::classes
