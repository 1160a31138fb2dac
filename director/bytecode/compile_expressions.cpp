#include <algorithm>

#include "base/numbers.hpp"
#include "base/scoped_value.hpp"
#include "director/bytecode/code_generator.hpp"
#include "parser/lexical.hpp"

namespace oscar::inline director {
namespace {

/// The name at the start of `a.b.c`, if the node is nothing but names and dots.
const parser::Node* root_name(const parser::Node& node) {
    if (node.kind == parser::Syntax::member) return root_name(node[0]);
    return node.kind == parser::Syntax::name ? &node : nullptr;
}

/// Whether the expression could be a binding: it has no block and no setter. Sets `has_name` at any name.
bool could_be_bound(const parser::Node& node, bool& has_name) {
    has_name = has_name || node.kind == parser::Syntax::name;
    if (node.kind == parser::Syntax::block ||
        (node.kind == parser::Syntax::message && changes_slot(suffix_of(node.text[0]))))
        return false;
    return std::all_of(node.children.begin(), node.children.end(),
                       [&](const parser::Node& child) { return could_be_bound(child, has_name); });
}

bool is_super(const parser::Node& node) {
    return node.kind == parser::Syntax::name && node.text == "super";
}

bool is_component(const parser::Node& name) {
    return name.kind == parser::Syntax::name && (name.text == "x" || name.text == "y" || name.text == "z");
}

/// The object of which a receiver such as `a.b` or `a.b[i].x` names a slot, as it does before `= 1`.
/// Otherwise the receiver itself.
const parser::Node* owner_of_slot(const parser::Node& receiver, std::span<const parser::Node> messages) {
    const std::vector<parser::Node>& names = messages[0][0].children;
    const bool ends_in_component = receiver.kind == parser::Syntax::member && is_component(receiver[1]);
    const parser::Node* indexed = names.empty() && ends_in_component ? receiver.children.data() : &receiver;
    const bool may_set_element = messages.size() == 1 && changes_slot(suffix_of(messages[0].text[0])) &&
                                 (names.empty() || (names.size() == 1 && is_component(names[0])));
    if (may_set_element && indexed->kind == parser::Syntax::index) {
        while (indexed->kind == parser::Syntax::index) indexed = indexed->children.data();
        if (indexed->kind == parser::Syntax::member && !is_super((*indexed)[0]))
            return indexed->children.data();
    }
    const parser::Node* owner = &receiver;
    while (names.empty() && owner->kind == parser::Syntax::member) owner = owner->children.data();
    return owner;
}

std::optional<Op> comparison_for(const std::string& sign) {
    static const std::map<std::string, Op> comparisons{{"==", Op::equal},  {"!=", Op::not_equal},
                                                       {"<", Op::less},    {"<=", Op::less_equal},
                                                       {">", Op::greater}, {">=", Op::greater_equal}};
    const auto found = comparisons.find(sign);
    return found != comparisons.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

Value CodeGenerator::text(const parser::Node& node) {
    return target_.heap.make<Text>(node.text, node.kind == parser::Syntax::text
                                                  ? SourceSpan{out_.code.source, node.span}
                                                  : SourceSpan{});
}

std::uint32_t CodeGenerator::global(const parser::Node& name) {
    return target_.global_index(name.text);
}

// `target` is always the newest register, so whatever needs registers side by side can put them behind it.
void CodeGenerator::expression(const parser::Node& node, Register target) {
    const Scope scope(out_);
    switch (node.kind) {
        case parser::Syntax::number:
            return out_.emit_constant(node, target, parse_number(node.text).value_or(0));
        case parser::Syntax::text: return out_.emit_constant(node, target, text(node));
        case parser::Syntax::constant:
            return out_.emit_constant(node, target,
                                      node.text == "nil" ? Value() : Value::boolean(node.text == "true"));
        case parser::Syntax::name: return name(node, target);
        case parser::Syntax::group: return expression(node[0], target);
        case parser::Syntax::list: return list(node, target, false);
        case parser::Syntax::binary: return binary(node, target);
        case parser::Syntax::conditional: return conditional(node, target, false);
        case parser::Syntax::call:
            callee_and_arguments(node, target);
            out_.emit(node, Op::call, target, node.children.size() - 1);
            return;
        case parser::Syntax::send: return send(node[0], Nodes(node.children).subspan(1), target);
        case parser::Syntax::block: return block(node, "a block", node[0].children, node[1], target);
        case parser::Syntax::unary:
            out_.emit(node, node.text == "-" ? Op::negate : Op::logical_not, target, operand(node[0]));
            return;
        case parser::Syntax::member:
            expression(node[0], target);
            out_.reserve();
            return emit_send(node[1], target, {target_.symbols.intern(node[1].text), Suffix::query},
                             is_super(node[0]));
        default: {
            const Register sequence = operand(node[0]);
            out_.emit(node, Op::element, target, sequence, operand(node[1]));
        }
    }
}

Register CodeGenerator::operand(const parser::Node& node) {
    const auto variable = node.kind == parser::Syntax::name ? out_.find(node.text) : std::nullopt;
    if (variable && variable->storage == CodeWriter::Variable::Storage::in_register) return variable->index;
    const Register target = out_.reserve();
    expression(node, target);
    return target;
}

void CodeGenerator::argument(const parser::Node& node, Register target) {
    const Scope scope(out_);
    if (node.kind == parser::Syntax::group) return argument(node[0], target);
    if (node.kind == parser::Syntax::list) return list(node, target, true);
    if (node.kind == parser::Syntax::conditional) return conditional(node, target, true);
    const parser::Node* root = root_name(node);
    if (root == nullptr || out_.find(root->text)) return expression(node, target);
    const std::uint32_t past = out_.emit(node, Op::forward_if_unknown, target, global(*root));
    expression(node, target);
    out_.patch_jump(past);
}

void CodeGenerator::name(const parser::Node& node, Register target) {
    if (const auto variable = out_.find(node.text)) return out_.load(node, *variable, target);
    out_.emit(node, Op::get_global, target, global(node));
}

void CodeGenerator::list(const parser::Node& node, Register target, bool as_argument) {
    for (const parser::Node& item : node.children) {
        if (as_argument) {
            argument(item, out_.reserve());
        } else {
            expression(item, out_.reserve());
        }
    }
    out_.emit(node, Op::list, target, target + 1, node.children.size());
}

void CodeGenerator::binary(const parser::Node& node, Register target) {
    const std::string& sign = node.text;
    if (sign == "and" || sign == "or") {
        expression(node[0], target);
        const std::uint32_t decided =
            out_.emit(node, sign == "and" ? Op::jump_if_false : Op::jump_if_true, target);
        expression(node[1], target);
        return out_.patch_jump(decided);
    }
    const Register left = operand(node[0]);
    const bool is_constant = node[1].kind == parser::Syntax::number;
    const Register right =
        is_constant ? out_.add_constant(parse_number(node[1].text).value_or(0)) : operand(node[1]);
    if (const auto comparison = comparison_for(sign)) {
        out_.emit(node, *comparison, target, left, right);
    } else {
        emit_arithmetic(node, sign[0], target, left, right);
    }
    out_.code.instructions.back().c_is_constant = is_constant;
}

void CodeGenerator::emit_arithmetic(const parser::Node& where, char sign, Register target, Register left,
                                    Register right) {
    Op op = Op::arithmetic;
    if (sign == '+') op = Op::add;
    if (sign == '-') op = Op::subtract;
    if (sign == '*') op = Op::multiply;
    out_.code.instructions[out_.emit(where, op, target, left, right)].sign = sign;
}

void CodeGenerator::conditional(const parser::Node& node, Register target, bool as_argument) {
    const auto branch = [&](const parser::Node& value) {
        if (as_argument) {
            argument(value, target);
        } else {
            expression(value, target);
        }
    };
    expression(node[0], target);
    const std::uint32_t to_else = out_.emit(node[0], Op::jump_if_false, target);
    branch(node[1]);
    const std::uint32_t to_end = out_.emit(node, Op::jump);
    out_.patch_jump(to_else);
    branch(node[2]);
    out_.patch_jump(to_end);
}

void CodeGenerator::callee_and_arguments(const parser::Node& call, Register target) {
    const parser::Node& callee = call[0];
    if (callee.kind == parser::Syntax::name && !out_.find(callee.text)) {
        out_.emit(callee, Op::get_function, target, global(callee));
    } else {
        expression(callee, target);
        if (callee.kind == parser::Syntax::name)
            out_.emit(callee, Op::function_or_block, target, global(callee));
    }
    for (const parser::Node& given : Nodes(call.children).subspan(1)) expression(given, out_.reserve());
}

void CodeGenerator::block(const parser::Node& where, const std::string& title, Nodes parameters,
                          const parser::Node& body, Register target, bool gives_self) {
    CodeGenerator inner(target_, out_.code.source, title, body, this);
    inner.out_.code.text = where.span;
    inner.out_.code.parameters = parameters.size();
    for (const parser::Node& parameter : parameters) inner.out_.declare(parameter, inner.out_.reserve());
    if (body.kind == parser::Syntax::body) {
        inner.scoped_body(body);
        inner.finish(body, gives_self);
    } else {
        inner.formula(body);
    }
    add_block(where, &inner.out_.code, target);
}

void CodeGenerator::add_block(const parser::Node& where, Code* code, Register target) {
    out_.emit(where, Op::make_block, target, out_.code.blocks.size());
    out_.code.blocks.push_back(code);
}

void CodeGenerator::send(const parser::Node& receiver, Nodes messages, Register target) {
    const parser::Node* owner = owner_of_slot(receiver, messages);
    std::vector<const parser::Node*> steps;
    for (const parser::Node* step = &receiver; step != owner; step = step->children.data())
        steps.insert(steps.begin(), step);
    expression(*owner, target);
    const Scope scope(out_);
    // With one message, the receiver is not needed again, and the result can take its place.
    const Register result =
        messages.size() == 1 && !parser::is_named(messages[0], "text") ? target : out_.reserve();
    cascade(target, messages, result, is_super(*owner), std::move(steps));
    if (result != target) out_.emit(receiver, Op::move, target, result);
}

void CodeGenerator::cascade(Register receiver, Nodes messages, Register target, bool to_super,
                            std::vector<const parser::Node*> first_steps) {
    const auto is_setter = [](const parser::Node& message) {
        return changes_slot(suffix_of(message.text[0]));
    };
    for (std::size_t i = 0; i < messages.size(); ++i) {
        const parser::Node& node = messages[i];
        std::vector<const parser::Node*> steps = std::exchange(first_steps, {});
        for (const parser::Node& part : node[0].children) steps.push_back(&part);

        if (parser::is_named(node, "start") && node.text == "!") {
            const Nodes later = messages.subspan(i);
            const auto setter = std::ranges::find_if(later, is_setter);
            if (setter != later.end()) out_.emit(*setter, Op::check_start, receiver);
        }
        send_one(node, steps, receiver, target, to_super);
        if (parser::makes_object(node) && target != receiver) out_.emit(node, Op::move, receiver, target);
        if (parser::is_named(node, "text") && node.text == "=") offer_formula(node, receiver);
        // Slots that are set in a row may make sense only together.
        if (node.text != "?" && (i + 1 == messages.size() || !is_setter(messages[i + 1])))
            out_.emit(node, Op::build_parts);
    }
}

void CodeGenerator::send_one(const parser::Node& message, const std::vector<const parser::Node*>& steps,
                             Register receiver, Register target, bool to_super) {
    const Scope scope(out_);
    const Register given = out_.reserve();
    std::vector<Symbol> path;
    std::uint32_t indices = 0;
    for (const parser::Node* step : steps) {
        const bool is_index = step->kind == parser::Syntax::index || step->kind == parser::Syntax::subscript;
        const parser::Node& last = step->children.empty() ? *step : step->children.back();
        path.push_back(is_index ? symbol::element : target_.symbols.intern(last.text));
        if (!is_index) continue;
        if (to_super) throw error_at(*step, "`super` takes no index");
        expression(last, out_.reserve());
        ++indices;
    }
    const Suffix suffix = suffix_of(message.text[0]);
    Message selector =
        path.empty() ? Message{.suffix = suffix} : Message{path[0], suffix, {path.begin() + 1, path.end()}};
    if (takes_argument(suffix)) {
        const Register value = indices > 0 ? out_.reserve() : given;
        changes_slot(suffix) ? setter_argument(message, selector, receiver, value)
                             : message_argument(message, selector, value);
        if (value != given) out_.emit(message, Op::move, given, value);
    }
    if (target != receiver) out_.emit(message, Op::move, target, receiver);
    emit_send(message, target, std::move(selector), to_super);
    if (indices == 0) return;
    Instruction& sent = out_.code.instructions.back();
    sent.op = Op::send_indexed;
    sent.c = indices;
    sent.sign = steps[0]->kind == parser::Syntax::member ? '.' : '\0';
}

void CodeGenerator::setter_argument(const parser::Node& message, const Message& selector, Register receiver,
                                    Register target) {
    std::vector<Code::SetterArgument>& all = out_.code.setter_arguments;
    all.push_back({out_.next_address(), 0, receiver, setter_argument_});
    const ScopedValue inside(setter_argument_, static_cast<int>(all.size()) - 1);
    message_argument(message, selector, target);
    all[setter_argument_].end = out_.next_address();
}

/// Lets a label find out whether `text=` was typed for `text~`.
void CodeGenerator::offer_formula(const parser::Node& message, Register receiver) {
    bool has_name = false;
    if (!could_be_bound(message[1], has_name) || !has_name) return;
    const Scope scope(out_);
    const Register formula = out_.reserve();
    block(message, "a binding", {}, message[1], formula);
    out_.emit(message, Op::offer_formula, receiver, formula);
}

void CodeGenerator::message_argument(const parser::Node& message, const Message& selector, Register target) {
    const parser::Node& value = message[1];
    if (selector.suffix == Suffix::bind) return block(value, "a binding", {}, value, target);
    if (parser::is_named(message, "new") && value.kind == parser::Syntax::name)
        return out_.emit_constant(value, target, text(value));
    // A console's setter gets no forward reference: a running film would need the name before it was made.
    const bool may_wait = selector.suffix == Suffix::argument ||
                          (selector.suffix == Suffix::set && SourceSpan{out_.code.source}.client() == 0);
    may_wait ? argument(value, target) : expression(value, target);
}

void CodeGenerator::emit_send(const parser::Node& where, Register receiver, Message message, bool to_super) {
    out_.emit(where, to_super ? Op::send_super : Op::send, receiver, out_.code.messages.size());
    if (message.suffix != Suffix::query)
        message.cause = target_.cause_of({out_.code.source, where.span}, message);
    out_.code.messages.push_back(std::move(message));
}

}  // namespace oscar::inline director
