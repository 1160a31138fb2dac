#include <fmt/core.h>

#include "director/bytecode/code_generator.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::inline director {

CodeGenerator::CodeGenerator(const CompileTarget& target, std::shared_ptr<const Source> source,
                             std::string name, const parser::Node& body, CodeGenerator* outer)
    : target_(target), out_(*target.heap.make<Code>(), body, outer != nullptr ? &outer->out_ : nullptr) {
    out_.code.name = std::move(name);
    out_.code.source = std::move(source);
}

Code* CodeGenerator::script(const parser::Node& body, bool as_globals) {
    defines_globals_ = as_globals;
    // A script's functions are defined first, so that they can stand at its end. One that is defined again
    // changes at that place.
    std::map<std::string_view, const parser::Node*> hoisted;
    for (const parser::Node& node : body.children) {
        if (as_globals && node.kind == parser::Syntax::function &&
            hoisted.emplace(node[0].text, &node).second)
            statement(node);
    }
    for (const parser::Node& node : body.children) {
        if (!as_globals || node.kind != parser::Syntax::function || hoisted[node[0].text] != &node)
            statement(node);
    }
    return finish(body, false);
}

Code* CodeGenerator::formula(const parser::Node& node) {
    out_.emit(node, Op::return_value, operand(node));
    return &out_.code;
}

Code* CodeGenerator::finish(const parser::Node& where, bool gives_self) {
    if (!gives_self) out_.emit_constant(where, 0, {});
    out_.emit(where, Op::return_value, 0);
    return &out_.code;
}

void CodeGenerator::statement(const parser::Node& node) {
    if (node.kind == parser::Syntax::let) return let(node);
    const Scope scope(out_, node);
    switch (node.kind) {
        case parser::Syntax::send: return send_statement(node);
        case parser::Syntax::if_statement: return if_statement(node);
        case parser::Syntax::for_loop: return for_loop(node);
        case parser::Syntax::jump: return jump(node);
        case parser::Syntax::try_statement: return try_statement(node);
        case parser::Syntax::class_definition: return class_definition(node);
        case parser::Syntax::directive: return directive(node);
        case parser::Syntax::throw_statement: out_.emit(node, Op::throw_value, operand(node[0])); return;
        case parser::Syntax::make: {
            const Register made = out_.reserve();
            expression(node[1], made);
            out_.emit_constant(node[0], out_.reserve(), text(node[0]));
            emit_send(node[0], made, Message::from_selector(target_.symbols, "new:"));
            if (node.children.size() == 2 || !changes_slot(suffix_of(node[2].text[0])))
                out_.emit(node, Op::build_parts);
            return cascade(made, Nodes(node.children).subspan(2), out_.reserve());
        }
        case parser::Syntax::while_loop: {
            const std::uint32_t start = out_.next_address();
            return loop_body(node[1], start, out_.emit(node[0], Op::jump_if_false, operand(node[0])));
        }
        case parser::Syntax::return_statement:
            if (node.children.empty()) {
                finish(node, false);
            } else {
                out_.emit(node, Op::return_value, operand(node[0]));
            }
            return;
        case parser::Syntax::function: {
            const Register function = out_.reserve();
            block(node, fmt::format("the function `{}`", node[0].text), node[1].children, node[2], function);
            out_.emit(node[0], Op::define_function, function, global(node[0]));
            return;
        }
        default: return expression(node, out_.reserve());
    }
}

void CodeGenerator::scoped_body(const parser::Node& body) {
    const Scope scope(out_, body);
    const bool at_top = std::exchange(defines_globals_, false);
    for (const parser::Node& node : body.children) statement(node);
    defines_globals_ = at_top;
}

void CodeGenerator::let(const parser::Node& node) {
    out_.check_variable_name(node[0]);
    if (defines_globals_) {
        const Scope scope(out_);
        out_.emit(node[0], Op::define_global, operand(node[1]), global(node[0]));
        out_.emit(node, Op::build_parts);
        return;
    }
    const Register reg = out_.reserve();
    if (node[1].kind != parser::Syntax::block) {
        expression(node[1], reg);
        return out_.declare(node[0], reg);
    }
    // A block can call itself by the variable's name.
    out_.emit_constant(node, reg, {});
    out_.declare(node[0], reg);
    const Scope scope(out_);
    const Register value = operand(node[1]);
    if (const auto variable = out_.find(node[0].text)) out_.store(node, *variable, value);
}

void CodeGenerator::if_statement(const parser::Node& node) {
    const std::uint32_t to_else = out_.emit(node[0], Op::jump_if_false, operand(node[0]));
    scoped_body(node[1]);
    if (node.children.size() == 2) return out_.patch_jump(to_else);
    const std::uint32_t to_end = out_.emit(node, Op::jump);
    out_.patch_jump(to_else);
    if (node[2].kind == parser::Syntax::body) {
        scoped_body(node[2]);
    } else {
        statement(node[2]);
    }
    out_.patch_jump(to_end);
}

void CodeGenerator::loop_body(const parser::Node& body, std::uint32_t start, std::uint32_t exit_jump) {
    loops_.push_back({start, {exit_jump}});
    scoped_body(body);
    out_.emit(body, Op::loop, 0, 0, start);
    for (const std::uint32_t jump : loops_.back().breaks) out_.patch_jump(jump);
    loops_.pop_back();
}

void CodeGenerator::for_loop(const parser::Node& node) {
    const Register items = out_.reserve();
    const parser::Node& given = node[1];
    std::optional<std::uint32_t> is_range;
    if (given.kind == parser::Syntax::call && given[0].kind == parser::Syntax::name &&
        given[0].text == "range") {
        const Scope scope(out_);
        callee_and_arguments(given, items);
        is_range = out_.emit(given, Op::begin_range, items, given.children.size() - 1);
        out_.emit(given, Op::call, items, given.children.size() - 1);
    } else {
        expression(given, items);
    }
    for (int more = 0; more < 3; ++more) out_.reserve();
    out_.emit(given, Op::begin_for, items);
    if (is_range) out_.patch_jump(*is_range);
    const Register item = out_.reserve();
    const std::uint32_t start = out_.emit(node[1], Op::next_item, item, items);
    out_.declare(node[0], item);
    loop_body(node[2], start, start);
}

void CodeGenerator::jump(const parser::Node& node) {
    if (loops_.empty()) throw error_at(node, fmt::format("`{}` is outside any loop", node.text));
    if (node.text == "break") {
        loops_.back().breaks.push_back(out_.emit(node, Op::jump));
    } else {
        out_.emit(node, Op::loop, 0, 0, loops_.back().start);
    }
}

void CodeGenerator::try_statement(const parser::Node& node) {
    const std::uint32_t begin = out_.next_address();
    scoped_body(node[0]);
    const std::uint32_t to_end = out_.emit(node, Op::jump);
    const Register problem = out_.reserve();
    out_.code.handlers.push_back({begin, to_end, out_.next_address(), problem});
    out_.declare(node[1], problem);
    scoped_body(node[2]);
    out_.patch_jump(to_end);
}

void CodeGenerator::class_definition(const parser::Node& node) {
    const Register function = out_.reserve();
    out_.emit_constant(node, function, target_.heap.make<Block>(target_.class_definer));
    const auto pass = [&](const std::string& words) {
        out_.emit_constant(node, out_.reserve(), target_.heap.text(words));
    };
    const Source& source = *out_.code.source;
    pass(node[0].text);
    pass(parser::comment_on(source, node));
    expression(node[1], out_.reserve());
    pass(SourceSpan{out_.code.source, node.span}.spelling());
    std::set<std::string> selectors;
    for (const parser::Node& member : Nodes(node.children).subspan(2)) {
        const std::string selector =
            member.kind == parser::Syntax::init ? member.text + " {}" : member[0].text + member.text;
        if (!selectors.insert(selector).second) {
            throw error_at(member, fmt::format("{} has `{}` twice", node[0].text,
                                               member.kind == parser::Syntax::init ? member.text : selector));
        }
        pass(selector);
        pass(member.kind == parser::Syntax::init ? ""
                                                 : SourceSpan{out_.code.source, member[1].span}.spelling());
        pass(parser::comment_on(source, member));
        if (member.kind == parser::Syntax::slot) {
            slot_default(member, node[0].text, out_.reserve());
        } else if (member.kind == parser::Syntax::init) {
            block(member, fmt::format("the `{}` of {}", member.text, node[0].text), {}, member[0],
                  out_.reserve(), true);
        } else {
            block(member, fmt::format("the method `{}` of {}", selector, node[0].text), member[1].children,
                  member[2], out_.reserve(), member.text != "?");
        }
    }
    out_.emit(node[0], Op::call, function, 4 + 4 * selectors.size());
    out_.emit(node, Op::build_parts);
}

/// Compiles a slot's default as a block, so that each object gets a value of its own.
void CodeGenerator::slot_default(const parser::Node& slot, const std::string& class_name, Register target) {
    CodeGenerator inner(target_, out_.code.source,
                        fmt::format("the slot `{}` of {}", slot[0].text, class_name), slot, this);
    const Register self = inner.out_.reserve();
    inner.out_.emit(slot, Op::move, self, 0);
    inner.argument(slot[1], inner.out_.reserve());
    inner.emit_send(slot, self, {target_.symbols.intern(slot[0].text), Suffix::set}, true);
    add_block(slot, inner.finish(slot, true), target);
}

void CodeGenerator::directive(const parser::Node& node) {
    const Register function = out_.reserve();
    out_.emit_constant(node, function, target_.heap.make<Block>(target_.directive_runner));
    out_.emit_constant(node, out_.reserve(), text(node));
    out_.emit_constant(node, out_.reserve(), text(node[0]));
    out_.emit(node, Op::call, function, 2);
}

void CodeGenerator::send_statement(const parser::Node& node) {
    const Nodes messages = Nodes(node.children).subspan(1);
    const Suffix suffix = suffix_of(messages[0].text[0]);
    const bool may_assign = node[0].kind == parser::Syntax::name && node[0].text != "self" &&
                            node[0].text != "super" && messages[0][0].children.empty() &&
                            (suffix == Suffix::set || is_arithmetic(suffix));
    if (!may_assign) return send(node[0], messages, out_.reserve());
    const Register receiver = out_.reserve();
    assignment(node[0], messages[0], receiver);
    cascade(receiver, messages.subspan(1), out_.reserve());
}

/// `v = x` assigns to a variable, and `v + x` adds to one that holds no object. Otherwise they are messages.
void CodeGenerator::assignment(const parser::Node& variable_name, const parser::Node& message,
                               Register receiver) {
    const Scope scope(out_);
    const auto local = out_.find(variable_name.text);
    const char sign = message.text[0];
    name(variable_name, receiver);
    const Register value = out_.reserve();
    expression(message[1], value);

    std::vector<std::uint32_t> to_send;
    if (!local) to_send.push_back(out_.emit(message, Op::jump_unless_variable, 0, global(variable_name)));
    if (sign == '=') {
        out_.emit(message, Op::move, receiver, value);
    } else {
        to_send.push_back(out_.emit(message, Op::jump_if_object, receiver));
        emit_arithmetic(message, sign, receiver, receiver, value);
    }
    if (local) {
        out_.store(message, *local, receiver);
    } else {
        out_.emit(message, Op::set_global, receiver, global(variable_name));
    }
    if (!local || local->storage != CodeWriter::Variable::Storage::in_register)
        out_.emit(message, Op::build_parts);
    if (to_send.empty()) return;
    const std::uint32_t to_end = out_.emit(message, Op::jump);
    for (const std::uint32_t jump : to_send) out_.patch_jump(jump);
    emit_send(message, receiver, {.suffix = suffix_of(sign)});
    out_.emit(message, Op::build_parts);
    out_.patch_jump(to_end);
}

Error CodeGenerator::error_at(const parser::Node& node, const std::string& message) const {
    return Error(message).at(SourceSpan{out_.code.source, node.span});
}

}  // namespace oscar::inline director
