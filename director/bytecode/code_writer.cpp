#include "director/bytecode/code_writer.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "parser/lexical.hpp"

namespace oscar::inline director {

using Storage = CodeWriter::Variable::Storage;

CodeWriter::CodeWriter(Code& target, const parser::Node& body, CodeWriter* outer)
    : code(target), outer_(outer) {
    note_captured_names(body, false);
}

void CodeWriter::note_captured_names(const parser::Node& node, bool in_block) {
    if (in_block && node.kind == parser::Syntax::name)
        mentions_in_blocks_[node.text].push_back(node.span.begin);
    // See CodeGenerator::offer_formula for `text`.
    in_block = in_block || node.kind == parser::Syntax::block || node.kind == parser::Syntax::function ||
               node.kind == parser::Syntax::class_definition ||
               (node.kind == parser::Syntax::message && (node.text == "~" || parser::is_named(node, "text")));
    for (const parser::Node& child : node.children) note_captured_names(child, in_block);
}

std::uint32_t CodeWriter::emit(const parser::Node& where, Op op, std::uint32_t a, std::uint32_t b,
                               std::uint32_t c) {
    code.instructions.push_back({.op = op, .a = a, .b = b, .c = c});
    code.spans.push_back(where.span);
    return next_address() - 1;
}

void CodeWriter::emit_constant(const parser::Node& where, Register target, const Value& value) {
    emit(where, Op::constant, target, add_constant(value));
}

std::uint32_t CodeWriter::add_constant(const Value& value) {
    code.constants.push_back(value);
    return code.constants.size() - 1;
}

Register CodeWriter::reserve() {
    code.registers = std::max(code.registers, free_register_ + 1);
    return free_register_++;
}

void CodeWriter::check_variable_name(const parser::Node& name) const {
    if (name.text == "self" || name.text == "super")
        throw Error("`" + name.text + "` cannot be a variable").at(SourceSpan{code.source, name.span});
}

void CodeWriter::declare(const parser::Node& name, Register reg) {
    check_variable_name(name);
    const std::vector<std::uint32_t>& mentions = mentions_in_blocks_[name.text];
    const auto next_mention = std::lower_bound(mentions.begin(), mentions.end(), name.span.begin);
    const bool boxed = next_mention != mentions.end() && *next_mention < scope_end_;
    if (boxed) emit(name, Op::make_box, reg, reg);
    locals_.push_back({name.text, {boxed ? Storage::in_box : Storage::in_register, reg}});
}

std::optional<CodeWriter::Variable> CodeWriter::find(std::string_view name) {
    if (name == "self" || name == "super") return Variable{Storage::in_register, 0};
    for (const auto* known : {&locals_, &captures_}) {
        const auto found =
            std::find_if(known->rbegin(), known->rend(), [&](const Local& l) { return l.name == name; });
        if (found != known->rend()) return found->variable;
    }
    const auto outside = outer_ != nullptr ? outer_->find(name) : std::nullopt;
    if (!outside) return std::nullopt;
    captures_.push_back({name, {Storage::captured, static_cast<std::uint32_t>(code.captures.size())}});
    code.captures.push_back({outside->storage == Storage::in_box, outside->index, std::string(name)});
    return captures_.back().variable;
}

void CodeWriter::load(const parser::Node& where, const Variable& variable, Register target) {
    if (variable.storage == Storage::captured) {
        emit(where, Op::get_capture, target, variable.index);
        emit(where, Op::get_box, target, target);
    } else {
        emit(where, variable.storage == Storage::in_box ? Op::get_box : Op::move, target, variable.index);
    }
}

void CodeWriter::store(const parser::Node& where, const Variable& variable, Register source) {
    if (variable.storage == Storage::in_register) {
        emit(where, Op::move, variable.index, source);
        return;
    }
    const Scope scope(*this);
    const Register box = variable.storage == Storage::in_box ? variable.index : reserve();
    if (variable.storage == Storage::captured) emit(where, Op::get_capture, box, variable.index);
    emit(where, Op::set_box, source, box);
}

}  // namespace oscar::inline director
