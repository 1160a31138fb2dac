#include "classes/materials/surface_compiler.hpp"

#include <list>

#include "base/numbers.hpp"
#include "base/temporarily.hpp"
#include "base/text.hpp"
#include "classes/materials/patterns.hpp"
#include "classes/materials/program_writer.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "parser/parser.hpp"
#include "stage/production.hpp"

// A surface becomes steps with no jumps: functions and loops are written out, and both sides of an `if` are
// worked out, with each assignment choosing between its new value and its old one.

namespace oscar {

namespace {

using Term = SurfaceTerm;
using Op = SurfaceProgram::Op;
using Input = SurfaceProgram::Input;

const std::vector<std::string>& input_names() {
    static const std::vector<std::string> names{
        "position", "normal",  "uv",    "value",     "world_position", "world_normal", "pixel",
        "color",    "opacity", "metal", "roughness", "emission",       "height"};
    return names;
}
constexpr std::array<int, Input::input_count> input_widths{3, 3, 2, 1, 3, 3, 1, 3, 1, 1, 1, 1, 1};

/// The block or function that is this text. Its spans count from the text's start.
const Node& tree_of(const std::string& text) {
    static thread_local std::map<std::string, Node> trees;
    if (const auto known = trees.find(text); known != trees.end()) return known->second;
    const auto source = std::make_shared<Source>(Source{"<surface>", text});
    return trees[text] = text.starts_with("function") ? parse_script(source)[0] : parse_expression(source);
}

class SurfaceCompiler {
public:
    explicit SurfaceCompiler(const SurfaceMaterial& material)
        : director_(material.director()), material_(material) {
        for (SurfaceProgram::Index i = 0; i < Input::input_count; ++i) point_[i] = {i, input_widths[i]};
    }

    std::optional<SurfaceProgram> compile(bool with_texture) {
        const Term at{.is_point = true};
        if (with_texture && material_.texture())
            point_[Input::color] = out_.each(Op::multiply, {point_[Input::color], lay(*material_.texture())});
        if (material_.pattern() != Pattern::none)
            take_result(inline_text(text_of(material_.pattern()), {}, pattern_arguments()));
        if (material_.bump_map()) point_[Input::height] = out_.part(lay(*material_.bump_map()), 1);
        if (const Block* block = material_.surface().as<Block>()) {
            const Place place{block->code->source, block->code->text};
            placing_errors(place, [&] {
                return take_result(inline_block(*block, const_cast<SurfaceMaterial*>(&material_), {at}));
            });
        } else if (out_.program.steps.empty()) {
            return std::nullopt;
        }
        std::ranges::transform(point_, out_.program.results.begin(), &Term::place);
        out_.program.seed = director_.noise_seed();
        return std::move(out_.program);
    }

private:
    /// A block or a function that is being written out.
    struct Frame {
        const Block* block = nullptr;  ///< Null for a pattern.
        Value self;
        std::vector<std::pair<std::string, Term>> locals;
        std::optional<Term> result;
        std::optional<Term> has_returned;
        std::optional<Term> caller_is_live;
    };

    static Term placing_errors(const Place& place, const std::function<Term()>& work) {
        try {
            return work();
        } catch (Error& error) {
            if (!error.location.known() && place.source) error.location = place.locate();
            throw;
        }
    }

    Term in_node(const Node& node, const std::function<Term()>& work) {
        if (frame_->block == nullptr) return work();
        const Code& code = *frame_->block->code;
        return placing_errors(
            {code.source, {code.text.begin + node.span.begin, code.text.begin + node.span.end}}, work);
    }

    Term picture(const std::string& path, const Term& place, const Term& blur) {
        FileShapes& files = *director_.service<Production>().geometry.file_shapes;
        return out_.picture({path, files.texture_hash(path)}, place, blur);
    }

    Term lay(const FileName& file) {
        const Vec2 repeats = material_.repeats();
        return picture(
            file.path, out_.each(Op::multiply, {point_[Input::uv], out_.vector({repeats, 0}, 2)}),
            out_.each(Op::multiply,
                      {point_[Input::pixel], out_.number(std::sqrt(std::abs(repeats.x * repeats.y)) / 2)}));
    }

    std::vector<Term> pattern_arguments() {
        const Mat3 axes = glm::mat3_cast(rotation_between({0, 1, 0}, material_.pattern_axis().unit));
        const auto turned = [&](const Term& vector) {
            if (axes == Mat3(1)) return vector;
            const auto along = [&](int axis) {
                return Term{out_.each(Op::dot, {vector, out_.vector(axes[axis])}).place, 1};
            };
            return out_.join(std::array{along(0), along(1), along(2)});
        };
        const Term size = out_.number(material_.pattern_size());
        const std::optional<Color>& other = material_.pattern_color();
        return {{.is_point = true},
                out_.each(Op::divide, {turned(point_[Input::position]), size}),
                turned(point_[Input::normal]),
                out_.each(Op::divide, {point_[Input::pixel], size}),
                other ? out_.vector(other->rgb)
                      : out_.each(Op::multiply, {point_[Input::color], out_.number(0.68)})};
    }

    /// A surface that gives a value gives its colour.
    Term take_result(const Term& result) {
        if (result.width > 0 || !result.known.is_nil()) set_input(Input::color, result);
        return {};
    }

    /// A value of the script's, which must outlive any script code that a later query runs.
    Term outside(const Value& value) {
        roots_.emplace_back(director_.heap, value);
        return {.known = resolved(value)};
    }

    Term inline_block(const Block& block, const Value& self, const std::vector<Term>& arguments) {
        const Code& code = *block.code;
        if (code.text.end == 0) throw Error("a surface cannot call this");
        if (arguments.size() != code.parameters)
            throw Error(code.name + " takes " + counted(code.parameters, "argument"));
        return inline_text(code.source->text.substr(code.text.begin, code.text.end - code.text.begin),
                           {&block, self}, arguments);
    }

    Term inline_text(const std::string& text, Frame frame, const std::vector<Term>& arguments) {
        constexpr int deepest = 16;
        if (depth_ >= deepest) throw Error("a function in a surface cannot call itself");
        const Node& tree = tree_of(text);
        const Node& body = tree.children.back();
        for (std::size_t i = 0; i < arguments.size(); ++i)
            frame.locals.emplace_back(tree[tree.children.size() - 2][i].text, arguments[i]);
        frame.caller_is_live = frame_ != nullptr ? live(true) : std::nullopt;
        const Temporarily deeper(depth_, depth_ + 1);
        const Temporarily inside(frame_, &frame);
        const Temporarily unconditionally(condition_, std::optional<Term>());
        if (body.kind != Syntax::body) return expression(body);
        statement(body);
        return frame.result.value_or(Term());
    }

    std::optional<Term> both(const std::optional<Term>& a, const std::optional<Term>& b) {
        return a && b ? out_.arithmetic("and", *a, *b) : (a ? a : b);
    }
    Term negated(const Term& truth) { return out_.select(truth, out_.number(0), out_.number(1)); }

    /// Whether the present statement is carried out. Nothing if it always is.
    std::optional<Term> live(bool with_callers) {
        return both(both(condition_,
                         frame_->has_returned ? std::optional(negated(*frame_->has_returned)) : std::nullopt),
                    with_callers ? frame_->caller_is_live : std::nullopt);
    }

    void set_input(Input input, const Term& value) {
        const Term given = out_.placed(value);
        if (given.width > 1 && given.width != input_widths[input])
            throw Error("`" + input_names()[input] + "` wants " +
                        (input == Input::color ? "a colour" : "one number"));
        const std::optional<Term> when = frame_ != nullptr ? live(true) : std::nullopt;
        point_[input] = {(when ? out_.select(*when, given, point_[input]) : given).place,
                         input_widths[input]};
    }

    static Input input_named(const std::string& name) {
        const auto found = std::ranges::find(input_names(), name);
        if (found == input_names().end())
            throw Error("a point has no `" + name + "`")
                .hint(did_you_mean(name, input_names()))
                .hint("it has " + joined(input_names()));
        return static_cast<Input>(found - input_names().begin());
    }

    Term* local(const std::string& name) const {
        const auto found = std::ranges::find(frame_->locals.rbegin(), frame_->locals.rend(), name,
                                             &std::pair<std::string, Term>::first);
        return found != frame_->locals.rend() ? &found->second : nullptr;
    }

    void assign(const Node& receiver, const Node& message) {
        const std::string& sign = message.text;
        const std::vector<Node>& path = message[0].children;
        const bool is_member = receiver.kind == Syntax::member && path.empty();
        const bool is_of_point =
            (is_member || path.size() == 1) && expression(is_member ? receiver[0] : receiver).is_point;
        const bool is_local =
            receiver.kind == Syntax::name && path.empty() && local(receiver.text) != nullptr;
        if (std::string_view("=+-*/^").find(sign) == std::string_view::npos || (!is_of_point && !is_local))
            throw Error("a surface can change only its own variables and its point, each as a whole");
        const Term given = expression(message[1]);
        const auto after = [&](const Term& before) {
            return sign == "=" ? given : out_.arithmetic(sign, before, given);
        };
        if (is_local) {
            Term& variable = *local(receiver.text);
            const std::optional<Term> when = live(false);
            variable = when ? out_.select(*when, after(variable), variable) : after(variable);
            return;
        }
        const Input input = input_named((is_member ? receiver[1] : path[0]).text);
        if (input < Input::color)
            throw Error("a surface cannot change `" + input_names()[input] + "`")
                .hint("to shape it, set `height`, and give the material a `bump` or a `displacement`");
        set_input(input, after(point_[input]));
    }

    void give_back(const Node& node) {
        const std::optional<Term> when = live(false);
        if (!node.children.empty()) {
            const Term value = expression(node[0]);
            // A surface that returns a colour at some points keeps its own at the others.
            const std::optional<Term> otherwise =
                frame_->result || depth_ > 1 ? frame_->result : point_[Input::color];
            frame_->result = when && otherwise ? out_.select(*when, value, *otherwise) : value;
        }
        const Term here = condition_ ? *condition_ : out_.number(1);
        frame_->has_returned =
            frame_->has_returned ? out_.arithmetic("or", *frame_->has_returned, here) : here;
    }

    void branch(const Node& node) {
        const Term truth = out_.placed(expression(node[0]));
        for (std::size_t side = 1; side < node.children.size(); ++side) {
            const Temporarily narrower(condition_, both(condition_, side == 1 ? truth : negated(truth)));
            statement(node[side]);
        }
    }

    void loop(const Node& node) {
        const Term list = expression(node[1]);
        if (list.width > 0) throw Error("a loop in a surface must go through the same values at every point");
        for (const Value& item : items_of(list.known, "`for`")) {
            frame_->locals.emplace_back(node[0].text, Term{.known = item});
            statement(node[2]);
            frame_->locals.pop_back();
        }
    }

    void statement(const Node& node) {
        in_node(node, [&] {
            const std::size_t locals = frame_->locals.size();
            switch (node.kind) {
                case Syntax::body:
                    for (const Node& child : node.children) statement(child);
                    frame_->locals.resize(locals);
                    break;
                case Syntax::let: frame_->locals.emplace_back(node[0].text, expression(node[1])); break;
                case Syntax::if_statement: branch(node); break;
                case Syntax::for_loop: loop(node); break;
                case Syntax::return_statement: give_back(node); break;
                case Syntax::call: expression(node); break;
                case Syntax::send:
                    for (const Node& message : std::span(node.children).subspan(1)) assign(node[0], message);
                    break;
                default:
                    throw Error("a surface cannot do this")
                        .hint("it can have `let`, `if`, `for`, `return` and assignments");
            }
            return Term();
        });
    }

    std::optional<Term> nearby(const std::string& name) {
        if (const Term* own = local(name)) return *own;
        if (name == "self") return Term{.known = frame_->self};
        for (std::size_t i = 0; frame_->block != nullptr && i < frame_->block->captures.size(); ++i) {
            if (frame_->block->code->captures[i].name == name)
                return outside(frame_->block->captures[i]->value());
        }
        return std::nullopt;
    }

    Term name(const std::string& text) {
        if (const std::optional<Term> found = nearby(text)) return *found;
        const Global& global = director_.globals[text];
        if (!global.is_known()) throw global.unknown();
        return outside(global.value());
    }

    Term member(const Term& whole, const std::string& name) {
        if (whole.is_point) return point_[input_named(name)];
        if (whole.known.is(Type::object)) return outside(director_.send(whole.known, name + "?"));
        const std::size_t axis = std::string_view("xyzrgb").find(name);
        if (name.size() != 1 || axis == std::string_view::npos)
            throw Error("a vector has `x`, `y` and `z`, but no `" + name + "`");
        return out_.part(whole, static_cast<int>(axis % 3));
    }

    /// An index beyond either end gives the item there.
    Term look_up(const Value& whole, const Term& index) {
        const List* list = whole.as<List>();
        if (list == nullptr || list->items.empty() || index.width > 1)
            throw Error(
                "in a surface, an index that varies must be one number, and its list the same everywhere");
        Term found{.known = list->items[0]};
        for (std::size_t i = 1; i < list->items.size(); ++i)
            found = out_.select(out_.arithmetic(">=", index, out_.number(static_cast<double>(i))),
                                {.known = list->items[i]}, found);
        return found;
    }

    Term element(const Term& whole, const Term& index) {
        if (index.width > 0) return look_up(whole.known, index);
        const int place = from_value<int>(index.known, "an index");
        const List* list = whole.known.as<List>();
        if (list == nullptr) return out_.part(whole, place);
        if (place < 0 || place >= std::ssize(list->items))
            throw Error("this list has only " + counted(list->items.size(), "item"));
        return {.known = list->items[place]};
    }

    std::vector<Term> expressions(std::span<const Node> nodes) {
        std::vector<Term> terms(nodes.size());
        std::ranges::transform(nodes, terms.begin(), [&](const Node& node) { return expression(node); });
        return terms;
    }

    /// Nothing unless they are the same at every point.
    static std::optional<std::vector<Value>> values_of(const std::vector<Term>& terms) {
        std::vector<Value> values(terms.size());
        std::ranges::transform(terms, values.begin(), &Term::known);
        return std::ranges::any_of(terms, [](const Term& one) { return one.width > 0 || one.is_point; })
                   ? std::nullopt
                   : std::optional(values);
    }

    Term call_built_in(const std::string& name, const NativeFunction& function,
                       const std::vector<Term>& arguments) {
        if (arguments.size() < function.least_arguments || arguments.size() > function.most_arguments)
            throw Error(std::string("this is called as `") + function.signature + "`");
        if (const auto values = values_of(arguments); values && (name == "range" || name == "count"))
            return outside(function.run(director_, *values));
        if (const std::optional<Term> result = out_.call(name, arguments)) return *result;
        throw Error("a surface cannot call `" + name + "`")
            .hint(name.starts_with("random") ? "use `noise` or `value_noise`"
                                             : "it can use the functions of numbers and vectors, and noise");
    }

    Term call(const Node& node) {
        const std::vector<Term> arguments = expressions(std::span(node.children).subspan(1));
        const std::string& called = node[0].text;
        // A pattern's functions are the built-in ones, whatever a script has defined.
        if (frame_->block == nullptr) return out_.call(called, arguments).value();
        const bool is_name = node[0].kind == Syntax::name;
        const Block* block =
            (is_name ? nearby(called).value_or(Term()) : expression(node[0])).known.as<Block>();
        if (block == nullptr && is_name) {
            const Global& global = director_.globals[called];
            block = global.value().is(Type::block) ? global.value().as<Block>() : global.function;
            if (block == nullptr && called == "picture") return picture_call(arguments);
            if (block == nullptr) throw global.unknown_function();
        }
        if (block == nullptr) throw Error("this cannot be called");
        if (block->native == nullptr) return inline_block(*block, block->self, arguments);
        const std::string signature = block->native->signature;
        return call_built_in(signature.substr(0, signature.find('(')), *block->native, arguments);
    }

    Term picture_call(const std::vector<Term>& arguments) {
        const Text* name =
            arguments.size() >= 2 && arguments.size() <= 3 ? arguments[0].known.as<Text>() : nullptr;
        if (name == nullptr) throw Error("this is called as `picture(file, place, blur)`");
        const std::string path =
            director_.resolve_file(std::string(name->text),
                                   name->literal.source ? name->literal : Place{frame_->block->code->source});
        director_.service<Production>().geometry.file_shapes->open_texture(path);
        return picture(path, arguments[1], arguments.size() > 2 ? arguments[2] : out_.number(0));
    }

    Term binary(const std::string& sign, const std::vector<Term>& sides) {
        // What is the same everywhere stays a value, so that it can count a loop.
        if (sides[0].known.is_number() && sides[1].known.is_number() &&
            (sign == "+" || sign == "-" || sign == "*" || (sign == "/" && sides[1].known.number() != 0)))
            return {.known = arithmetic(director_.heap, sign[0], sides[0].known, sides[1].known)};
        return out_.arithmetic(sign, sides[0], sides[1]);
    }

    Term expression(const Node& node) {
        return in_node(node, [&]() -> Term {
            switch (node.kind) {
                case Syntax::number: return {.known = parse_number(node.text).value_or(0)};
                case Syntax::text: return outside(director_.heap.text(node.text));
                case Syntax::constant:
                    return {.known = node.text == "nil" ? Value() : Value::boolean(node.text == "true")};
                case Syntax::name: return name(node.text);
                case Syntax::group: return expression(node[0]);
                case Syntax::list: {
                    const std::vector<Term> items = expressions(node.children);
                    const auto values = values_of(items);
                    return values ? outside(director_.heap.list(*values)) : out_.join(items);
                }
                case Syntax::unary:
                    return node.text == "not" ? negated(expression(node[0]))
                                              : binary(node.text, {{.known = 0.0}, expression(node[0])});
                case Syntax::binary: return binary(node.text, expressions(node.children));
                case Syntax::conditional: {
                    const std::vector<Term> parts = expressions(node.children);
                    return out_.select(parts[0], parts[1], parts[2]);
                }
                case Syntax::member: return member(expression(node[0]), node[1].text);
                case Syntax::index: {
                    const std::vector<Term> parts = expressions(node.children);
                    return element(parts[0], parts[1]);
                }
                case Syntax::call: return call(node);
                default:
                    throw Error("a surface cannot work this out")
                        .hint("work it out in a slot or a variable, and read that");
            }
        });
    }

    Director& director_;
    const SurfaceMaterial& material_;
    ProgramWriter out_;
    std::array<Term, Input::input_count> point_;
    std::list<Heap::Root> roots_;
    Frame* frame_ = nullptr;
    std::optional<Term> condition_;
    int depth_ = 0;
};

}  // namespace

std::optional<SurfaceProgram> compile_surface(const SurfaceMaterial& material, bool with_texture) {
    return SurfaceCompiler(material).compile(with_texture);
}

}  // namespace oscar
