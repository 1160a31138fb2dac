#include "classes/materials/surface_compiler.hpp"

#include <list>

#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "classes/common/block_syntax.hpp"
#include "classes/formula/expression_compiler.hpp"
#include "classes/materials/patterns.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "geometry/store/geometry_store.hpp"

// A surface becomes steps with no jumps: functions are inlined, loops are unrolled, and both sides of an `if`
// are evaluated, with each assignment choosing between its new value and its old one.

namespace oscar::classes {

namespace {

using Input = SurfaceProgram::Input;

const std::vector<std::string>& input_names() {
    static const std::vector<std::string> names{
        "position", "normal",  "uv",    "value",     "world_position", "world_normal", "pixel",
        "color",    "opacity", "metal", "roughness", "emission",       "height"};
    return names;
}

const parser::Node& tree_of(Pattern pattern) {
    static const std::vector<parser::Node> trees = [] {
        std::vector<parser::Node> all(names_of(Pattern()).size());
        for (std::size_t i = 1; i < all.size(); ++i) all[i] = parse_block(text_of(static_cast<Pattern>(i)));
        return all;
    }();
    return trees[static_cast<std::size_t>(pattern)];
}

class SurfaceCompiler final : ExpressionCompiler {
public:
    explicit SurfaceCompiler(const SurfaceMaterial& material)
        : ExpressionCompiler(FormulaDialect::surface, SurfaceProgram::inputs_only()),
          director_(material.director()),
          material_(material) {
        for (Formula::Index i = 0; i < Input::input_count; ++i)
            point_[i] = {i, SurfaceProgram::input_widths[i]};
    }

    std::optional<SurfaceProgram> compile(bool with_texture) {
        const Term at{.is_point = true};
        if (with_texture && material_.texture())
            point_[Input::color] =
                out.elementwise(Op::multiply, {point_[Input::color], sample_texture(*material_.texture())});
        if (material_.pattern() != Pattern::none)
            take_result(inline_tree(tree_of(material_.pattern()), {}, pattern_arguments()));
        if (material_.bump_map()) point_[Input::height] = out.part(sample_texture(*material_.bump_map()), 1);
        if (const Block* block = material_.surface().as<Block>()) {
            try {
                take_result(inline_block(*block, const_cast<SurfaceMaterial*>(&material_), {at}));
            } catch (Error& error) {
                error.locate_if_unknown(SourceSpan{block->code->source, block->code->text}.locate());
                throw;
            }
        } else if (out.formula.steps.size() == Input::input_count) {
            return std::nullopt;
        }
        SurfaceProgram program{std::move(out.formula)};
        std::ranges::transform(point_, program.results.begin(), &Term::index);
        program.formula.seed = director_.noise_seed();
        return program;
    }

private:
    /// A block or a function that is being inlined.
    struct Frame {
        const Block* block = nullptr;  ///< Null for a pattern.
        Value self;
        std::vector<std::pair<std::string, Term>> locals;
        std::optional<Term> result;
        std::optional<Term> has_returned;
        std::optional<Term> caller_mask;
    };

    SourceSpan span_of(const parser::Node& node) const override {
        if (frame_->block == nullptr) return {};
        const Code& code = *frame_->block->code;
        return {code.source, {code.text.begin + node.span.begin, code.text.begin + node.span.end}};
    }

    Term picture(const std::string& path, const Term& coordinates, const Term& blur) {
        geometry::FileShapes& files = *director_.service<geometry::GeometryStore>().file_shapes;
        return out.picture({path, files.texture_hash(path)}, coordinates, blur);
    }

    Term sample_texture(const FileName& file) {
        const Vec2 repeats = material_.repeats();
        return picture(
            file.path, out.elementwise(Op::multiply, {point_[Input::uv], out.vector({repeats, 0}, 2)}),
            out.elementwise(Op::multiply, {point_[Input::pixel],
                                           out.number(std::sqrt(std::abs(repeats.x * repeats.y)) / 2)}));
    }

    std::vector<Term> pattern_arguments() {
        const Mat3 axes = glm::mat3_cast(rotation_between({0, 1, 0}, material_.pattern_axis().unit));
        const auto rotated = [&](const Term& vector) {
            if (axes == Mat3(1)) return vector;
            const auto along = [&](int axis) {
                return Term{out.elementwise(Op::dot, {vector, out.vector(axes[axis])}).index, 1};
            };
            return out.join(std::array{along(0), along(1), along(2)});
        };
        const Term size = out.number(material_.pattern_size());
        const std::optional<Color>& other = material_.pattern_color();
        return {{.is_point = true},
                out.elementwise(Op::divide, {rotated(point_[Input::position]), size}),
                rotated(point_[Input::normal]),
                out.elementwise(Op::divide, {point_[Input::pixel], size}),
                other ? out.vector(other->rgb)
                      : out.elementwise(Op::multiply, {point_[Input::color], out.number(0.68)})};
    }

    /// A value that the surface returns is its colour.
    void take_result(const Term& result) {
        if (result.width > 0 || !result.constant.is_nil()) set_input(Input::color, result);
    }

    /// A term for a script's value, which is rooted to survive any script code that a later query runs.
    Term rooted_constant(const Value& value) {
        roots_.emplace_back(director_.heap, value);
        return {.constant = resolved(value)};
    }

    Term inline_block(const Block& block, const Value& self, const std::vector<Term>& arguments) {
        Code& code = *block.code;
        if (code.text.end == 0) throw Error("a surface cannot call this");
        if (arguments.size() != code.parameters)
            throw Error(code.name + " takes " + counted(code.parameters, "argument"));
        return inline_tree(syntax_of(code), {&block, self}, arguments);
    }

    Term inline_tree(const parser::Node& tree, Frame frame, const std::vector<Term>& arguments) {
        constexpr int max_depth = 16;
        if (depth_ >= max_depth) throw Error("a function in a surface cannot call itself");
        const parser::Node& body = tree.children.back();
        for (std::size_t i = 0; i < arguments.size(); ++i)
            frame.locals.emplace_back(tree[tree.children.size() - 2][i].text, arguments[i]);
        frame.caller_mask = frame_ != nullptr ? execution_mask(true) : std::nullopt;
        const ScopedValue deeper(depth_, depth_ + 1);
        const ScopedValue inside(frame_, &frame);
        const ScopedValue unconditionally(condition_, std::optional<Term>());
        if (body.kind != parser::Syntax::body) return expression(body);
        statement(body);
        return frame.result.value_or(Term());
    }

    std::optional<Term> logical_and(const std::optional<Term>& a, const std::optional<Term>& b) {
        return a && b ? out.binary("and", *a, *b) : (a ? a : b);
    }

    /// The condition under which the present statement runs. Nothing if it always does.
    std::optional<Term> execution_mask(bool with_callers) {
        return logical_and(logical_and(condition_, frame_->has_returned
                                                       ? std::optional(out.logical_not(*frame_->has_returned))
                                                       : std::nullopt),
                           with_callers ? frame_->caller_mask : std::nullopt);
    }

    void set_input(Input input, const Term& value) {
        const Term given = out.emitted(value);
        if (given.width > 1 && given.width != SurfaceProgram::input_widths[input])
            throw Error("`" + input_names()[input] + "` wants " +
                        (input == Input::color ? "a colour" : "one number"));
        const std::optional<Term> when = frame_ != nullptr ? execution_mask(true) : std::nullopt;
        point_[input] = {(when ? out.select(*when, given, point_[input]) : given).index,
                         SurfaceProgram::input_widths[input]};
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

    void assign(const parser::Node& receiver, const parser::Node& message) {
        const std::string& sign = message.text;
        const std::vector<parser::Node>& path = message[0].children;
        const bool is_member = receiver.kind == parser::Syntax::member && path.empty();
        const bool is_of_point =
            (is_member || path.size() == 1) && expression(is_member ? receiver[0] : receiver).is_point;
        const bool is_local =
            receiver.kind == parser::Syntax::name && path.empty() && local(receiver.text) != nullptr;
        if (std::string_view("=+-*/^").find(sign) == std::string_view::npos || (!is_of_point && !is_local))
            throw Error("a surface can change only its own variables and its point, each as a whole");
        const Term given = expression(message[1]);
        const auto after = [&](const Term& before) {
            return sign == "=" ? given : out.binary(sign, before, given);
        };
        if (is_local) {
            Term& variable = *local(receiver.text);
            const std::optional<Term> when = execution_mask(false);
            variable = when ? out.select(*when, after(variable), variable) : after(variable);
            return;
        }
        const Input input = input_named((is_member ? receiver[1] : path[0]).text);
        if (input < Input::color)
            throw Error("a surface cannot change `" + input_names()[input] + "`")
                .hint("to shape it, set `height`, and give the material a `bump` or a `displacement`");
        set_input(input, after(point_[input]));
    }

    void compile_return(const parser::Node& node) {
        const std::optional<Term> when = execution_mask(false);
        if (!node.children.empty()) {
            const Term value = expression(node[0]);
            // A surface that returns a colour at some points keeps its own at the others.
            const std::optional<Term> otherwise =
                frame_->result || depth_ > 1 ? frame_->result : point_[Input::color];
            frame_->result = when && otherwise ? out.select(*when, value, *otherwise) : value;
        }
        const Term here = condition_ ? *condition_ : out.number(1);
        frame_->has_returned = frame_->has_returned ? out.binary("or", *frame_->has_returned, here) : here;
    }

    void compile_if(const parser::Node& node) {
        const Term truth = out.emitted(expression(node[0]));
        for (std::size_t side = 1; side < node.children.size(); ++side) {
            const ScopedValue narrower(condition_,
                                       logical_and(condition_, side == 1 ? truth : out.logical_not(truth)));
            statement(node[side]);
        }
    }

    void compile_for(const parser::Node& node) {
        const Term list = expression(node[1]);
        if (list.width > 0) throw Error("a loop in a surface must go through the same values at every point");
        for (const Value& item : items_of(list.constant, "`for`")) {
            frame_->locals.emplace_back(node[0].text, Term{.constant = item});
            statement(node[2]);
            frame_->locals.pop_back();
        }
    }

    void statement(const parser::Node& node) {
        const std::size_t locals = frame_->locals.size();
        try {
            switch (node.kind) {
                case parser::Syntax::body:
                    for (const parser::Node& child : node.children) statement(child);
                    frame_->locals.resize(locals);
                    break;
                case parser::Syntax::let:
                    frame_->locals.emplace_back(node[0].text, expression(node[1]));
                    break;
                case parser::Syntax::if_statement: compile_if(node); break;
                case parser::Syntax::for_loop: compile_for(node); break;
                case parser::Syntax::return_statement: compile_return(node); break;
                case parser::Syntax::call: expression(node); break;
                case parser::Syntax::send:
                    for (const parser::Node& message : std::span(node.children).subspan(1))
                        assign(node[0], message);
                    break;
                default:
                    throw Error("a surface cannot do this")
                        .hint("it can have `let`, `if`, `for`, `return` and assignments");
            }
        } catch (Error& error) {
            error.locate_if_unknown(span_of(node).locate());
            throw;
        }
    }

    std::optional<Term> find_in_scope(const std::string& name) {
        if (const Term* own = local(name)) return *own;
        if (name == "self") return Term{.constant = frame_->self};
        for (std::size_t i = 0; frame_->block != nullptr && i < frame_->block->captures.size(); ++i) {
            if (frame_->block->code->captures[i].name == name)
                return rooted_constant(frame_->block->captures[i]->value());
        }
        return std::nullopt;
    }

    Term name(const std::string& text) override {
        if (const std::optional<Term> found = find_in_scope(text)) return *found;
        const Global& global = director_.globals[text];
        if (!global.is_known()) throw global.unknown();
        return rooted_constant(global.value());
    }

    Term literal(const parser::Node& node) override {
        if (node.kind == parser::Syntax::text) return rooted_constant(director_.heap.text(node.text));
        return {.constant = node.text == "nil" ? Value() : Value::boolean(node.text == "true")};
    }

    Term list(std::vector<Term> items) override {
        const auto values = values_of(items);
        return values ? rooted_constant(director_.heap.list(*values)) : out.join(items);
    }

    Term member(const parser::Node& owner, const std::string& name) override {
        const Term whole = expression(owner);
        if (whole.is_point) return point_[input_named(name)];
        if (whole.constant.is(Type::object))
            return rooted_constant(director_.send(whole.constant, name + "?"));
        const std::size_t axis = std::string_view("xyzrgb").find(name);
        if (name.size() != 1 || axis == std::string_view::npos)
            throw Error("a vector has `x`, `y` and `z`, but no `" + name + "`");
        return out.part(whole, static_cast<int>(axis % 3));
    }

    Term look_up(const Term& whole, const Term& index) {
        const List* list = whole.constant.as<List>();
        if (list == nullptr || list->items.empty() || index.width > 1)
            throw Error(
                "in a surface, an index that varies must be one number, and its list the same everywhere");
        return out.look_up(out.items_of(whole), index);
    }

    Term element(const parser::Node& owner, const parser::Node& subscript) override {
        const Term whole = expression(owner);
        const Term index = expression(subscript);
        if (index.width > 0) return look_up(whole, index);
        const int item_index = from_value<int>(index.constant, "an index");
        const List* list = whole.constant.as<List>();
        if (list == nullptr) return out.part(whole, item_index);
        if (item_index < 0 || item_index >= std::ssize(list->items))
            throw Error("this list has only " + counted(list->items.size(), "item"));
        return {.constant = list->items[item_index]};
    }

    /// The terms' values, or nothing unless all are constant.
    static std::optional<std::vector<Value>> values_of(const std::vector<Term>& terms) {
        std::vector<Value> values(terms.size());
        std::ranges::transform(terms, values.begin(), &Term::constant);
        return std::ranges::any_of(terms, [](const Term& one) { return one.width > 0 || one.is_point; })
                   ? std::nullopt
                   : std::optional(values);
    }

    Term call_built_in(const std::string& name, const NativeFunction& function,
                       const std::vector<Term>& arguments) {
        if (arguments.size() < function.min_arguments || arguments.size() > function.max_arguments)
            throw Error(std::string("this is called as `") + function.signature + "`");
        if (const auto values = values_of(arguments); values && (name == "range" || name == "count"))
            return rooted_constant(function.run(director_, *values));
        if (const std::optional<Term> result = out.call(name, arguments)) return *result;
        throw Error("a surface cannot call `" + name + "`")
            .hint(name.starts_with("random") ? "use `noise` or `value_noise`"
                                             : "it can use the functions of numbers and vectors, and noise");
    }

    Term call(const parser::Node& callee, const std::vector<Term>& arguments) override {
        const std::string& called = callee.text;
        // A pattern's functions are the built-in ones, whatever a script has defined.
        if (frame_->block == nullptr) return out.call(called, arguments).value();
        const bool is_name = callee.kind == parser::Syntax::name;
        const Block* block =
            (is_name ? find_in_scope(called).value_or(Term()) : expression(callee)).constant.as<Block>();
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
            arguments.size() >= 2 && arguments.size() <= 3 ? arguments[0].constant.as<Text>() : nullptr;
        if (name == nullptr) throw Error("this is called as `picture(file, place, blur)`");
        const std::string path = director_.resolve_file(
            std::string(name->text),
            name->literal.source ? name->literal : SourceSpan{frame_->block->code->source});
        director_.service<geometry::GeometryStore>().file_shapes->open_texture(path);
        return picture(path, arguments[1], arguments.size() > 2 ? arguments[2] : out.number(0));
    }

    Error unsupported() const override {
        return Error("a surface cannot work this out")
            .hint("work it out in a slot or a variable, and read that");
    }

    Director& director_;
    const SurfaceMaterial& material_;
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

}  // namespace oscar::classes
