#include "classes/materials/program_writer.hpp"

#include <map>
#include <numbers>

#include "classes/common/conversions.hpp"

namespace oscar {

using Term = SurfaceTerm;

Term ProgramWriter::add(SurfaceProgram::Step step, int width) {
    if (program.steps.size() >= SurfaceProgram::most_steps)
        throw Error(
            "this surface is too long: it may take 4000 steps, with its loops and functions written out");
    program.steps.push_back(step);
    return {static_cast<SurfaceProgram::Index>(SurfaceProgram::input_count + program.steps.size() - 1),
            width};
}

Term ProgramWriter::vector(const Vec3& vector, int width) {
    program.numbers.push_back(vector);
    return add({Op::number, static_cast<SurfaceProgram::Index>(program.numbers.size() - 1)}, width);
}

Term ProgramWriter::placed(const Term& term) {
    if (term.width > 0) return term;
    if (term.is_point) throw Error("this is the point itself").hint("take a part of it, such as `.position`");
    const Value value = plain(term.known);
    if (value.is_number() || value.is(Type::boolean)) return vector(Vec3(value.number()), 1);
    if (value.is(Type::text)) return vector(from_value<Color>(value, "a surface").rgb);
    if (const auto two = Convert<Vec2>::from(value)) return vector({*two, 0}, 2);
    if (const auto three = Convert<Vec3>::from(value)) return vector(*three);
    throw wrong_type("a surface", "a number, a colour, or two or three numbers", value);
}

Term ProgramWriter::each(Op op, const std::vector<Term>& operands) {
    std::array<SurfaceProgram::Index, 3> places{};
    int width = 1;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const Term operand = placed(operands[i]);
        if (operand.width > 1 && width > 1 && operand.width != width)
            throw Error("these vectors differ in length");
        width = std::max(width, operand.width);
        std::fill(places.begin() + static_cast<int>(i), places.end(), operand.place);
    }
    return add({op, places[0], places[1], places[2]}, width);
}

Term ProgramWriter::select(const Term& condition, const Term& if_true, const Term& otherwise) {
    const Term truth = placed(condition);
    if (truth.width > 1) throw Error("a condition must be true or false, not a vector");
    return each(Op::select, {truth, if_true, otherwise});
}

Term ProgramWriter::join(std::span<const Term> numbers) {
    std::vector<Term> parts;
    for (const Term& item : numbers) parts.push_back(placed(item));
    if (parts.size() < 2 || parts.size() > 3 ||
        std::ranges::any_of(parts, [](const Term& one) { return one.width > 1; }))
        throw Error("in a surface, a vector is two or three numbers");
    if (parts.size() == 2) parts.push_back(number(0));
    return {each(Op::vector, parts).place, static_cast<int>(numbers.size())};
}

Term ProgramWriter::part(const Term& vector, int index) {
    const Term whole = placed(vector);
    if (whole.width == 1) throw Error("this is a number, which has no parts");
    if (index < 0 || index >= whole.width)
        throw Error("this vector has only " + std::to_string(whole.width) + " numbers");
    return add({Op::part, whole.place, static_cast<SurfaceProgram::Index>(index)}, 1);
}

Term ProgramWriter::picture(const PictureName& name, const Term& place, const Term& blur) {
    const Term uv = placed(place);
    if (uv.width != 2) throw Error("a place in a picture is two numbers").hint("such as `at.uv`");
    program.pictures.push_back(name);
    return add({Op::picture, uv.place, placed(blur).place,
                static_cast<SurfaceProgram::Index>(program.pictures.size() - 1)},
               3);
}

Term ProgramWriter::as_point(const Term& term) {
    const Term given = placed(term);
    if (given.width == 3) return given;
    return given.width == 1 ? join(std::array{given, number(0), number(0)})
                            : join(std::array{part(given, 0), part(given, 1), number(0)});
}

Term ProgramWriter::dot(const Term& a, const Term& b) {
    const std::array both{placed(a), placed(b)};
    if (both[0].width != both[1].width) throw Error("these vectors differ in length");
    return {each(Op::dot, {as_point(both[0]), as_point(both[1])}).place, 1};
}

Term ProgramWriter::arithmetic(std::string_view sign, const Term& left, const Term& right) {
    static const std::map<std::string_view, Op> signs{{"+", Op::add},      {"-", Op::subtract},
                                                      {"*", Op::multiply}, {"/", Op::divide},
                                                      {"%", Op::modulo},   {"^", Op::power}};
    if (const auto found = signs.find(sign); found != signs.end()) return each(found->second, {left, right});
    if (sign == "and") return select(left, right, number(0));
    if (sign == "or") return select(left, number(1), right);
    if (sign == "==") return {each(Op::equal, {as_point(left), as_point(right)}).place, 1};
    if (sign == "!=") return select(arithmetic("==", left, right), number(0), number(1));
    const Term truth = each(sign.size() == 2 ? Op::less_equal : Op::less,
                            sign[0] == '<' ? std::vector{left, right} : std::vector{right, left});
    if (truth.width > 1) throw Error("only numbers can be compared by size").hint("`step` compares vectors");
    return truth;
}

std::optional<Term> ProgramWriter::call_on_vectors(const std::string& name,
                                                   const std::vector<Term>& arguments) {
    static const std::map<std::string, Op> noises{{"noise", Op::noise},
                                                  {"value_noise", Op::value_noise},
                                                  {"gradient_value_noise", Op::gradient_value_noise},
                                                  {"sparse_noise", Op::sparse_noise},
                                                  {"cell_noise", Op::cell_noise}};
    const Term& first = arguments[0];
    const auto second_or = [&](double usual) { return arguments.size() > 1 ? arguments[1] : number(usual); };
    if (const auto found = noises.find(name); found != noises.end())
        return Term{each(found->second, {as_point(arguments.size() > 1 ? join(arguments) : first)}).place, 1};
    if (name == "fractal_noise")
        return Term{each(Op::fractal_noise, {as_point(first), second_or(4)}).place, 1};
    if (name == "checker") {
        const Term blur = placed(second_or(0));
        return Term{each(Op::checker, {as_point(first), blur.width > 1 ? as_point(blur) : blur}).place, 1};
    }
    if (name == "dot") return dot(first, arguments[1]);
    if (name == "cross") return each(Op::cross, {as_point(first), as_point(arguments[1])});
    if (name == "length") return each(Op::sqrt, {dot(first, first)});
    if (name == "distance") return call("length", {each(Op::subtract, arguments)});
    if (name == "normalize") return each(Op::divide, {first, each(Op::sqrt, {dot(first, first)})});
    return std::nullopt;
}

std::optional<Term> ProgramWriter::call(const std::string& name, const std::vector<Term>& arguments) {
    static const std::map<std::string, Op> direct{
        {"abs", Op::abs},     {"sign", Op::sign},   {"floor", Op::floor},     {"ceil", Op::ceil},
        {"fract", Op::fract}, {"sqrt", Op::sqrt},   {"pow", Op::power},       {"exp", Op::exp},
        {"log", Op::log},     {"log10", Op::log10}, {"sin", Op::sin},         {"cos", Op::cos},
        {"tan", Op::tan},     {"asin", Op::asin},   {"acos", Op::acos},       {"atan", Op::atan},
        {"atan2", Op::atan2}, {"tanh", Op::tanh},   {"step", Op::less_equal}, {"smoothstep", Op::smoothstep},
        {"lerp", Op::lerp}};
    if (arguments.empty()) return std::nullopt;
    if (const auto found = direct.find(name); found != direct.end()) return each(found->second, arguments);
    const Term& first = arguments[0];
    if (name == "radians" || name == "degrees")
        return each(name == "radians" ? Op::multiply : Op::divide, {first, number(std::numbers::pi / 180)});
    if (name == "clamp") return each(Op::min, {each(Op::max, {first, arguments[1]}), arguments[2]});
    if (name == "hypot")
        return each(Op::sqrt, {each(Op::add, {each(Op::multiply, {first, first}),
                                              each(Op::multiply, {arguments[1], arguments[1]})})});
    if (name == "round") {
        if (arguments.size() == 1) return each(Op::round, arguments);
        const Term scale = each(Op::power, {number(10), arguments[1]});
        return each(Op::divide, {each(Op::round, {each(Op::multiply, {first, scale})}), scale});
    }
    if (name != "min" && name != "max") return call_on_vectors(name, arguments);
    std::vector<Term> items = arguments.size() > 1 ? arguments : std::vector{part(first, 0), part(first, 1)};
    if (arguments.size() == 1 && placed(first).width == 3) items.push_back(part(first, 2));
    for (std::size_t i = 1; i < items.size(); ++i)
        items[0] = each(name == "min" ? Op::min : Op::max, {items[0], items[i]});
    return items[0];
}

}  // namespace oscar
