#include "classes/formula/measures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace oscar::classes {
namespace {

/// Four components are xx yy zz xy, six are xx yy zz xy yz xz, and nine are the rows.
FormulaTerm tensor_entry(FormulaBuilder& out, const FormulaTerm& tensor, std::size_t row,
                         std::size_t column) {
    constexpr std::array<std::size_t, 9> symmetric{0, 3, 5, 3, 1, 4, 5, 4, 2};
    const std::size_t index = tensor.width == 9 ? 3 * row + column : symmetric.at(3 * row + column);
    return index < tensor.items.size() ? tensor.items[index] : out.number(0);
}

/// The symmetric part of a tensor, as its mean and its deviator.
class StressTerms {
public:
    using Term = FormulaTerm;
    using Op = Formula::Op;

    StressTerms(FormulaBuilder& out, const Term& tensor) : out_(out) {
        const auto entry = [&](std::size_t i, std::size_t j) { return tensor_entry(out, tensor, i, j); };
        trace = sum({entry(0, 0), entry(1, 1), entry(2, 2)});
        mean_ = with(Op::divide, trace, 3);
        const auto deviation = [&](std::size_t i, std::size_t j) {
            if (i == j) return out.elementwise(Op::subtract, {entry(i, i), mean_});
            if (tensor.width != 9) return entry(i, j);
            return with(Op::divide, out.elementwise(Op::add, {entry(i, j), entry(j, i)}), 2);
        };
        for (std::size_t i = 0; i < 3; ++i)
            deviator_[i] = out.join(std::array{deviation(i, 0), deviation(i, 1), deviation(i, 2)});
        const auto square = [&](std::size_t i) { return out.dot(deviator_[i], deviator_[i]); };
        mises = out.elementwise(Op::sqrt, {with(Op::multiply, sum({square(0), square(1), square(2)}), 1.5)});
    }

    /// A principal stress, from the Lode angle; rank 0 is the greatest. Only constants that floats hold
    /// exactly are used, since the evaluator rounds any other.
    Term principal(int rank) {
        const auto row = [&](std::size_t i) { return out_.elementwise(Op::divide, {deviator_[i], mises}); };
        const Term first = row(0);
        const Term determinant = out_.dot(first, out_.elementwise(Op::cross, {row(1), row(2)}));
        const Term cosine = out_.elementwise(
            Op::clamp, {with(Op::multiply, determinant, 13.5), out_.number(-1), out_.number(1)});
        const Term lode =
            with(Op::divide, out_.elementwise(Op::degrees, {out_.elementwise(Op::acos, {cosine})}), 3);
        const Term angle = out_.elementwise(Op::radians, {with(Op::subtract, lode, 120 * rank)});
        const Term offset = out_.elementwise(
            Op::multiply, {with(Op::divide, mises, 1.5), out_.elementwise(Op::cos, {angle})});
        return out_.elementwise(Op::add, {mean_, out_.select(mises, offset, mises)});
    }

    Term trace;
    Term mises;

private:
    Term with(Op op, const Term& term, double number) {
        return out_.elementwise(op, {term, out_.number(number)});
    }
    Term sum(const std::array<Term, 3>& terms) {
        return out_.elementwise(Op::add, {out_.elementwise(Op::add, {terms[0], terms[1]}), terms[2]});
    }

    FormulaBuilder& out_;
    Term mean_;
    std::array<Term, 3> deviator_;
};

const std::vector<std::string>& invariant_names() {
    static const std::vector<std::string> names{"mises",         "max_principal", "mid_principal",
                                                "min_principal", "tresca",        "trace"};
    return names;
}

FormulaTerm invariant_of(FormulaBuilder& out, const FormulaTerm& tensor, const std::string& name) {
    StressTerms stress(out, tensor);
    if (name == "mises") return stress.mises;
    if (name == "trace") return stress.trace;
    if (name == "tresca")
        return out.elementwise(Formula::Op::subtract, {stress.principal(0), stress.principal(2)});
    if (name == "max_principal") return stress.principal(0);
    return stress.principal(name == "mid_principal" ? 1 : 2);
}

}  // namespace

FormulaTerm measure_of(FormulaBuilder& out, const FormulaTerm& field, const std::string& name) {
    const FormulaTerm whole = out.emitted(field);
    const auto width = static_cast<std::size_t>(whole.width);
    std::string word = lower_case(name);
    if (word == "von_mises" || word == "vonmises") word = word.substr(word.size() - 5);
    if (word == "magnitude" || word == "mag") return out.length(whole);
    const auto axis_at = [&](std::size_t from_end) {
        return word.size() >= from_end ? std::string_view("xyz").find(word[word.size() - from_end])
                                       : std::string_view::npos;
    };
    const bool is_vector = width == 2 || width == 3;
    const bool is_tensor = width == 4 || width == 6 || width == 9;
    if (is_vector && word.size() == 1 && axis_at(1) < width)
        return out.part(whole, static_cast<int>(axis_at(1)));
    // Solvers put a letter in front, as in SXX.
    if (is_tensor && word.size() <= 4 && axis_at(2) < 3 && axis_at(1) < 3)
        return tensor_entry(out, whole, axis_at(2), axis_at(1));
    if (is_tensor && std::ranges::count(invariant_names(), word) > 0) return invariant_of(out, whole, word);

    std::vector<std::string> parts{"magnitude"};
    if (is_vector) parts.insert(parts.end(), {"x", "y", "z"});
    if (width == 2) parts.pop_back();
    if (is_tensor) {
        parts.insert(parts.end(), {"xx", "yy", "zz", "xy", "yz", "xz"});
        parts.insert(parts.end(), invariant_names().begin(), invariant_names().end());
    }
    throw Error(fmt::format("a field of {} has no part `{}`", counted(width, "component"), name))
        .hint("its parts are " + joined(parts) + ", and [0] and so on");
}

}  // namespace oscar::classes
